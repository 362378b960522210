"""CuPy: one kernel, by cupy.fuse"""

import cupy
from bench_plugin import Arrays, Params
from cupy_formula import smaller_eigenvalue

WORKLOAD, DEVICE = "elementwise", "cuda"

fused = cupy.fuse(smaller_eigenvalue)


def run(inputs: Arrays, outputs: Arrays, params: Params) -> Arrays:
    return {"out": fused(*(cupy.asarray(inputs[n]) for n in ("xx", "yy", "xy")))}
