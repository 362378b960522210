"""The search for NumPy and CuPy, whose interfaces are the same."""

from types import ModuleType

from bench_plugin import Arrays

# Below every cosine.
EXCLUDED = -2


def search(xp: ModuleType, arrays: Arrays, among: str, block: int) -> None:
    vectors, match, similarity = arrays["vectors"], arrays["match"], arrays["similarity"]
    norms = xp.sqrt((vectors * vectors).sum(axis=1))
    zero_rows = xp.flatnonzero(norms == 0)
    norms[zero_rows] = 1
    units = vectors / norms[:, None]
    not_earlier = ~xp.tri(block, k=-1, dtype=bool) if among == "earlier" else None
    for start in range(0, len(units), block):
        rows = slice(start, start + block)
        if not_earlier is None:
            scores = units[rows] @ units.T
            xp.fill_diagonal(scores[:, rows], EXCLUDED)
            scores[:, zero_rows] = EXCLUDED
        else:
            scores = units[rows] @ units[: rows.stop].T
            xp.copyto(scores[:, rows], EXCLUDED, where=not_earlier[: len(scores), : len(scores)])
            if len(zero_rows):
                scores[:, zero_rows[zero_rows < rows.stop]] = EXCLUDED
        scores.argmax(axis=1, out=match[rows])
        similarity[rows] = xp.take_along_axis(scores, match[rows, None], axis=1)[:, 0]
    alone = similarity == EXCLUDED
    alone[zero_rows] = True
    arrays["match_id"][:] = xp.where(alone, -1, arrays["ids"][match])
    match[:] = xp.where(alone, -1, match)
    similarity[:] = xp.where(alone, 0, similarity.clip(-1, 1))
