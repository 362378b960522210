"""The slice [:, I] of lists of lists. Row r holds the lists from outer[r] up to outer[r + 1], and
list l holds the values from inner[l] up to inner[l + 1].
  in   outer[rows + 1], inner[lists + 1], values
  out  offsets[rows + 1], from 0; items
Offsets are all int32 or all int64. Values have 4 or 8 bytes, and are copied bit for bit.
"""

from typing import Any

import numpy as np
from bench_plugin import Unsupported

WORKLOAD, DEVICE = "ragged", "cpu"


def run(inputs: dict[str, Any], outputs: dict[str, Any], params: dict[str, Any]) -> None:
    last = params["slice"].partition(",")[2]
    if ":" in last or "items" not in outputs:
        raise Unsupported("takes only the slice :,I in packed form")
    outer, inner, offsets = inputs["outer"], inputs["inner"], outputs["offsets"]
    lists = (outer[1:] if int(last) < 0 else outer[:-1]) + np.int64(last)
    counts = inner[lists + 1] - inner[lists]
    offsets[0] = 0
    offsets[1:] = counts.cumsum()
    positions = np.repeat(inner[lists] - offsets[:-1], counts) + np.arange(offsets[-1])
    outputs["items"][:] = inputs["values"][positions]
