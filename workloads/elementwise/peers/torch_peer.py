"""PyTorch: one kernel, by torch.compile"""

import torch
from bench_plugin import Arrays, Params, Shapes

WORKLOAD, DEVICE = "elementwise", "cuda"


@torch.compile(dynamic=False)
def smaller_eigenvalue(xx: torch.Tensor, yy: torch.Tensor, xy: torch.Tensor) -> torch.Tensor:
    square = xx * xx - 2 * xx * yy + 4 * xy * xy + yy * yy
    return 0.5 * (xx + yy - square.clamp_min(0).sqrt())


def setup(shapes: Shapes, params: Params) -> None:
    torch.compiler.reset()  # After eight shapes, PyTorch would stop compiling.


def run(inputs: Arrays, outputs: Arrays, params: Params) -> Arrays:
    return {"out": smaller_eigenvalue(*(torch.from_dlpack(inputs[n]) for n in ("xx", "yy", "xy")))}
