"""FlashLib: flash_knn, a fused product and top-k in Triton, in f32 only"""

import torch
from bench_plugin import Arrays, Params, Shapes, Unsupported, dtype
from flashlib.primitives.knn import flash_knn
from torch_metric import conclude, tables

WORKLOAD, DEVICE = "knn", "cuda"

# With many more, its grid is larger than CUDA allows.
MOST_QUERIES = 1_000_000


def setup(shapes: Shapes, params: Params) -> None:
    if dtype("train") != "float32":
        raise Unsupported("FlashLib computes in f32 at most; add --precision f32")
    if params["metric"] == "dot":
        raise Unsupported("FlashLib has no dot metric")


def run(inputs: Arrays, outputs: Arrays, params: Params) -> Arrays:
    train, queries = tables(inputs, params)
    if len(queries) == 0:
        return {}
    neighbors = torch.from_dlpack(outputs["neighbors"])
    for rows, nearest in zip(
        queries.split(MOST_QUERIES), neighbors.split(MOST_QUERIES), strict=True
    ):
        nearest.copy_(flash_knn(rows, train, params["k"], return_distances=False))
    return conclude(inputs, outputs, params, train, queries, neighbors)
