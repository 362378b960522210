"""FlashLib: flash_knn, a fused product and top-k in Triton, in f32 only"""

from bench_plugin import Arrays, Params, Shapes, Unsupported, dtype
from flashlib.primitives.knn import flash_knn
from torch_metric import conclude, tables

WORKLOAD, DEVICE = "knn", "cuda"


def setup(shapes: Shapes, params: Params) -> None:
    if dtype("train") != "float32":
        raise Unsupported("FlashLib computes in f32 at most; add --precision f32")
    if params["metric"] == "dot":
        raise Unsupported("FlashLib has no dot metric")


def run(inputs: Arrays, outputs: Arrays, params: Params) -> Arrays:
    train, queries = tables(inputs, params)
    if len(queries) == 0:
        return {}
    neighbors = flash_knn(queries, train, params["k"], return_distances=False).long()
    return conclude(inputs, outputs, params, train, queries, neighbors) | {"neighbors": neighbors}
