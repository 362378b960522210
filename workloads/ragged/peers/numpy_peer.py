"""NumPy: gathers, cumsum and repeat"""

from typing import Any

import numpy as np
from bench_plugin import Arrays, Params
from numpy.typing import NDArray
from slicing import first_and_count, parse

WORKLOAD, DEVICE = "ragged", "cpu"

Array = NDArray[Any]


def expand(firsts: Array, counts: Array, offsets: Array, step: int = 1) -> Array:
    """Joins `counts[i]` positions from each `firsts[i]`, and writes where each run begins."""
    offsets[0] = 0
    np.cumsum(counts, out=offsets[1:])
    if step == 1:
        return np.repeat(firsts - offsets[:-1], counts) + np.arange(offsets[-1])
    within = np.arange(offsets[-1]) - np.repeat(offsets[:-1], counts)
    return np.repeat(firsts, counts) + step * within


def pick(offsets: Array, index: int) -> Array:
    return (offsets[1:] if index < 0 else offsets[:-1]) + np.int64(index)


def run(inputs: Arrays, outputs: Arrays, params: Params) -> Arrays:
    outer, inner, values = inputs["outer"], inputs["inner"], inputs["values"]
    *leading, last = parse(params["slice"])
    if isinstance(last, slice):
        first, count = first_and_count(last, np.diff(outer).astype(np.int64))
        carry = expand(outer[:-1] + first, count, outputs["row_offsets"], last.step or 1)
    elif len(leading) == 2:
        np.subtract(outer, outer[0], out=outputs["offsets"])
        return {"items": values.take(pick(inner[outer[0] : outer[-1] + 1], last))}
    else:
        carry = pick(outer, last)
    starts, stops = inner.take(carry), inner[1:].take(carry)
    if params["form"] == "view":
        return {"starts": starts, "stops": stops}
    return {"items": values.take(expand(starts, stops - starts, outputs["offsets"]))}
