"""PyTorch: an f16 product picks a few more than k, which are ranked in full precision"""

import torch
from bench_plugin import Arrays, Params
from torch_metric import conclude, scores_of, tables

WORKLOAD, DEVICE = "knn", "cuda"

CHUNK_BYTES = torch.cuda.mem_get_info()[0] // 8
# Beyond 2 k. Nothing proves that they are enough; the check says whether they were.
SPARE_CANDIDATES = 6


def run(inputs: Arrays, outputs: Arrays, params: Params) -> Arrays:
    train, queries = tables(inputs, params)
    neighbors = torch.from_dlpack(outputs["neighbors"])
    is_euclidean = params["metric"] == "euclidean"
    candidates = min(len(train), 2 * params["k"] + SPARE_CANDIDATES)
    # Centred and scaled, the values make the most of f16. Neither changes an order.
    centre = train.mean(dim=0)
    centred = train - centre
    scale = 1 / torch.linalg.vector_norm(centred, dim=1).max().clamp(min=1e-30)
    halves = centred.mul_(scale).half()
    norms = centred.square_().sum(dim=1).half()
    bytes_per_query = 2 * len(train) + 2 * candidates * train[0].nbytes
    chunk = max(1, CHUNK_BYTES // bytes_per_query)
    for rows, nearest in zip(queries.split(chunk), neighbors.split(chunk), strict=True):
        if is_euclidean:
            rough = torch.addmm(norms, ((rows - centre) * scale).half(), halves.T, alpha=-2)
        else:
            rough = torch.nn.functional.normalize(rows, eps=1e-30).half() @ halves.T
        picked = rough.topk(candidates, largest=not is_euclidean, sorted=False).indices
        del rough  # So that the next chunk reuses its memory.
        exact = scores_of(train, rows, picked, params)
        order = exact.topk(params["k"], largest=not is_euclidean).indices
        torch.gather(picked, 1, order, out=nearest)
    return conclude(inputs, outputs, params, train, queries, neighbors)
