"""A program for each row, which holds the whole row in registers."""

import torch
import triton
import triton.language as tl
from bench_plugin import Arrays, Params

WORKLOAD, DEVICE = "softmax", "cuda"


@triton.jit
def softmax_rows(x, y, cols, WIDTH: tl.constexpr):  # type: ignore[no-untyped-def]
    column = tl.arange(0, WIDTH)
    position = tl.program_id(0).to(tl.int64) * cols + column
    row = tl.load(x + position, mask=column < cols, other=-float("inf")).to(tl.float32)
    e = tl.exp(row - tl.max(row, axis=0))
    tl.store(y + position, (e / tl.sum(e, axis=0)).to(y.dtype.element_ty), mask=column < cols)


def run(inputs: Arrays, outputs: Arrays, params: Params) -> None:
    x, y = torch.from_dlpack(inputs["x"]), torch.from_dlpack(outputs["y"])
    rows, cols = x.shape
    softmax_rows[(rows,)](x, y, cols, WIDTH=triton.next_power_of_2(cols), num_warps=8)
