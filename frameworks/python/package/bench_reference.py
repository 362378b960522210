"""The plug-in that times a Python workload's reference, or an implementation that comes with it.

Its worker's command ends with the workload's file, its name, its traits as JSON, and the name of
the implementation or the path of a solution.
"""

import functools
import importlib
import json
import sys
from pathlib import Path
from typing import Any

import bench_plugin
from bench_plugin import Arrays, Params, Shapes
from bench_workload import Definition, Implementation, Run, arrays, formats, hooks

FILE, WORKLOAD, TRAITS, CHOSEN = *sys.argv[-4:-2], json.loads(sys.argv[-2]), sys.argv[-1]
DEVICE = TRAITS["device"]

# What `setup` made of an implementation other than the plain reference.
prepared: Run | None = None


@functools.cache
def definition() -> Definition:
    loaded = formats.load(Path(FILE))
    hooks.prepare_libraries()
    return loaded


def implementation() -> Implementation | None:
    suite = definition().suite
    if suite and suite.solution and Path(CHOSEN).is_absolute():
        return suite.solution(Path(CHOSEN))
    return definition().implementations.get(CHOSEN)


def _import_libraries() -> None:
    for package in chosen.packages if (chosen := implementation()) else ():
        importlib.import_module(package)


def setup(shapes: Shapes, params: Params) -> None:
    global prepared
    chosen = implementation()
    prepared = chosen.set_up(params, TRAITS) if chosen else None


def wrapped(array: Any) -> Any:
    """One of bench's buffers, as an array of the library that works on its device."""
    return importlib.import_module("torch").from_dlpack(array) if DEVICE == "cuda" else array


def run(inputs: Arrays, outputs: Arrays, params: Params) -> Arrays:
    if prepared:
        return dict(prepared(inputs, outputs))
    given = inputs | {name: outputs[name] for name in TRAITS["homes"] if name in outputs}
    for name, buffer in given.items():
        array = arrays.moved(wrapped(buffer), arrays.home_for(name, TRAITS["homes"]))
        is_spoiled = name in TRAITS["written"] and name in inputs
        given[name] = arrays.copy_of(array) if is_spoiled else array

    results = {}
    for name, array in hooks.reference(definition(), given, params, TRAITS["rigid"]).items():
        home = "cuda" if DEVICE == "cuda" else arrays.NUMPY
        array = arrays.moved(arrays.cast(array, bench_plugin.dtype(name)), home)
        if tuple(array.shape) == tuple(outputs[name].shape):
            results[name] = array
        else:  # It has a length, and the reference gave only the part that is filled.
            wrapped(outputs[name])[: len(array)] = array
    return results
