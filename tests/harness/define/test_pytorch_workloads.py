"""Python workloads in PyTorch, on the CPU and on a GPU."""

import importlib.util

import pytest

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs PyTorch")

LAYER = """
    import torch
    PARAMS = {"rows": 64, "cols": 512}
    def make_inputs(params, rng):
        x, w = (torch.randn(params[n], params["cols"]).double() for n in ("rows", "cols"))
        return {"x": x.to(HOME), "w": (w / 16).to(HOME), "total": torch.ones(1, device=HOME)}
    def reference(inputs, params):
        y = torch.nn.functional.gelu(inputs["x"] @ inputs["w"])
        return {"y": y, "total": inputs["total"].add_(1), "signs": inputs["x"] > 0}
"""


@pytest.fixture
def example(root):
    return root / "docs/examples/softmax-gpu"


@pytest.mark.parametrize("home", ["cpu", "cuda"])
def test_the_reference_runs_where_its_tensors_are(bench, write, request, home):
    if home == "cuda":
        request.getfixturevalue("gpu")
    file = write("layer.py", LAYER.replace("HOME", repr(home)))
    results = bench.once(file, "--sweep", "precision=bf16,f32").json["results"]
    assert [(r["device"], r["status"]) for r in results] == [(home, "ok")] * 2
    assert [w for r in results for w in r["warnings"] if "would also pass" in w] == []


@pytest.mark.usefixtures("gpu")
def test_bf16_softmaxes_are_checked_and_timed_against_pytorchs(bench, example):
    results = bench("run", example / "softmax.py", "--json").results
    assert {name: result["status"] for name, result in results.items()} == dict.fromkeys(
        ["reference", "block-per-row", "triton"], "ok"
    )
    for name, result in results.items():
        print(name, result["median_s"], result["error_multiple"], result["warnings"])
        assert (result["precision"], result["device"]) == ("bf16", "cuda")
        assert result["error_multiple"] < 2


@pytest.mark.usefixtures("gpu")
def test_they_pass_the_awkward_cases(bench, example):
    words = ["--impl", "block-per-row,triton", "--precision", "bf16", "--set", "rows=16"]
    bench("check", example / "softmax.py", *words)


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize(
    ("file", "right", "short"),
    [
        ("block_per_row.cu", "packs = cols / kWidth", "packs = cols / kWidth - 1"),
        ("triton_softmax.py", "tl.sum(e, axis=0)", "tl.sum(e * (column < cols - 8), axis=0)"),
    ],
    ids=["from-the-output", "from-the-sum"],
)
def test_a_dropped_tail_is_wrong(bench, example, tmp_path, file, right, short):
    text = (example / file).read_text()
    assert right in text
    (tmp_path / f"short_{file}").write_text(text.replace(right, short))
    done = bench.once(
        example / "softmax.py", "--plugin", f"short_{file}", "--set", "rows=256", code=1
    )
    assert [result["status"] for result in done.results.values()] == ["wrong"]
