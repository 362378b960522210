"""The metrics, for the peers on a CPU."""

from typing import Any

import numpy as np
from bench_plugin import Arrays, Params
from numpy.typing import NDArray

Array = NDArray[Any]


def unit(points: Array) -> Array:
    norms = np.linalg.norm(points, axis=1, keepdims=True)
    return points / np.where(norms == 0, 1, norms)


def tables(inputs: Arrays, params: Params) -> tuple[Array, Array]:
    """The training rows and the queries. For cosine they are such that `dot` serves."""
    train, queries = inputs["train"], inputs["queries"]
    return (unit(train), unit(queries)) if params["metric"] == "cosine" else (train, queries)


def scores_of(train: Array, queries: Array, neighbors: Array, params: Params) -> Array:
    rows, query = train[neighbors], queries[:, None]
    return (np.square(rows - query) if params["metric"] == "euclidean" else rows * query).sum(2)
