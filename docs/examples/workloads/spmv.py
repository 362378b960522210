"""A sparse matrix in CSR form times a vector."""

import numpy as np
from bench_plugin import Arrays, Params

PARAMS = {"rows": 4096, "cols": 4096, "nonzeros": 131072}


def make_inputs(params: Params, rng: np.random.Generator) -> Arrays:
    rows, cols = params["rows"], params["cols"]
    row, col = np.divmod(np.sort(rng.choice(rows * cols, params["nonzeros"], replace=False)), cols)
    offsets = np.searchsorted(row, np.arange(rows + 1))
    matrix = {"offsets": offsets.astype(np.int32), "columns": col.astype(np.int32)}
    return matrix | {"values": rng.standard_normal(len(col)), "x": rng.standard_normal(cols)}


def reference(inputs: Arrays, params: Params) -> Arrays:
    row = np.repeat(np.arange(params["rows"]), np.diff(inputs["offsets"]))
    products = inputs["values"] * inputs["x"][inputs["columns"]]
    return {"y": np.bincount(row, products, params["rows"]).astype(float)}
