"""Numba: parallel over blocks of rows, counting first and then copying"""

from typing import Any

import numba
import numpy as np
from bench_plugin import Arrays, Params
from numpy.typing import NDArray
from slicing import FAR, parse

WORKLOAD, DEVICE = "ragged", "cpu"

BLOCK_ROWS = 4096

Array = NDArray[Any]
# A slice's start, stop and step, none of them left out.
Kept = tuple[int, int, int]


@numba.njit(inline="always")
def pick(offsets: Array, at: int, index: int) -> int:
    return offsets[at + 1] + index if index < 0 else offsets[at] + index


@numba.njit(parallel=True)
def view_lists(outer: Array, inner: Array, index: int, starts: Array, stops: Array) -> None:
    for row in numba.prange(len(starts)):
        chosen = pick(outer, np.int64(row), index)
        starts[row], stops[row] = inner[chosen], inner[chosen + 1]


@numba.njit(parallel=True)
def pick_values(inner: Array, values: Array, index: int, items: Array) -> None:
    for at in numba.prange(len(items)):
        items[at] = values[pick(inner, np.int64(at), index)]


@numba.njit(inline="always")
def kept_lists(outer: Array, row: int, kept: Kept, is_index: bool) -> tuple[int, int]:
    """The first list that a row keeps, and how many."""
    start, stop, step = kept
    if is_index:
        return pick(outer, row, start), 1
    length, lowest = outer[row + 1] - outer[row], -1 if step < 0 else 0
    start = max(length + start, lowest) if start < 0 else min(start, length + lowest)
    stop = max(length + stop, lowest) if stop < 0 else min(stop, length + lowest)
    return outer[row] + start, max(0, -((start - stop) // step))


@numba.njit(parallel=True)
def pack(
    outer: Array,
    inner: Array,
    values: Array,
    kept: Kept,
    is_index: bool,
    row_offsets: Array,
    offsets: Array,
    items: Array,
) -> None:
    rows, step = len(outer) - 1, kept[2]
    blocks = -(-rows // BLOCK_ROWS)
    # The lists and the items before each block.
    before = np.empty((blocks + 1, 2), np.int64)
    for block in numba.prange(blocks):
        lists, size = 0, 0
        for row in range(block * BLOCK_ROWS, min(rows, (block + 1) * BLOCK_ROWS)):
            first, count = kept_lists(outer, row, kept, is_index)
            lists += count
            for i in range(count):
                size += inner[first + i * step + 1] - inner[first + i * step]
        before[block + 1, 0], before[block + 1, 1] = lists, size
    before[0, 0] = before[0, 1] = offsets[0] = row_offsets[0] = 0
    for block in range(blocks):
        before[block + 1, 0] += before[block, 0]
        before[block + 1, 1] += before[block, 1]
    for block in numba.prange(blocks):
        list_at, item_at = before[block, 0], before[block, 1]
        for row in range(block * BLOCK_ROWS, min(rows, (block + 1) * BLOCK_ROWS)):
            first, count = kept_lists(outer, row, kept, is_index)
            for i in range(count):
                for source in range(inner[first + i * step], inner[first + i * step + 1]):
                    items[np.uint64(item_at)] = values[np.uint64(source)]
                    item_at += 1
                list_at += 1
                offsets[list_at] = item_at
            if not is_index:
                row_offsets[row + 1] = list_at


def run(inputs: Arrays, outputs: Arrays, params: Params) -> None:
    outer, inner, values = inputs["outer"], inputs["inner"], inputs["values"]
    *leading, last = parse(params["slice"])
    if params["form"] == "view":
        view_lists(outer, inner, last, outputs["starts"], outputs["stops"])
        return
    offsets, items = outputs["offsets"], outputs["items"]
    if isinstance(last, slice):
        step = last.step or 1
        start = (FAR if step < 0 else 0) if last.start is None else last.start
        stop = (-FAR if step < 0 else FAR) if last.stop is None else last.stop
        pack(
            outer, inner, values, (start, stop, step), False, outputs["row_offsets"], offsets, items
        )
    elif len(leading) == 2:
        np.subtract(outer, outer[0], out=offsets)
        pick_values(inner[outer[0] :], values, last, items)
    else:
        pack(outer, inner, values, (last, 0, 1), True, offsets, offsets, items)
