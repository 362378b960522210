"""NumPy's product, which bench calls in f64."""

import numpy as np
from bench_plugin import Arrays, Params

WORKLOAD, DEVICE = "matmul", "cpu"


def run(inputs: Arrays, outputs: Arrays, params: Params) -> None:
    np.matmul(inputs["a"], inputs["b"], out=outputs["c"])
