"""NumPy: blocks of a matrix product, and argmax"""

import numpy as np
from bench_plugin import Arrays, Params
from blocked_search import search

WORKLOAD, DEVICE = "cosine", "cpu"

SCORES_PER_BLOCK = 1 << 27


def run(inputs: Arrays, outputs: Arrays, params: Params) -> None:
    count = max(1, len(inputs["vectors"]))
    block = min(1024, count, max(1, SCORES_PER_BLOCK // count))
    search(np, inputs | outputs, params["among"], block)
