"""dpbench's kind: configs/bench_info/**/NAME.toml, with its code in benchmarks."""

import importlib
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np

from bench_workload import Definition, DefinitionError
from bench_workload.numpy_suite import Benchmark, folder_above

TYPES = {
    "single": {"int": np.dtype("i4"), "float": np.dtype("f4")},
    "double": {"int": np.dtype("i8"), "float": np.dtype("f8")},
}


def recognises(file: Path) -> bool:
    return file.suffix == ".toml" and bool(re.search(rb"(?m)^\[benchmark\]", file.read_bytes()))


def code_folder(file: Path, info: dict[str, Any]) -> Path:
    """The folders under benchmarks mirror those under bench_info, whose top is called default."""
    configs = folder_above(file, "configs/bench_info")
    code = configs.parents[1] / "benchmarks"
    if package := info.get("package_path"):
        return code.parents[1].joinpath(*package.split("."))
    own = info.get("relative_path") or info.get("module_name", "")
    group = file.resolve().parent.relative_to(configs)
    return code / group / own if group.parts or (code / own).is_dir() else code / "default" / own


def load(file: Path) -> Definition:
    toml = importlib.import_module("tomllib" if sys.version_info >= (3, 11) else "tomli")
    try:
        info = toml.loads(file.read_text(encoding="utf-8"))["benchmark"]
    except ValueError as error:
        raise DefinitionError(f"it is not TOML: {error}") from error
    init = info.get("init", {})
    types = TYPES["single" if init.get("precision") == "single" else "double"]
    extras = {init["types_dict_name"]: types} if init.get("types_dict_name") else {}
    folder = code_folder(file, info)
    return Benchmark(
        "dpbench", file.stem, info, folder, by_keyword=True, extras=extras
    ).definition()
