"""The values that `bench check` gives a user's workload."""

import json
import shlex

import pytest

SIZES = {"m": 8, "n": 40}
STABLE = "dict(y=(e := np.exp(x - x.max(1)[:, None])) / e.sum(1)[:, None])"
NAIVE = "dict(y=np.exp(x) / np.exp(x).sum(1)[:, None])"
FIXED = ("--set", "m=8", "--set", "n=40")


def checked(bench, *words):
    return bench("check", *words, *FIXED, "--json", code=None).results


@pytest.mark.parametrize("draw", ["rng.standard_normal((m, n))", "rng.random((m, n))"])
@pytest.mark.parametrize("precision", ["bf16", "f32", "f64"])
def test_a_softmax_must_subtract_its_maximum(bench, workload, kernels, draw, precision):
    file = workload(SIZES, f"dict(x={draw})", STABLE)
    wide = "(lambda x: {})(x.astype('d' if x.itemsize == 8 else 'f'))".format
    from_zero = STABLE.replace("x.max(1)", "x.max(1, initial=0)")
    plugins = kernels(stable=wide(STABLE), naive=wide(NAIVE), from_zero=wide(from_zero))
    results = checked(bench, file, *plugins, "--precision", precision)
    assert [result["status"] for result in results.values()].count("wrong") == 2
    assert results["k:stable"]["status"] == "ok"
    assert "on high values" in results["k:naive"]["message"]
    assert "on low values" in results["k:from_zero"]["message"]
    bench(*shlex.split(results["k:naive"]["failure"]["command"])[1:], code=1)


def test_a_tolerance_for_the_usual_values_is_not_held_to_others(bench, write, kernels, tmp_path):
    write(
        "ref.py",
        f'WORKLOAD, DEVICE = "job", "cpu"\ndef run(i, o, p):\n x = i["x"]\n return {STABLE}',
    )
    table = {"type": "float", "shape": ["m", "n"]}
    config = {
        "workload": "job",
        "set": SIZES,
        "inputs": {"x": table | {"normal": [0, 1]}},
        "outputs": {"y": table | {"tolerance": {"relative": "32 * u"}}},
        "reference": "ref.py",
    }
    (tmp_path / "job.json").write_text(json.dumps(config))
    results = checked(bench, "job.json", *kernels(stable=STABLE, naive=NAIVE))
    assert (results["k:stable"]["status"], results["k:naive"]["status"]) == ("ok", "wrong")


@pytest.mark.parametrize(
    ("right", "mistake", "values"),
    [
        ("np.tanh(x)", "(np.exp(2 * x) - 1) / (np.exp(2 * x) + 1)", "large"),
        (
            "x / np.sqrt((x * x).mean(1)[:, None] + 1e-7)",
            "x / np.sqrt((x * x).mean(1)[:, None])",
            "small",
        ),
        ("np.sinc(x)", "np.sin(np.pi * x) / (np.pi * x)", "zero"),
    ],
)
def test_other_mistakes_show_on_other_values(bench, workload, kernels, right, mistake, values):
    file = workload(SIZES, "dict(x=rng.standard_normal((m, n)))", f"dict(y={right})")
    plugins = kernels(right=f"dict(y={right})", mistake=f"dict(y={mistake})")
    results = checked(bench, file, *plugins, "--precision", "f32")
    assert results["k:right"]["status"] == "ok"
    assert f"on {values} values" in results["k:mistake"]["message"]


@pytest.mark.parametrize(
    ("inputs", "holds"),
    [
        ("np.sort(rng.standard_normal((m, n)))", "(np.diff(x) >= 0).all()"),
        ("(a := rng.standard_normal((n, n))) + a.T", "(x == x.T).all()"),
        ("rng.standard_normal((n, n)) + n * np.eye(n)", "x.diagonal().min() > 1"),
        (
            "(a := rng.standard_normal((m, n))) / np.linalg.norm(a, axis=1)[:, None]",
            "np.allclose((x * x).sum(1), 1)",
        ),
        ("rng.dirichlet(np.ones(n), m)", "np.allclose(x.sum(1), 1)"),
        ("rng.uniform(2, 3, (m, n))", "2 <= x.min() <= x.max() <= 3"),
        ("rng.integers(-3, 4, (m, n)).astype(float)", "(x == x.round()).all()"),
    ],
    ids=["sorted", "symmetric", "dominant", "unit", "shares", "range", "whole"],
)
def test_a_kernel_may_rely_on_the_structure_of_its_inputs(bench, workload, kernels, inputs, holds):
    file = workload(SIZES, f"dict(x={inputs})", "dict(y=np.sin(x))")
    plugins = kernels(relies=f"dict(y=np.sin(x) + (0 if {holds} else np.nan))")
    assert checked(bench, file, *plugins)["k:relies"]["status"] == "ok"


def test_values_that_do_not_suit_are_refused(bench, workload):
    file = workload(SIZES, "dict(x=rng.random((m, n)))", "dict(y=np.sqrt(x))")
    assert (
        "not meant for low values" in bench("check", file, "--values", "low", "--alone", code=2).err
    )
    assert "did you mean 'large'" in bench("check", file, "--values", "larg", code=2).err
