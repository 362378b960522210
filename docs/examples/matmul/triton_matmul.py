"""A program for each tile of c. Its knobs arrive among `params`."""

import torch
import triton
import triton.language as tl
from bench_plugin import Arrays, Params

WORKLOAD, DEVICE = "matmul", "cuda"


@triton.jit
def matmul(a, b, c, m, n, k, TILE: tl.constexpr, STEP: tl.constexpr):  # type: ignore[no-untyped-def]
    row = tl.program_id(0).to(tl.int64) * TILE + tl.arange(0, TILE)[:, None]
    col = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    sums = tl.zeros((TILE, TILE), c.dtype.element_ty)
    for step in range(0, k, STEP):
        across, down = step + tl.arange(0, STEP)[None, :], step + tl.arange(0, STEP)[:, None]
        a_tile = tl.load(a + row * k + across, mask=(row < m) & (across < k), other=0)
        b_tile = tl.load(b + down * n + col, mask=(down < k) & (col < n), other=0)
        sums += tl.dot(a_tile, b_tile, input_precision="ieee")
    tl.store(c + row * n + col, sums, mask=(row < m) & (col < n))


def run(inputs: Arrays, outputs: Arrays, params: Params) -> None:
    a, b, c = (torch.from_dlpack(array) for array in (inputs["a"], inputs["b"], outputs["c"]))
    m, n, k, tile = params["m"], params["n"], params["k"], params["TILE"]
    grid = triton.cdiv(m, tile), triton.cdiv(n, tile)
    matmul[grid](a, b, c, m, n, k, TILE=tile, STEP=32, num_warps=params["WARPS"])
