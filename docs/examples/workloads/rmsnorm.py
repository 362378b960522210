"""Each row over its root mean square, times a weight for each column."""

import numpy as np
from bench_plugin import Arrays, Params

PARAMS = {"rows": 64, "cols": 4096, "eps": 1e-6}


def make_inputs(params: Params, rng: np.random.Generator) -> Arrays:
    x = rng.standard_normal((params["rows"], params["cols"]))
    return {"x": x, "weight": rng.normal(1, 0.1, params["cols"])}


def reference(inputs: Arrays, params: Params) -> Arrays:
    x = inputs["x"]
    rms = np.sqrt((x * x).mean(axis=1, keepdims=True) + params["eps"])
    return {"y": x / rms * inputs["weight"]}
