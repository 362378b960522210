"""cuda-fused's table of distances, in each way that it selects."""

import numpy as np
import pytest

SHAPES = {
    "small-blocks": {"train_size": 1500, "query_size": 1200, "dim": 9, "k": 1024},
    "large-blocks": {"train_size": 20011, "query_size": 70, "dim": 40, "k": 1001},
    "shortlists": {"train_size": 300007, "query_size": 3, "dim": 33, "k": 1024},
    "many-parts": {"train_size": 2000003, "query_size": 1, "dim": 2, "k": 129},
}


@pytest.mark.parametrize("precision", ["f32", "f64"])
@pytest.mark.parametrize("distribution", ["grid", "sorted"])
@pytest.mark.parametrize("shape", SHAPES)
def test_right_whether_or_not_rows_tie(bench, gpu, shape, distribution, precision):
    settings = [f"--set={key}={value}" for key, value in SHAPES[shape].items()]
    case = ["knn", "--impl", "cuda-fused", "--precision", precision, *settings]

    def neighbors(path, *limit):
        options = [f"--set=distribution={distribution}", f"--set=tensor_cores={path}", *limit]
        folder = bench.folder / "-".join([path, *limit])
        done = bench.once(*case, *options, "--save-outputs", folder)
        assert done.results["cuda-fused"]["status"] == "ok"
        return np.load(folder / "cuda-fused/neighbors.npy")

    table = neighbors("auto")
    if distribution == "grid":  # Its sums are exact, so the order of adding cannot show.
        assert np.array_equal(table, neighbors("off"))
        assert np.array_equal(table, neighbors("auto", "--max-launch-ms", "0.05"))
