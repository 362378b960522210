"""From `bench new` to a checked, timed comparison in two commands."""

import re
import shlex
import shutil

import pytest

SMALL = {
    "knn": ("--set", "query_size=50"),
    "cosine": ("--set", "count=50", "--sweep", "among=all,earlier"),
    "elementwise": ("--set", "rows=3"),
    "ragged": ("--set", "rows=50", "--sweep", "index_type=int32,int64"),
}


def follow(bench, started, *more):
    """Runs the command that `bench new` suggested, and gives the statuses."""
    words = shlex.split(started.out.partition("Run it with: ")[2])
    assert words[:2] == ["bench", "run"]
    results = bench.once(*words[2:], *more).json["results"]
    assert all(r["median_s"] > 0 for r in results if r["status"] == "ok")
    return {(r["impl"], r["status"]) for r in results}


@pytest.mark.parametrize("language", ["c", "cpp", "python", "cuda"])
@pytest.mark.parametrize("workload", SMALL)
def test_a_new_plugin_passes(bench, request, workload, language):
    if language == "cuda":
        request.getfixturevalue("gpu")
    started = bench("new", "plugin", workload, "--lang", language)
    statuses = follow(bench, started, *SMALL[workload], "--precision", "f32,f64")
    assert (f"{workload}_{language}", "ok") in statuses
    assert len(statuses) > 1
    assert {status for _, status in statuses} == {"ok"}


@pytest.mark.parametrize("language", ["c", "cpp", "python", "cuda"])
def test_a_new_workload_runs(bench, request, language):
    if language == "cuda":
        request.getfixturevalue("gpu")
    started = bench("new", "workload", "axpy", "--lang", language)
    statuses = follow(bench, started, "--set", "n=999", "--precision", "bf16,f32,f64")
    assert statuses == {("reference", "ok"), ("mine", "ok")}


def test_a_plugin_for_an_own_workload_starts_from_one_in_its_language(bench):
    bench("new", "workload", "axpy", "--lang", "c")
    words = ("new", "plugin", "axpy", "--config", "axpy/axpy.json", "--lang")
    assert ("axpy_c", "ok") in follow(bench, bench(*words, "c"), "--set", "n=999")
    assert "fill in the computation" in bench(*words, "python").out


AWKWARD = """
import numpy as np
PARAMS = {"n": 8, "scale": 0.5, "flip": False, "mode": "plain"}
def make_inputs(params, rng):
    x = rng.normal(size=params["n"])
    return {"in": x, "a-mask": x > 0, "w": x.astype("f2"), "z": x.astype("c8"), "i": np.arange(3)}
def reference(inputs, params):
    return {"out": params["scale"] * inputs["in"]}
"""
FILLED = {
    "c": "bench_store(out, i, scale * bench_load(in_, i));",
    "cpp": "out[i] = scale * in_[i];",
    "cuda": "out[i] = scale * Real(in_[i]);",
    "python": "out[...] = scale * in_",
}


@pytest.mark.parametrize("language", FILLED)
def test_a_plugin_for_any_workload_lacks_only_the_computation(bench, tmp_path, language):
    if language == "cuda" and shutil.which("nvcc") is None:
        pytest.skip("needs nvcc")
    (tmp_path / "awkward.py").write_text(AWKWARD)
    started = bench("new", "plugin", "awkward.py", "--lang", language, "--json").json
    assert not started["passes"]
    file, words = tmp_path / started["files"][0], shlex.split(started["command"])[2:]
    file.write_text(re.sub("(//|#) Your computation.*", FILLED[language], file.read_text()))
    results = bench.once(*words, "--precision", "f16,bf16,f32,f64", code=None).json["results"]
    statuses = [result["status"] for result in results if result["impl"] == file.stem]
    if statuses == ["unavailable"] * 4 and language == "cuda":
        pytest.skip("it compiles, and there is no GPU to run it")
    assert statuses == ["ok"] * 4


@pytest.mark.skipif(shutil.which("nvcc") is None, reason="needs nvcc")
def test_cuda_compiles_without_a_gpu_and_keeps_its_ptx(bench, tmp_path):
    bench("new", "plugin", "elementwise", "-o", "mine.cu")
    done = bench.once("--plugin", "mine.cu", env={"BENCH_CACHE": "cache"}, code=None)
    assert done.results["mine"]["status"] in ("ok", "unavailable")
    (library,) = (tmp_path / "cache/plugins").iterdir()
    assert b".loc\t" in library.read_bytes()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("plugin", "kn"), "did you mean 'knn'"),
        (("plugin", "knn", "--lang", "rust"), "unknown language"),
        (("plugin", "knn", "--lang", "c", "-o", "x.py"), "must end in .c"),
        (("plugin", "knn", "-o", "kept.py"), "exists"),
        (("plugn", "knn"), "did you mean 'plugin'"),
        (("workload", "knn"), "built in"),
        (("workload", 'a"b'), "cannot be a name"),
        (("workload", "kept", "-o", "."), "exists"),
    ],
)
def test_a_refusal_writes_nothing(bench, tmp_path, words, said):
    for name in ("kept.py", "mine.cpp"):
        (tmp_path / name).write_text("precious")
    assert said in bench("new", *words, code=2).err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"] * 2
