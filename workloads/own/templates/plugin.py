"""out = a * x + y, in f32 or f64."""

from typing import Any

WORKLOAD, DEVICE = "@NAME@", "cpu"


def run(inputs: dict[str, Any], outputs: dict[str, Any], params: dict[str, Any]) -> None:
    outputs["out"][:] = params["a"] * inputs["x"] + inputs["y"]
