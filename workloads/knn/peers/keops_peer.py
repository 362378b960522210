"""KeOps: argKmin over a symbolic matrix of distances"""

import pykeops
import torch
from bench_plugin import Arrays, Params, Shapes, Unsupported, dtype
from pykeops.torch import LazyTensor
from torch_metric import conclude, tables

WORKLOAD, DEVICE = "knn", "cuda"


def setup(shapes: Shapes, params: Params) -> None:
    if not pykeops.config.gpu_available:  # It would fall back to the CPU.
        raise Unsupported("KeOps does not find the CUDA Toolkit; set CUDA_PATH")
    if dtype("train") == "float32" and shapes["train"][0] > 1 << 24:
        raise Unsupported("KeOps holds row numbers as floats, so f32 ends at 2^24 training rows")


def run(inputs: Arrays, outputs: Arrays, params: Params) -> Arrays:
    train, queries = tables(inputs, params)
    if len(queries) == 0:
        return {}
    query, row = LazyTensor(queries[:, None, :]), LazyTensor(train[None, :, :])
    distances = query.sqdist(row) if params["metric"] == "euclidean" else -(query | row)
    # KeOps launches on the default stream, and waits for the device before it returns.
    torch.cuda.current_stream().synchronize()
    neighbors = distances.argKmin(params["k"], dim=1)
    return conclude(inputs, outputs, params, train, queries, neighbors) | {"neighbors": neighbors}
