"""Which packages a plug-in needs, and how to get them."""

import functools
import importlib.util
import platform
import shlex
import sys
from collections.abc import Iterable
from importlib import metadata

# Where an import's name is not its package's. The first is the one to suggest.
DISTRIBUTIONS = {
    "cupy": ("cupy-cuda13x", "cupy-cuda12x", "cupy"),
    "faiss": ("faiss-cpu", "faiss-gpu", "faiss"),
    "numba_cuda": ("numba-cuda",),
    "sklearn": ("scikit-learn",),
}


def require(modules: Iterable[str]) -> None:
    """Raises ModuleNotFoundError as importing would, without taking the time to import."""
    for name in modules:
        if importlib.util.find_spec(name) is None:
            raise ModuleNotFoundError(f"No module named '{name}'", name=name)


def advice(error: ModuleNotFoundError) -> str:
    if error.name is None:
        return str(error)
    module = error.name.partition(".")[0]
    package = DISTRIBUTIONS.get(module, (module,))[0]
    return f"needs {error.name}: {shlex.quote(sys.executable)} -m pip install {package}"


def versions(modules: Iterable[str]) -> dict[str, str]:
    found = {"python": platform.python_version()}
    for module in modules:
        if module not in sys.stdlib_module_names:
            for package in DISTRIBUTIONS.get(module, (module,)):
                if version := version_of(package):
                    found[package] = version
    return found


@functools.cache
def version_of(package: str) -> str | None:
    return next((installed.version for installed in metadata.distributions(name=package)), None)
