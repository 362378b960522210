"""Numba: parallel over queries, SIMD over tiles of training rows"""

from typing import Any

import numba
import numpy as np
from bench_plugin import Arrays, Params, Shapes, Unsupported
from numpy.typing import NDArray
from numpy_metric import scores_of
from numpy_vote import vote

WORKLOAD, DEVICE = "knn", "cpu"

TILE_ROWS = 256
# The queries that use a tile while it is in the cache.
BLOCK_QUERIES = 32

Array = NDArray[Any]


@numba.njit(fastmath={"contract"})
def measure(tile: Array, query: Array, distances: Array) -> None:
    distances[:] = 0
    for axis in range(len(query)):
        value = query[axis]
        for column in range(TILE_ROWS):
            difference = tile[axis, column] - value
            distances[column] += difference * difference


@numba.njit
def keep_nearest(distances: Array, first_row: int, best: Array, rows: Array) -> None:
    worst = best[-1]
    for column in range(len(distances)):
        distance = distances[column]
        if distance < worst:
            place = len(best) - 1
            while place > 0 and distance < best[place - 1]:
                best[place], rows[place] = best[place - 1], rows[place - 1]
                place -= 1
            best[place], rows[place] = distance, first_row + column
            worst = best[-1]


@numba.njit
def search_block(tiles: Array, train_size: int, queries: Array, neighbors: Array) -> None:
    best = np.full(neighbors.shape, np.inf, queries.dtype)
    distances = np.empty(TILE_ROWS, queries.dtype)
    for tile in range(len(tiles)):
        first_row = tile * TILE_ROWS
        filled = distances[: train_size - first_row]
        for query in range(len(queries)):
            measure(tiles[tile], queries[query], distances)
            keep_nearest(filled, first_row, best[query], neighbors[query])


@numba.njit(parallel=True)
def search(train: Array, tiles: Array, queries: Array, neighbors: Array) -> None:
    train_size, dim = train.shape
    for row in numba.prange(train_size):
        for axis in range(dim):
            tiles[np.int64(row) // TILE_ROWS, axis, np.int64(row) % TILE_ROWS] = train[row, axis]
    for block in numba.prange(-(-len(queries) // BLOCK_QUERIES)):
        start = block * BLOCK_QUERIES
        stop = start + BLOCK_QUERIES
        search_block(tiles, train_size, queries[start:stop], neighbors[start:stop])


def setup(shapes: Shapes, params: Params) -> None:
    if params["metric"] != "euclidean":
        raise Unsupported("it knows only the euclidean metric")


def run(inputs: Arrays, outputs: Arrays, params: Params) -> None:
    train = inputs["train"]
    tiles = np.zeros((-(-len(train) // TILE_ROWS), train.shape[1], TILE_ROWS), train.dtype)
    search(train, tiles, inputs["queries"], outputs["neighbors"])
    if "scores" in outputs:
        outputs["scores"][:] = scores_of(train, inputs["queries"], outputs["neighbors"], params)
    vote(inputs["labels"], outputs["neighbors"], params["classes"], outputs["predictions"])
