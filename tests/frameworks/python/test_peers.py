"""Every peer does the whole job, on cases that reach its branches."""

import json

import numpy as np
import pytest

CPU = {
    "knn": ["numpy", "sklearn", "faiss", "numba"],
    "cosine": ["numpy", "faiss"],
    "elementwise": ["numpy", "numba"],
    "ragged": ["numpy", "awkward", "numba"],
}
GPU = {
    "knn": ["torch", "torch-half", "keops", "flashlib"],
    "cosine": ["torch", "torch-half", "cupy"],
    "elementwise": ["cupy", "cupy-fuse", "torch", "numba-cuda", "numba-cuda-f64-literals"],
    "ragged": ["torch"],
}
METRICS = ["euclidean", "cosine", "dot"]
DECLINED = {
    "faiss": {("among", "earlier")},
    "sklearn": {("metric", "dot")},
    "flashlib": {("metric", "dot")},
    "numba": {("metric", "cosine"), ("metric", "dot")},
}


def cases_of(workload, folder):
    rng = np.random.default_rng(0)

    def files(**arrays):
        for name, array in arrays.items():
            np.save(folder / f"{name}.npy", array)
        return {name: f"{name}.npy" for name in arrays}

    if workload == "knn":
        # The expanded form of the distance misses tolerance 1 now and then.
        shared = {"precision": "f32", "tolerance": 100}
        sparse_labels = files(labels=10**12 * rng.integers(0, 5, 300))
        return [
            shared | {"set": {"train_size": 300}, "sweep": {"query_size": [0, 4000]}},
            shared | {"set": {"query_size": 70}, "input": sparse_labels},
            shared | {"set": {"query_size": 70, "scores": "on"}, "sweep": {"metric": METRICS}},
        ]
    if workload == "cosine":
        vectors = rng.normal(size=(4200, 5)).astype("f4")
        vectors[[0, 2000, 4199]], vectors[7] = 0, vectors[3]
        given = files(vectors=vectors, ids=7 * np.arange(len(vectors)))
        among = {"among": ["all", "earlier"]}
        return [{"input": given, "sweep": among}, {"sweep": among | {"count": [0, 1, 2]}}]
    if workload == "elementwise":
        return [{"set": {"cols": 37, "distribution": "masked"}, "sweep": {"rows": [0, 9]}}]
    outer = 3 + np.r_[0, rng.integers(1, 6, 200).cumsum()]
    inner = 2 + np.r_[0, rng.integers(1, 5, outer[-1] + 2).cumsum()]
    given = files(outer=outer, inner=inner, values=rng.random(inner[-1] + 1, "f4"))
    slices = [":,0", ":,-1", ":,:,-1", ":,1:", ":,::-2", ":,-2:9:3"]
    return [
        {"input": given, "sweep": {"slice": slices}},
        {"input": given, "set": {"form": "view"}},
        {"sweep": {"rows": [0, 100], "slice": [":,0", ":,:2"]}},
    ]


def check_peer(bench, folder, workload, peer):
    cases = [case | {"workload": workload, "impl": [peer]} for case in cases_of(workload, folder)]
    if (workload, peer) == ("ragged", "numba"):  # Each case compiles anew, for several seconds.
        cases = [cases[0] | {"sweep": {"slice": [":,-1", ":,:,-1", ":,::-2"]}}, cases[1]]
    if peer == "flashlib":  # It multiplies in TF32, which keeps 13 bits fewer.
        cases = [case | {"tolerance": 2**13} for case in cases]
    (folder / "suite.json").write_text(json.dumps({"cases": cases}))
    quick_jit = {"NUMBA_OPT": "0"} if peer == "numba" else {}
    done = bench.once("--config", "suite.json", code=None, env=quick_jit)
    assert done.code != 2, done.err
    for result in done.json["results"]:
        if result["status"] == "unavailable":
            pytest.skip(result["message"])
        declines = DECLINED.get(peer, set()) & result["params"].items()
        assert result["status"] == ("unsupported" if declines else "ok"), result


def pairs(table):
    return [(workload, peer) for workload, peers in table.items() for peer in peers]


@pytest.mark.parametrize(("workload", "peer"), pairs(CPU))
def test_cpu_peer(bench, tmp_path, workload, peer):
    check_peer(bench, tmp_path, workload, peer)


@pytest.mark.parametrize(("workload", "peer"), pairs(GPU))
def test_gpu_peer(bench, tmp_path, gpu, workload, peer):
    check_peer(bench, tmp_path, workload, peer)


def test_inexact_arithmetic_is_wrong_until_the_tolerance_in_its_message(bench, tmp_path):
    points = (30 + np.random.default_rng(0).random((2, 300, 8))).astype("f4")
    np.save(tmp_path / "train.npy", points[0])
    np.save(tmp_path / "queries.npy", points[1])
    words = (
        "knn",
        "--impl",
        "numpy",
        "--input",
        "train=train.npy",
        "--input",
        "queries=queries.npy",
    )
    message = bench.once(*words, code=1).results["numpy"]["message"]
    for _data in ("the files", "the other inputs"):  # The second may need a little more.
        factor = message.split("--tolerance ")[1].split()[0]
        result = bench.once(*words, "--tolerance", factor, code=None).results["numpy"]
        if result["status"] == "ok":
            break
        message = result["message"]
        assert "on other inputs" in message
    assert result["status"] == "ok"
