"""bench's own kind: a module with make_inputs, reference, and optionally check and settings."""

import re
import sys
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from bench_workload import Definition, DefinitionError

# By its text and not its syntax tree, so that a workload with a typo is reported, not passed over.
DEFINES_INPUTS = re.compile(
    rb"^(def make_inputs\b|make_inputs\s*[:=]|from .* import .*\bmake_inputs\b)", re.MULTILINE
)
IS_PLUGIN = re.compile(rb"^WORKLOAD\b", re.MULTILINE)


def recognises(file: Path) -> bool:
    if file.suffix != ".py":
        return False
    text = file.read_bytes()
    match = DEFINES_INPUTS.search(text)
    # A plug-in may borrow from its workload.
    return match is not None and not (match[0].startswith(b"from") and IS_PLUGIN.search(text))


def run_module(file: Path) -> ModuleType:
    # Last, so that a torch.py in that folder does not hide the real PyTorch.
    sys.path.append(str(file.resolve().parent))
    module = sys.modules["_bench_workload_source"] = ModuleType("_bench_workload_source")
    module.__file__ = str(file)
    exec(compile(file.read_bytes(), str(file), "exec"), vars(module))
    return module


def table(name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise DefinitionError(f"{name} must be a dict, not a {type(value).__name__}")
    return dict(value)


def load(file: Path) -> Definition:
    names = vars(run_module(file))
    if not callable(names.get("make_inputs")):
        raise DefinitionError(
            "it defines no make_inputs(params, rng). An implementation goes after --plugin"
        )
    if not callable(names.get("reference")):
        raise DefinitionError("it defines no reference(inputs, params)")
    params, presets, config = (
        table(name, names.get(name, {})) for name in ("PARAMS", "PRESETS", "CONFIG")
    )
    if summary := (names["__doc__"] or "").strip().partition("\n")[0]:
        config = {"summary": summary} | config
    return Definition(
        name=file.stem,
        make_inputs=names["make_inputs"],
        reference=names["reference"],
        check=names.get("check"),
        params=params,
        presets={name: table(f"PRESETS[{name!r}]", preset) for name, preset in presets.items()},
        config=config,
    )
