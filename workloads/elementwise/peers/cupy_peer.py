"""CuPy: a kernel and a temporary array for each operation"""

import cupy
from bench_plugin import Arrays, Params
from cupy_formula import smaller_eigenvalue

WORKLOAD, DEVICE = "elementwise", "cuda"


def run(inputs: Arrays, outputs: Arrays, params: Params) -> Arrays:
    return {"out": smaller_eigenvalue(*(cupy.asarray(inputs[n]) for n in ("xx", "yy", "xy")))}
