"""The kinds of file that define a workload. Each module here is one kind, and has:

recognises(file) -> bool      quick, and runs none of the file's code
load(file) -> Definition

One whose suite has implementations in a form of its own also has:

solutions(file_or_folder, problem) -> {name: file}
"""

import importlib
import pkgutil
from pathlib import Path
from types import ModuleType

from bench_workload import Definition, DefinitionError
from bench_workload.formats import native


def format_of(file: Path) -> ModuleType | None:
    for entry in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{entry.name}")
        if module.recognises(file):
            return module
    return None


def load(file: Path) -> Definition:
    """A file that no format recognises may still come by its functions in some other way."""
    found = format_of(file)
    if found is None and file.suffix != ".py":
        raise DefinitionError("it is the config of no dpbench or NPBench benchmark")
    return (found or native).load(file)


def is_of_a_suite(file: Path) -> bool:
    return file.is_file() and format_of(file) not in (None, native)


def find(folder: Path) -> list[Path]:
    # dpbench sorts the configs in its bench_info into folders.
    is_nested = "bench_info" in folder.resolve().parts
    files = folder.rglob("*") if is_nested else folder.iterdir()
    return sorted(file for file in files if file.is_file() and format_of(file))


def solutions(source: Path, problem: Path) -> dict[str, Path]:
    finder = getattr(format_of(problem), "solutions", None)
    return dict(finder(source, problem)) if finder else {}
