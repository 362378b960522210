"""Awkward Array: slicing, then to_packed"""

import awkward as ak
from bench_plugin import Arrays, Params
from slicing import parse

WORKLOAD, DEVICE = "ragged", "cpu"


def run(inputs: Arrays, outputs: Arrays, params: Params) -> Arrays:
    layout = ak.contents.NumpyArray(inputs["values"])
    for level in ("inner", "outer"):
        layout = ak.contents.ListOffsetArray(ak.index.Index(inputs[level]), layout)
    sliced = ak.Array(layout)[parse(params["slice"])].layout
    if params["form"] == "view":
        return {"starts": sliced.starts.data, "stops": sliced.stops.data}
    packed = sliced.to_packed()
    results = {}
    if "row_offsets" in outputs:
        results["row_offsets"] = packed.offsets.data
        packed = packed.content
    return results | {"offsets": packed.offsets.data, "items": packed.content.data}
