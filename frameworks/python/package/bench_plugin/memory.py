"""bench's buffers as a plug-in's arrays, and a plug-in's arrays as plain memory."""

import ctypes
import importlib
import math
import sys
from dataclasses import dataclass
from typing import Any

from bench_plugin import abi

new_capsule = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
)(("PyCapsule_New", ctypes.pythonapi))
# A capsule keeps a pointer to its name.
CAPSULE_NAME = b"dltensor"


class GpuArray:
    """For `torch.from_dlpack`, `cupy.asarray`, `numba.cuda.as_cuda_array` and their like."""

    def __init__(self, library: ctypes.CDLL, tensor: abi.Tensor) -> None:
        self._library, self._tensor = library, tensor
        self.shape, self.dtype = tensor.shape, tensor.dtype
        # No stream: the data is ready for work on the timed one, and a consumer must not wait.
        self.__cuda_array_interface__ = interface_of(tensor) | {"stream": None}

    def __dlpack__(self, **_preferences: object) -> object:
        return new_capsule(self._library.bench_export_tensor(self._tensor), CAPSULE_NAME, None)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._tensor.device_type, self._tensor.device_id


def interface_of(tensor: abi.Tensor) -> dict[str, object]:
    return {
        "version": 3,
        "shape": tensor.shape,
        "typestr": tensor.typestr,
        "data": (tensor.data or 0, False),
        "strides": None,
    }


def numpy_array(tensor: abi.Tensor) -> Any:
    size = math.prod(tensor.shape) * tensor.bits // 8
    memory = (ctypes.c_char * size).from_address(tensor.data or 0)
    return importlib.import_module("numpy").frombuffer(memory, tensor.dtype).reshape(tensor.shape)


@dataclass
class Dense:
    """A plug-in's array, row-major and dense. `owner` keeps the memory alive."""

    owner: Any
    address: int
    shape: tuple[int, ...]
    dtype: str


def dense_on_cpu(array: Any, dtype: str | None) -> Dense:
    numpy = sys.modules["numpy"]
    array = numpy.asarray(array)
    wanted = dtype or array.dtype.newbyteorder("=")
    array = array.astype(wanted, order="C", casting="same_kind", copy=False)
    return Dense(array, array.ctypes.data, array.shape, dtype or array.dtype.name)


def dense_on_gpu(array: Any, dtype: str | None) -> Dense:
    if not hasattr(array, "__cuda_array_interface__"):
        raise TypeError(f"a {type(array).__name__} is not an array on the GPU")
    torch = sys.modules.get("torch")
    is_tensor = torch is not None and isinstance(array, torch.Tensor)
    if array.__cuda_array_interface__.get("strides") is not None:
        array = array.contiguous() if is_tensor else array.copy()
    present = str(array.dtype).removeprefix("torch.")
    if dtype not in (None, present):
        array = array.to(getattr(torch, str(dtype))) if is_tensor else array.astype(dtype)
    interface = array.__cuda_array_interface__
    return Dense(array, interface["data"][0], tuple(interface["shape"]), dtype or present)
