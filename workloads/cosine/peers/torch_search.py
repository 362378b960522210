"""The search for both of the PyTorch peers."""

import torch
from bench_plugin import Arrays, Params

SCORE_BYTES = torch.cuda.mem_get_info()[0] // 8
MOST_ROWS = 4096
NOT_EARLIER = torch.ones(MOST_ROWS, MOST_ROWS, dtype=torch.bool, device="cuda").triu()
# Below every cosine.
EXCLUDED = -2


def search(inputs: Arrays, params: Params, candidates: int | None) -> Arrays:
    """With a number of `candidates`, an f16 product picks that many to be ranked exactly."""
    vectors, ids = torch.from_dlpack(inputs["vectors"]), torch.from_dlpack(inputs["ids"])
    if len(vectors) == 0:
        return {}
    norms = torch.linalg.vector_norm(vectors, dim=1)
    is_zero = norms == 0
    has_zeros = bool(is_zero.any())
    units = vectors / norms.masked_fill(is_zero, 1)[:, None]
    factors = units.half() if candidates else units
    best, match = torch.empty_like(norms), torch.empty_like(ids)
    block = min(MOST_ROWS, max(1, SCORE_BYTES // norms.nbytes))
    for start in range(0, len(units), block):
        rows = slice(start, start + block)
        if params["among"] == "all":
            scores = factors[rows] @ factors.T
            scores[:, rows].fill_diagonal_(EXCLUDED)
        else:
            scores = factors[rows] @ factors[: rows.stop].T
            scores[:, rows].masked_fill_(NOT_EARLIER[: len(scores), : len(scores)], EXCLUDED)
        if has_zeros:
            scores.masked_fill_(is_zero[: scores.shape[1]], EXCLUDED)
        if not candidates:
            torch.max(scores, dim=1, out=(best[rows], match[rows]))
            continue
        rough, picked = scores.topk(min(candidates, scores.shape[1]), sorted=False)
        exact = units[picked].mul_(units[rows, None]).sum(dim=2)
        best[rows], place = exact.masked_fill_(rough == EXCLUDED, EXCLUDED).max(dim=1)
        match[rows] = picked.gather(1, place[:, None])[:, 0]
    alone = is_zero | (best == EXCLUDED)
    return {
        "match_id": ids[match].masked_fill_(alone, -1),
        "match": match.masked_fill_(alone, -1),
        "similarity": best.clamp_(-1, 1).masked_fill_(alone, 0),
    }
