"""faiss: exhaustive search, in f32 only"""

import faiss
from bench_plugin import Arrays, Params, Shapes, Unsupported, dtype
from numpy_vote import vote

WORKLOAD, DEVICE = "knn", "cpu"


def setup(shapes: Shapes, params: Params) -> None:
    if dtype("train") != "float32":
        raise Unsupported("faiss computes in f32 only; add --precision f32")


def run(inputs: Arrays, outputs: Arrays, params: Params) -> Arrays:
    _, neighbors = faiss.knn(inputs["queries"], inputs["train"], params["k"])
    vote(inputs["labels"], neighbors, params["classes"], outputs["predictions"])
    return {"neighbors": neighbors}
