"""PyTorch: blocks of a matrix product, and max"""

import torch
from bench_plugin import Arrays, Params

WORKLOAD, DEVICE = "cosine", "cuda"

SCORE_BYTES = torch.cuda.mem_get_info()[0] // 8
MOST_ROWS = 4096
NOT_EARLIER = torch.ones(MOST_ROWS, MOST_ROWS, dtype=torch.bool, device="cuda").triu()
# Below every cosine.
EXCLUDED = -2


def run(inputs: Arrays, outputs: Arrays, params: Params) -> Arrays:
    vectors, ids = torch.from_dlpack(inputs["vectors"]), torch.from_dlpack(inputs["ids"])
    if len(vectors) == 0:
        return {}
    norms = torch.linalg.vector_norm(vectors, dim=1)
    is_zero = norms == 0
    has_zeros = bool(is_zero.any())
    units = vectors / norms.masked_fill(is_zero, 1)[:, None]
    best, match = torch.empty_like(norms), torch.empty_like(ids)
    block = min(MOST_ROWS, max(1, SCORE_BYTES // norms.nbytes))
    for start in range(0, len(units), block):
        rows = slice(start, start + block)
        if params["among"] == "all":
            scores = units[rows] @ units.T
            scores[:, rows].fill_diagonal_(EXCLUDED)
        else:
            scores = units[rows] @ units[: rows.stop].T
            scores[:, rows].masked_fill_(NOT_EARLIER[: len(scores), : len(scores)], EXCLUDED)
        if has_zeros:
            scores.masked_fill_(is_zero[: scores.shape[1]], EXCLUDED)
        torch.max(scores, dim=1, out=(best[rows], match[rows]))
    alone = is_zero | (best == EXCLUDED)
    return {
        "match_id": ids[match].masked_fill_(alone, -1),
        "match": match.masked_fill_(alone, -1),
        "similarity": best.clamp_(-1, 1).masked_fill_(alone, 0),
    }
