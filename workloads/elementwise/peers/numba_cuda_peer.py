"""Numba CUDA: a thread for each element"""

from bench_plugin import Arrays, Params, dtype
from numba_cuda_kernel import launch

WORKLOAD, DEVICE = "elementwise", "cuda"


def run(inputs: Arrays, outputs: Arrays, params: Params) -> None:
    launch(inputs, outputs, literal_type=dtype("out"))
