"""What a Python plug-in may ask of bench, from `setup` and `run`. Importing it is optional."""

from typing import Any

Arrays = dict[str, Any]
Params = dict[str, Any]
Shapes = dict[str, tuple[int, ...]]


class Unsupported(Exception):
    """Raise this for types, shapes or parameters that the plug-in does not take."""


class Unavailable(Exception):
    """Raise this where the machine lacks what the plug-in needs."""


# The host.Case that is being set up or run.
_case: Any = None


def threads() -> int:
    """The CPU threads that may be used. OpenMP, BLAS and Numba are already held to them."""
    return _case.threads


def max_launch_ms() -> float:
    """Long work should be split into launches shorter than this. 0 is no limit."""
    return _case.max_launch_ms


def stream() -> int:
    """The cudaStream_t that is timed, which is current in CuPy and PyTorch. 0 in `setup`."""
    return _case.stream


def dtype(name: str) -> str:
    """The type of an input or output, as NumPy names it: "float32"."""
    return _case.dtypes[name]


def set_path(path: str) -> None:
    """Names the algorithm that was chosen. It is stored and shown with the result."""
    _case.set_path(path)


def publish(name: str, array: Any) -> None:
    """Shows `bench diff` an intermediate array on the plug-in's device. Free at other times."""
    _case.publish(name, array)
