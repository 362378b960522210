"""The tensor-core paths, at sizes that `bench check` is too brief for."""

import numpy as np
import pytest

DISTRIBUTIONS = "uniform,normal,clustered,duplicates,sorted,grid,far,huge,tiny,outliers"
SHAPES = {
    "resident": ("knn", {"train_size": 1000, "query_size": 70001, "dim": 13, "k": 7}),
    "kept-columns": ("knn", {"train_size": 60001, "query_size": 700, "dim": 64, "k": 10}),
    "streamed-columns": ("knn", {"train_size": 9001, "query_size": 300, "dim": 260, "k": 100}),
    "ranked-by-warps": ("knn", {"train_size": 5003, "query_size": 1100, "dim": 20, "k": 70}),
    "largest-k": ("knn", {"train_size": 30011, "query_size": 40, "dim": 24, "k": 1024}),
    "both-ways": ("cosine", {"count": 5001, "dim": 90, "among": "all"}),
    "earlier": ("cosine", {"count": 5001, "dim": 32, "among": "earlier"}),
}


def case(name):
    workload, params = SHAPES[name]
    settings = [f"--set={key}={value}" for key, value in params.items()]
    return [workload, "--impl", "cuda-fused", *settings]


@pytest.mark.parametrize("precision", ["f32", "f64"])
@pytest.mark.parametrize("shape", SHAPES)
def test_right_on_every_distribution(bench, gpu, shape, precision):
    sweeps = ["--sweep", f"distribution={DISTRIBUTIONS}", "--sweep", "tensor_cores=on,portable"]
    done = bench.once(*case(shape), "--precision", precision, *sweeps)
    assert [result["status"] for result in done.json["results"]] == ["ok"] * 20


@pytest.mark.parametrize("shape", SHAPES)
def test_ties_go_to_the_lowest_row_under_any_launch_limit(bench, gpu, shape):
    output = "neighbors" if SHAPES[shape][0] == "knn" else "match"

    def answer(path, *limit):
        options = ["--set", "distribution=duplicates", "--set", f"tensor_cores={path}", *limit]
        folder = bench.folder / "-".join([path, *limit])
        bench.once(*case(shape), *options, "--save-outputs", folder)
        return np.load(folder / "cuda-fused" / f"{output}.npy")

    plain = answer("off")
    assert np.array_equal(answer("on"), plain)
    assert np.array_equal(answer("on", "--max-launch-ms", "0.05"), plain)
