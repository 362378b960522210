"""CuPy: blocks of a matrix product, and argmax"""

import cupy
from bench_plugin import Arrays, Params
from blocked_search import search

WORKLOAD, DEVICE = "cosine", "cuda"

SCORE_BYTES = cupy.cuda.Device().mem_info[0] // 8


def run(inputs: Arrays, outputs: Arrays, params: Params) -> None:
    arrays = {name: cupy.asarray(array) for name, array in (inputs | outputs).items()}
    if count := len(arrays["vectors"]):
        block = min(4096, count, max(1, SCORE_BYTES // arrays["similarity"].nbytes))
        search(cupy, arrays, params["among"], block)
