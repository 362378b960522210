"""NumPy: a temporary array for each operation"""

import numpy as np
from bench_plugin import Arrays, Params

WORKLOAD, DEVICE = "elementwise", "cpu"

np.seterr(invalid="ignore")  # Infinite inputs are allowed.


def run(inputs: Arrays, outputs: Arrays, params: Params) -> None:
    xx, yy, xy = inputs["xx"], inputs["yy"], inputs["xy"]
    root = np.sqrt(np.maximum(0, xx * xx - 2 * xx * yy + 4 * xy * xy + yy * yy))
    np.multiply(0.5, xx + yy - root, out=outputs["out"])
