"""PyTorch: gathers, cumsum and repeat_interleave"""

import torch
from bench_plugin import Arrays, Params
from slicing import first_and_count, parse
from torch import Tensor

WORKLOAD, DEVICE = "ragged", "cuda"


def expand(firsts: Tensor, counts: Tensor, offsets: Tensor, total: int, step: int = 1) -> Tensor:
    """Joins `counts[i]` positions from each `firsts[i]`, and writes where each run begins."""

    def repeated(array: Tensor) -> Tensor:
        return array.repeat_interleave(counts, output_size=total)  # The size saves a wait.

    offsets[:1].zero_()
    torch.cumsum(counts, 0, dtype=offsets.dtype, out=offsets[1:])
    positions = torch.arange(total, dtype=firsts.dtype, device=firsts.device)
    if step == 1:
        return positions.add_(repeated(firsts - offsets[:-1]))
    return repeated(firsts) + step * (positions - repeated(offsets[:-1]))


def pick(offsets: Tensor, index: int) -> Tensor:
    return offsets[:-1] if index == 0 else (offsets[1:] if index < 0 else offsets[:-1]) + index


def gather(values: Tensor, positions: Tensor, items: Tensor) -> None:
    word = torch.int32 if values.itemsize == 4 else torch.int64  # Unsigned types lack kernels.
    torch.index_select(values.view(word), 0, positions, out=items.view(word))


def run(inputs: Arrays, outputs: Arrays, params: Params) -> None:
    outer, inner, values = (torch.from_dlpack(inputs[n]) for n in ("outer", "inner", "values"))
    out = {name: torch.from_dlpack(array) for name, array in outputs.items()}
    *leading, last = parse(params["slice"])
    if isinstance(last, slice):
        first, count = first_and_count(last, outer.diff().long())
        selected = len(out["offsets"]) - 1
        carry = expand(outer[:-1] + first, count, out["row_offsets"], selected, last.step or 1)
    elif len(leading) == 2:
        torch.sub(outer, outer[0], out=out["offsets"])
        start = int(outer[0])
        gather(values, pick(inner[start : start + len(out["items"]) + 1], last), out["items"])
        return
    else:
        carry = pick(outer, last)
    starts = torch.index_select(inner, 0, carry, out=out.get("starts"))
    stops = torch.index_select(inner[1:], 0, carry, out=out.get("stops"))
    if params["form"] == "packed":
        positions = expand(starts, stops - starts, out["offsets"], len(out["items"]))
        gather(values, positions, out["items"])
