"""faiss: the two largest inner products of unit vectors, in f32 only"""

import faiss
import numpy as np
from bench_plugin import Arrays, Params, Shapes, Unsupported, dtype

WORKLOAD, DEVICE = "cosine", "cpu"


def setup(shapes: Shapes, params: Params) -> None:
    if dtype("vectors") != "float32":
        raise Unsupported("faiss computes in f32 only; add --precision f32")
    if params["among"] != "all":
        raise Unsupported("faiss cannot give each query its own candidates; use --set among=all")


def run(inputs: Arrays, outputs: Arrays, params: Params) -> None:
    outputs["match"][:], outputs["match_id"][:], outputs["similarity"][:] = -1, -1, 0
    rows = np.flatnonzero(inputs["vectors"].any(axis=1))
    if len(rows) < 2:
        return
    units = inputs["vectors"][rows]
    faiss.normalize_L2(units)
    scores, found = faiss.knn(units, units, 2, metric=faiss.METRIC_INNER_PRODUCT)
    # A vector usually finds itself first, but a duplicate can come before it.
    found_itself = found[:, 0] == np.arange(len(rows))
    match = rows[np.where(found_itself, found[:, 1], found[:, 0])]
    outputs["match"][rows] = match
    outputs["match_id"][rows] = inputs["ids"][match]
    outputs["similarity"][rows] = np.where(found_itself, scores[:, 1], scores[:, 0]).clip(-1, 1)
