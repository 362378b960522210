"""PyTorch: blocks of a matrix product, and max"""

from bench_plugin import Arrays, Params
from torch_search import search

WORKLOAD, DEVICE = "cosine", "cuda"


def run(inputs: Arrays, outputs: Arrays, params: Params) -> Arrays:
    return search(inputs, params, candidates=None)
