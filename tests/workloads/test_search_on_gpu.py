"""cuda-fused's filters on awkward data, at sizes that `bench check` is too brief for."""

import pytest

DISTRIBUTIONS = "normal,clustered,duplicates,sorted,grid,far,huge,tiny,outliers"
SHAPES = [
    ("small_set", "knn", {"train_size": 1100, "query_size": 70001, "dim": 19, "k": 7}),
    ("small_set", "knn", {"train_size": 1100, "query_size": 70001, "dim": 3, "k": 17}),
    ("group_scan", "knn", {"train_size": 60001, "query_size": 9, "dim": 64, "k": 10}),
    ("tensor_filter", "knn", {"train_size": 60001, "query_size": 1100, "dim": 260, "k": 30}),
    ("tensor_filter", "cosine", {"count": 5001, "dim": 90, "among": "all"}),
    ("tensor_filter", "cosine", {"count": 5001, "dim": 32, "among": "earlier"}),
]


@pytest.mark.parametrize(("precision", "tensor_cores"), [("f32", "on"), ("f64", "portable")])
@pytest.mark.parametrize(("path", "workload", "params"), SHAPES)
def test_right_on_every_distribution(bench, gpu, path, workload, params, precision, tensor_cores):
    settings = [f"--set={key}={value}" for key, value in params.items()]
    settings += [f"--set=tensor_cores={tensor_cores}", "--sweep", f"distribution={DISTRIBUTIONS}"]
    done = bench.once(workload, "--impl", "cuda-fused", "--precision", precision, *settings)
    assert [(it["status"], it["path"]) for it in done.json["results"]] == [("ok", path)] * 9
