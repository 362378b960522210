"""Numba CUDA with the f64 literals that a bare `2.` gives"""

from bench_plugin import Arrays, Params
from numba_cuda_kernel import launch

WORKLOAD, DEVICE = "elementwise", "cuda"


def run(inputs: Arrays, outputs: Arrays, params: Params) -> None:
    launch(inputs, outputs, literal_type="float64")
