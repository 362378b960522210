"""The smaller eigenvalue of [[xx, xy], [xy, yy]]. All arrays have one shape, and are f32 or f64.

in   xx, yy, xy
out  out
"""

from typing import Any

import numpy as np

WORKLOAD, DEVICE = "elementwise", "cpu"


def run(inputs: dict[str, Any], outputs: dict[str, Any], params: dict[str, Any]) -> None:
    xx, yy, xy = inputs["xx"], inputs["yy"], inputs["xy"]
    outputs["out"][...] = (xx + yy - np.sqrt((xx - yy) ** 2 + 4 * xy**2)) / 2
