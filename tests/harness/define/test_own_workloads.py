"""Workloads that a config defines."""

import json
from pathlib import Path

import jsonschema
import numpy as np
import pytest

SUMS = str(Path(__file__).with_name("sums.c"))
TABLE = {"type": "float", "shape": ["rows", "2 * half + 1"]}
DRAWN = TABLE | {"uniform": [1, "1 + half"]}
OUTPUT = {"type": "float", "shape": ["rows"], "tolerance": {"relative": "4 * u"}}
CONFIG = {
    "workload": "sums",
    "set": {"rows": 100, "half": 2, "shift": 0.5, "seed": 0},
    "presets": {"S": {}, "M": {"set": {"rows": 200}}},
    "inputs": {"table": DRAWN},
    "outputs": {"sums": OUTPUT},
    "flops": "rows * (2 * half + 1) - -max(1, ceil(log2(5))) / 3",
    "reference": SUMS,
    "implementations": {"plain": SUMS},
}


@pytest.fixture
def run(bench, tmp_path):
    def with_changes(*words, code=0, fault="", **changes):
        config = {key: value for key, value in (CONFIG | changes).items() if value is not None}
        (tmp_path / "sums.json").write_text(json.dumps(config))
        return bench.once("--config", "sums.json", *words, code=code, env={"FAULT": fault})

    return with_changes


def test_it_has_presets_drawn_inputs_and_declared_work(run, tmp_path):
    result = run("--preset", "M", "--set", "shift=-3", "--save-inputs", "in").results["plain"]
    assert (result["status"], result["precision"]) == ("ok", "f32")
    assert result["params"] == {"rows": 200, "half": 2, "shift": -3, "seed": 0}
    assert (result["bytes"], result["flops"]) == (4 * (1000 + 200), 1001)
    table = np.load(tmp_path / "in/table.npy")
    assert table.shape == (200, 5)
    assert 1 <= table.min() < 1.1 < 2.9 < table.max() < 3


def test_integers_and_normal_values_are_drawn_by_the_seed(run, tmp_path):
    inputs = {
        "table": TABLE | {"normal": [10, 2]},
        "dice": {"type": "u8", "shape": [500], "uniform": [1, 7]},
    }
    for folder, seed in (("a", 0), ("b", 0), ("c", 1)):
        run("--set", f"seed={seed}", "--save-inputs", folder, inputs=inputs)
    a, b, c = (np.load(tmp_path / folder / "table.npy") for folder in "abc")
    assert (a == b).all()
    assert (a != c).all()
    assert (a.mean(), a.std()) == pytest.approx((10, 2), abs=0.3)
    assert set(np.load(tmp_path / "a/dice.npy")) == {1, 2, 3, 4, 5, 6}


@pytest.mark.parametrize(("fault", "words"), [("inexact", "sums[3]"), ("remembers", "remembered")])
def test_a_wrong_implementation_is_caught(run, fault, words):
    assert words in run(fault=fault, code=1).results["plain"]["message"]


def test_the_reference_computes_in_f64_unless_it_declines(run):
    assert run(fault="declines f64").results["plain"]["status"] == "ok"
    assert "never wrote sums[0], which is f64" in run(fault="writes nothing", code=2).err
    assert "sums.c failed" in run(fault="fails", code=2).err


def test_a_tolerance_that_zeros_would_pass_is_refused(run):
    for loose in ({"relative": 1}, {"absolute": 20}):
        said = run(outputs={"sums": OUTPUT | {"tolerance": loose}}, code=2).err
        assert "outputs.sums: all-zero output would pass" in said
    assert "all-zero output would pass at --tolerance" in run("--tolerance", 1e7, code=2).err


def test_sizes_follow_from_a_given_file(run, tmp_path):
    (tmp_path / "table.csv").write_text("1,2,3\n4,5,6\n")
    params = run("--input", "table=table.csv").results["plain"]["params"]
    assert (params["rows"], params["half"]) == (2, 1)
    assert "rows=9" in run("--input", "table=table.csv", "--set", "rows=9", code=2).err
    np.save(tmp_path / "even.npy", np.ones((2, 4)))
    assert "needs [2, 5]" in run("--input", "table=even.npy", code=2).err
    assert "--input table=FILE" in run(inputs={"table": TABLE}, code=2).err


def test_expected_files_hold_for_their_own_case_alone(run, tmp_path):
    np.save(tmp_path / "table.npy", [[1, 2, 3], [4, np.nan, 6]])
    (tmp_path / "sums.csv").write_text("6.5\nnan\n")
    files = {
        "set": {"shift": 0.5},
        "presets": None,
        "inputs": {"table": TABLE | {"file": "table.npy"}},
        "outputs": {"sums": OUTPUT | {"file": "sums.csv"}},
        "reference": None,
    }
    assert run(**files).results["plain"]["status"] == "ok"
    assert "shift=1" in run("--set", "shift=1", code=2, **files).err
    (tmp_path / "sums.csv").write_text("6.5\n7\n")
    assert "sums[1] is nan" in run(code=1, **files).results["plain"]["message"]


