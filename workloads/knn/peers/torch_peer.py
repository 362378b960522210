"""PyTorch: addmm and topk, in chunks"""

import torch
from bench_plugin import Arrays, Params
from torch_metric import conclude, tables

WORKLOAD, DEVICE = "knn", "cuda"

SCORE_BYTES = torch.cuda.mem_get_info()[0] // 8


def run(inputs: Arrays, outputs: Arrays, params: Params) -> Arrays:
    train, queries = tables(inputs, params)
    neighbors = torch.from_dlpack(outputs["neighbors"])
    is_euclidean = params["metric"] == "euclidean"
    norms = train.square().sum(dim=1) if is_euclidean else train.new_zeros(len(train))
    chunk = max(1, SCORE_BYTES // norms.nbytes)
    for rows, nearest in zip(queries.split(chunk), neighbors.split(chunk), strict=True):
        scores = torch.addmm(norms, rows, train.T, alpha=-2)
        torch.topk(scores, params["k"], largest=False, out=(rows.new_empty(nearest.shape), nearest))
        del scores  # So that the next chunk reuses its memory.
    return conclude(inputs, outputs, params, train, queries, neighbors)
