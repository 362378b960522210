"""y += a * x, in place."""

import numpy as np
from bench_plugin import Arrays, Params

PARAMS = {"n": 1_000_000, "a": 2.5}
CONFIG = {"flops": "2 * n"}


def make_inputs(params: Params, rng: np.random.Generator) -> Arrays:
    return {"x": rng.uniform(-1, 1, params["n"]), "y": rng.uniform(-1, 1, params["n"])}


def reference(inputs: Arrays, params: Params) -> Arrays:
    inputs["y"] += params["a"] * inputs["x"]
    return {"y": inputs["y"]}
