"""The softmax of each row, in bf16, against PyTorch's."""

import numpy as np
import torch
from bench_plugin import Arrays, Params

PARAMS = {"rows": 4096, "cols": 4096}
CONFIG = {
    "precision": "bf16",
    "parameters": {"rows": {"min": 1}, "cols": {"min": 1}},
    "implementations": {"block-per-row": "block_per_row.cu", "triton": "triton_softmax.py"},
}


def make_inputs(params: Params, rng: np.random.Generator) -> Arrays:
    x = torch.from_numpy(rng.standard_normal((params["rows"], params["cols"])))
    return {"x": x.cuda() if torch.cuda.is_available() else x}


def reference(inputs: Arrays, params: Params) -> Arrays:
    return {"y": torch.softmax(inputs["x"], dim=1)}
