"""PyTorch: an f16 product picks four candidates, which are ranked in full precision"""

from bench_plugin import Arrays, Params
from torch_search import search

WORKLOAD, DEVICE = "cosine", "cuda"


def run(inputs: Arrays, outputs: Arrays, params: Params) -> Arrays:
    return search(inputs, params, candidates=4)
