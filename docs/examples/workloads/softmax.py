"""The softmax of each row."""

import numpy as np
from bench_plugin import Arrays, Params

PARAMS = {"rows": 64, "cols": 4096}
PRESETS = {"L": {"rows": 16384}}


def make_inputs(params: Params, rng: np.random.Generator) -> Arrays:
    return {"x": rng.standard_normal((params["rows"], params["cols"]))}


def reference(inputs: Arrays, params: Params) -> Arrays:
    e = np.exp(inputs["x"] - inputs["x"].max(axis=1, keepdims=True))
    return {"y": e / e.sum(axis=1, keepdims=True)}
