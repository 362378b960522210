"""DLPack's capsules, which are how arrays pass between libraries."""

import ctypes
from ctypes import PYFUNCTYPE, c_char_p, c_void_p, py_object

from bench_plugin import abi

# A capsule keeps a pointer to its name.
NAME = b"dltensor"

_new = PYFUNCTYPE(py_object, c_void_p, c_char_p, c_void_p)(("PyCapsule_New", ctypes.pythonapi))
_pointer = PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))


def capsule_of(managed_tensor: int) -> object:
    return _new(managed_tensor, NAME, None)


def tensor_in(capsule: object) -> abi.Tensor:
    """The capsule's own description of its array, valid while the capsule lives."""
    return abi.Tensor.from_address(_pointer(capsule, NAME))
