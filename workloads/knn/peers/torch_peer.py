"""PyTorch: addmm and topk, in chunks"""

import torch
from bench_plugin import Arrays, Params
from torch_vote import vote

WORKLOAD, DEVICE = "knn", "cuda"

SCORE_BYTES = torch.cuda.mem_get_info()[0] // 8


def run(inputs: Arrays, outputs: Arrays, params: Params) -> None:
    train, labels, queries = (torch.from_dlpack(inputs[n]) for n in ("train", "labels", "queries"))
    neighbors, predictions = (torch.from_dlpack(outputs[n]) for n in ("neighbors", "predictions"))
    norms = train.square().sum(dim=1)
    chunk = max(1, SCORE_BYTES // norms.nbytes)
    for rows, nearest in zip(queries.split(chunk), neighbors.split(chunk), strict=True):
        scores = torch.addmm(norms, rows, train.T, alpha=-2)
        torch.topk(scores, params["k"], largest=False, out=(rows.new_empty(nearest.shape), nearest))
        del scores  # So that the next chunk reuses its memory.
    vote(labels, neighbors, params["classes"], predictions)
