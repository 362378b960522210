"""faiss: exhaustive search, in f32 only"""

import faiss
from bench_plugin import Arrays, Params, Shapes, Unsupported, dtype
from numpy_metric import tables
from numpy_vote import vote

WORKLOAD, DEVICE = "knn", "cpu"


def setup(shapes: Shapes, params: Params) -> None:
    if dtype("train") != "float32":
        raise Unsupported("faiss computes in f32 only; add --precision f32")


def run(inputs: Arrays, outputs: Arrays, params: Params) -> Arrays:
    train, queries = tables(inputs, params)
    metric = faiss.METRIC_L2 if params["metric"] == "euclidean" else faiss.METRIC_INNER_PRODUCT
    scores, neighbors = faiss.knn(queries, train, params["k"], metric)
    vote(inputs["labels"], neighbors, params["classes"], outputs["predictions"])
    return {"neighbors": neighbors} | ({"scores": scores} if "scores" in outputs else {})
