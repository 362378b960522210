"""Where the k largest of each row are, largest first. Ties may go either way."""

import numpy as np
from bench_plugin import Arrays, Params

PARAMS = {"rows": 64, "cols": 4096, "k": 8}


def make_inputs(params: Params, rng: np.random.Generator) -> Arrays:
    return {"x": rng.standard_normal((params["rows"], params["cols"])).round(1)}


def reference(inputs: Arrays, params: Params) -> Arrays:
    return {"index": np.argsort(-inputs["x"], axis=1)[:, np.arange(params["k"])]}


def check(inputs: Arrays, outputs: Arrays, expected: Arrays, params: Params) -> str | None:
    index = outputs["index"]
    if (index < 0).any() or (np.diff(np.sort(index)) == 0).any():
        return "an index is negative or repeated"
    got, best = (np.take_along_axis(inputs["x"], i, axis=1) for i in (index, expected["index"]))
    return None if (got == best).all() else f"row {(got != best).any(axis=1).argmax()} is off"
