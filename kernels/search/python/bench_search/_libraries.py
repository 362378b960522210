"""How the arrays of each library are read and made.

NumPy, PyTorch and CuPy are asked directly. DLPack has no way to allocate or to find the current
stream, and an exchange through it takes longer than all the rest of a small search's host time.
"""

from __future__ import annotations

import contextlib
import functools
import sys
import warnings
from collections.abc import Iterator
from typing import Any

from . import _dlpack
from ._native import CPU, SCALARS

# What keeps the values alive; their address and place in SCALARS; rows and columns.
Table = tuple[Any, int, int, int, int]


def bad_table(name: str, shape: Any, dtype: object) -> ValueError:
    if len(shape) != 2:
        hint = "; for one vector, pass vector[None]" if len(shape) == 1 else ""
        return ValueError(f"the {name} must be of shape [rows, dim], not {list(shape)}{hint}")
    return ValueError(f"the {name} must be float16, float32 or float64, not {dtype}")


class Library:
    """Any library that has DLPack."""

    # Whether it frees and reads its memory in stream order, so that a call need not wait.
    follows_streams = False

    def gpu_of(self, array: Any) -> int:
        return _dlpack.gpu_of(array)

    def current_stream(self, gpu: int) -> int:
        return 0

    def mode(self) -> object:
        """What a new array depends on, besides its shape, type, device and stream."""
        return None

    def using(self, gpu: int, stream: int) -> contextlib.AbstractContextManager[Any]:
        """Makes a stream current."""
        return contextlib.nullcontext()

    def table(self, name: str, array: Any, gpu: int, stream: int) -> Table:
        capsule, tensor = _dlpack.borrow(array, gpu, stream)
        if tensor.ndim != 2 or tensor.dtype not in SCALARS:
            raise bad_table(name, tensor.shape, tensor.dtype)
        if not tensor.is_dense_table:
            raise ValueError(f"the {name} must be contiguous and row-major; make such a copy")
        address = (tensor.data or 0) + tensor.byte_offset
        return capsule, address, SCALARS.index(tensor.dtype), tensor.shape[0], tensor.shape[1]

    def empty(self, like: Any, shape: tuple[int, int], dtype: str, gpu: int) -> tuple[Any, int]:
        """An array and its address."""
        array = _dlpack.Array(shape, dtype, gpu)
        return array, array.address

    def adopt(self, like: Any, finished: Any) -> Any:
        """What `empty` gave, in the library of `like` if that has the array API."""
        if hasattr(like, "__array_namespace__"):
            return like.__array_namespace__().from_dlpack(finished)
        return finished


class NumPy(Library):
    follows_streams = True

    def __init__(self, module: Any) -> None:
        self.module = module
        self.scalars = {module.dtype(name).char: place for place, name in enumerate(SCALARS)}

    def gpu_of(self, array: Any) -> int:
        return CPU

    def table(self, name: str, array: Any, gpu: int, stream: int) -> Table:
        scalar = self.scalars.get(array.dtype.char)
        if array.ndim != 2 or scalar is None:
            raise bad_table(name, array.shape, array.dtype)
        array = self.module.require(array, SCALARS[scalar], "CA")
        return array, array.ctypes.data, scalar, array.shape[0], array.shape[1]

    def empty(self, like: Any, shape: tuple[int, int], dtype: str, gpu: int) -> tuple[Any, int]:
        array = self.module.empty(shape, dtype)
        return array, array.ctypes.data


class PyTorch(Library):
    follows_streams = True

    def __init__(self, module: Any) -> None:
        self.module = module
        self.types = {name: getattr(module, name) for name in (*SCALARS, "int64")}
        self.scalars = {self.types[name]: place for place, name in enumerate(SCALARS)}

    def gpu_of(self, array: Any) -> int:
        if array.is_cuda or array.is_cpu:
            return array.get_device()
        raise ValueError(f"the device {array.device} is neither the CPU nor a CUDA GPU")

    def current_stream(self, gpu: int) -> int:
        # As Triton does. The public way makes an object, which takes several microseconds.
        return self.module._C._cuda_getCurrentRawStream(gpu)

    def mode(self) -> object:
        return self.module.is_inference_mode_enabled()

    def using(self, gpu: int, stream: int) -> contextlib.AbstractContextManager[Any]:
        cuda = self.module.cuda
        return cuda.stream(cuda.ExternalStream(stream, gpu) if stream else cuda.default_stream(gpu))

    def table(self, name: str, array: Any, gpu: int, stream: int) -> Table:
        scalar, shape = self.scalars.get(array.dtype), array.shape
        if len(shape) != 2 or scalar is None:
            raise bad_table(name, shape, array.dtype)
        if not array.is_contiguous() or array.is_neg():
            array = array.resolve_neg().contiguous()
        return array, array.data_ptr(), scalar, shape[0], shape[1]

    def empty(self, like: Any, shape: tuple[int, int], dtype: str, gpu: int) -> tuple[Any, int]:
        try:
            array = like.new_empty(shape, dtype=self.types[dtype])
        except RuntimeError as error:
            if "out of memory" not in str(error) and "allocate memory" not in str(error):
                raise
            raise MemoryError(str(error)) from None
        return array, array.data_ptr()


class CuPy(Library):
    follows_streams = True

    def __init__(self, module: Any) -> None:
        self.module = module
        self.scalars = {module.dtype(name): place for place, name in enumerate(SCALARS)}

    def gpu_of(self, array: Any) -> int:
        return array.data.device_id

    def current_stream(self, gpu: int) -> int:
        return self.module.cuda.get_current_stream(gpu).ptr

    @contextlib.contextmanager
    def using(self, gpu: int, stream: int) -> Iterator[None]:
        with warnings.catch_warnings():  # Its successor exists only from CuPy 14.
            warnings.simplefilter("ignore", DeprecationWarning)
            external = self.module.cuda.ExternalStream(stream, gpu)
        with self.module.cuda.Device(gpu), external:
            yield

    def table(self, name: str, array: Any, gpu: int, stream: int) -> Table:
        scalar = self.scalars.get(array.dtype)
        if array.ndim != 2 or scalar is None:
            raise bad_table(name, array.shape, array.dtype)
        if not array.flags.c_contiguous:
            with array.device:
                array = array.copy()
        return array, array.data.ptr, scalar, array.shape[0], array.shape[1]

    def empty(self, like: Any, shape: tuple[int, int], dtype: str, gpu: int) -> tuple[Any, int]:
        with like.device:
            array = self.module.ndarray(shape, dtype)
        return array, array.data.ptr


@functools.cache
def library_of(kind: type) -> Library:
    known = (("numpy", "ndarray", NumPy), ("torch", "Tensor", PyTorch), ("cupy", "ndarray", CuPy))
    for module_name, type_name, library in known:
        module = sys.modules.get(module_name)
        if module is not None and issubclass(kind, getattr(module, type_name)):
            return library(module)
    if not hasattr(kind, "__dlpack__"):
        raise TypeError(f"a {kind.__name__} is not an array with DLPack, as NumPy's or PyTorch's")
    return Library()