def test_outputs_are_not_saved_over_the_expected_ones(run, tmp_path):
    (tmp_path / "gold/plain").mkdir(parents=True)
    np.save(tmp_path / "gold/plain/sums.npy", np.ones(100))
    outputs = {"sums": OUTPUT | {"file": "gold/plain/sums.npy"}}
    done = run("--save-outputs", "gold", code=2, outputs=outputs, reference=None, presets=None)
    assert "would overwrite" in done.err


def test_its_arrays_are_not_saved_among_another_workloads(run):
    assert "of both sums and knn" in run("sums", "knn", "--save-inputs", "in", code=2).err


def test_diff_asks_what_to_compare_it_with(run, bench):
    run()
    assert "--against" in bench("diff", "--config", "sums.json", code=2).err


def test_a_value_that_its_type_cannot_hold_is_refused(run, tmp_path):
    np.save(tmp_path / "bytes.npy", [1, 300])
    inputs = {"table": DRAWN, "bytes": {"type": "u8", "shape": [2], "file": "bytes.npy"}}
    assert "300 at row 1" in run(inputs=inputs, code=2).err


def test_an_implementation_without_its_compiler_is_unavailable(run, tmp_path):
    (tmp_path / "gpu.cu").touch()
    both = {"plain": SUMS, "gpu": "gpu.cu"}
    results = run("--nvcc", "no-such-nvcc", implementations=both).results
    assert (results["plain"]["status"], results["gpu"]["status"]) == ("ok", "unavailable")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"workload": "knn"}, "already a workload"),
        ({"workload": "../up"}, "cannot be a name"),
        ({"refrence": SUMS}, "did you mean 'reference'"),
        ({"reference": None}, 'needs a "file"'),
        ({"reference": "absent.c"}, "no such file"),
        ({"workload": "other"}, "is a plug-in for 'sums'"),
        ({"implementations": {"cuda": SUMS}}, "means a group"),
        ({"flops": "2 * row"}, "flops: unknown numeric parameter 'row'; did you mean 'rows'"),
        ({"flops": "2 * (rows"}, "expected ')' at the end"),
        ({"flops": "rows ^ 2"}, "at '^ 2'"),
        ({"flops": "1 / seed"}, "comes to inf"),
        ({"flops": "(" * 9999}, "at most 500"),
        ({"inputs": {"table": DRAWN | {"type": "f12"}}}, "inputs.table.type"),
        ({"inputs": {"table": DRAWN | {"shape": ["rows / 3", 1]}}}, "whole number"),
        ({"inputs": {"table": DRAWN | {"uniform": [2, 1]}}}, "high end"),
        ({"inputs": {"table": DRAWN | {"file": "a.npy"}}}, "keep one"),
        ({"inputs": {"table": DRAWN, "sums": DRAWN}}, "an input has that name"),
        ({"outputs": {}}, "at least one"),
        ({"outputs": {"sums": OUTPUT | {"tolerance": {"absolute": -1}}}}, "negative"),
    ],
)
def test_a_bad_definition_is_refused(run, changes, words):
    assert words in run(code=2, **changes).err


def test_the_schema_knows_these_keys(root):
    schema = json.loads((root / "configs/schema.json").read_text())
    for file in (
        "docs/examples/black-scholes/black-scholes.json",
        "harness/scaffold/templates/workload.json",
    ):
        jsonschema.validate(json.loads((root / file).read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(CONFIG | {"inputs": {"table": TABLE | {"unifrom": [0, 1]}}}, schema)


def test_black_scholes_gives_the_textbook_prices(bench, root, tmp_path):
    # Hull's example: 42 against a strike of 40, for half a year, at 10% and a volatility of 20%.
    words = ["--config", root / "docs/examples/black-scholes/black-scholes.json"]
    results = bench.once(*words).results
    assert results["openmp"]["status"] == "ok"
    assert {results[name]["status"] for name in ("numpy", "cuda-fused")} <= {"ok", "unavailable"}
    for name, value in {"spot": 42, "strike": 40, "years": 0.5}.items():
        np.save(tmp_path / f"{name}.npy", [float(value)])
        words += ["--input", f"{name}={name}.npy"]
    bench.once(*words, "--impl", "openmp", "--save-outputs", "out")
    prices = [np.load(tmp_path / f"out/openmp/{name}.npy")[0] for name in ("call", "put")]
    assert prices == pytest.approx([4.76, 0.81], abs=0.005)


def test_check_varies_the_sizes_and_shrinks_a_failure(bench, tmp_path):
    sizes = {"rows": {"max": 40}, "half": {"min": 1, "max": 3}}
    small = {"set": CONFIG["set"] | {"rows": 2}, "presets": {}, "parameters": sizes}
    (tmp_path / "sums.json").write_text(json.dumps(CONFIG | small))
    bench("check", "--config", "sums.json")
    # Only the fourth row is off.
    assert (
        "rows=4 " in bench("check", "--config", "sums.json", env={"FAULT": "inexact"}, code=1).out
    )
