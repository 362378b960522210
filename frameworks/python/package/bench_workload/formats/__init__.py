"""The kinds of file that define a workload. Each module here is one kind, and has:

recognises(file) -> bool      quick, and runs none of the file's code
load(file) -> Definition
"""

import importlib
import pkgutil
from pathlib import Path
from types import ModuleType

from bench_workload import Definition
from bench_workload.formats import native


def format_of(file: Path) -> ModuleType | None:
    for entry in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{entry.name}")
        if module.recognises(file):
            return module
    return None


def load(file: Path) -> Definition:
    """A file that no format recognises may still come by its functions in some other way."""
    return (format_of(file) or native).load(file)
