"""NumPy: a matrix product and argpartition, in chunks"""

import numpy as np
from bench_plugin import Arrays, Params
from numpy_metric import scores_of, tables
from numpy_vote import vote

WORKLOAD, DEVICE = "knn", "cpu"

SCORES_PER_CHUNK = 1 << 20
# With fewer rows than this, the product is bound by reading the training set.
FEWEST_ROWS = 64


def run(inputs: Arrays, outputs: Arrays, params: Params) -> None:
    train, queries = tables(inputs, params)
    neighbors, k = outputs["neighbors"], params["k"]
    half_norms = np.einsum("ij,ij->i", train, train) / 2 if params["metric"] == "euclidean" else 0
    chunk = max(FEWEST_ROWS, SCORES_PER_CHUNK // len(train))
    for start in range(0, len(queries), chunk):
        scores = queries[start : start + chunk] @ train.T
        np.subtract(half_norms, scores, out=scores)
        nearest = np.argpartition(scores, k - 1, axis=1)[:, :k]
        order = np.take_along_axis(scores, nearest, axis=1).argsort(axis=1)
        neighbors[start : start + chunk] = np.take_along_axis(nearest, order, axis=1)
    if "scores" in outputs:
        outputs["scores"][:] = scores_of(train, queries, neighbors, params)
    vote(inputs["labels"], neighbors, params["classes"], outputs["predictions"])
