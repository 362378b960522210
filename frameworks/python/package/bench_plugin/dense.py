"""A plug-in's arrays as plain memory."""

import sys
from dataclasses import dataclass
from typing import Any

from bench_plugin import dlpack
from bench_plugin.memory import is_foreign, numpy_type

CUDA = 2  # DLPack's number for the device.


@dataclass
class Dense:
    """A row-major and dense array. `owner` keeps the memory alive."""

    owner: Any
    address: int
    shape: tuple[int, ...]
    dtype: str
    is_writable: bool = False


def dense(array: Any, dtype: str | None, on_gpu: bool, stream: int) -> Dense:
    """Packs the array, and converts it if a `dtype` is given."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(array, torch.Tensor):
        return from_torch(torch, array, dtype, on_gpu)
    return from_gpu_array(array, dtype, stream) if on_gpu else from_numpy(array, dtype)


def from_torch(torch: Any, tensor: Any, dtype: str | None, on_gpu: bool) -> Dense:
    if tensor.device.type != ("cuda" if on_gpu else "cpu"):
        raise TypeError(
            f"a Tensor on {tensor.device} is not an array on the {'GPU' if on_gpu else 'CPU'}; "
            "see the plug-in's DEVICE"
        )
    name = dtype or str(tensor.dtype).removeprefix("torch.")
    wanted = getattr(torch, name)
    if not on_gpu and not torch.can_cast(tensor.dtype, wanted):
        raise TypeError(f"cannot cast a Tensor from {tensor.dtype} to {wanted}")
    # A conjugate or negative view leaves its memory as it was.
    tensor = tensor.to(wanted).resolve_conj().resolve_neg().contiguous()
    return Dense(tensor, tensor.data_ptr(), tuple(tensor.shape), name, is_writable=True)


def from_numpy(array: Any, dtype: str | None) -> Dense:
    array = sys.modules["numpy"].asarray(array)
    name = dtype or array.dtype.name
    # ml_dtypes does not count its types among the floats.
    is_foreign_float = (is_foreign(name) and array.dtype.kind != "c") or (
        is_foreign(array.dtype.name) and "float" in name
    )
    casting = "unsafe" if is_foreign_float else "same_kind"
    array = array.astype(numpy_type(name), order="C", casting=casting, copy=False)
    return Dense(array, array.ctypes.data, array.shape, name, array.flags.writeable)


def from_gpu_array(array: Any, dtype: str | None, stream: int) -> Dense:
    has_dlpack = hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] == CUDA
    if not has_dlpack and not hasattr(array, "__cuda_array_interface__"):
        raise TypeError(f"a {type(array).__name__} is not an array on the GPU")
    name = dtype or str(array.dtype)
    if name != str(array.dtype):
        array = array.astype(numpy_type(name))
    if has_dlpack and is_foreign(name):  # The CUDA array interface has no letter for it.
        capsule = array.__dlpack__(stream=stream)
        if not dlpack.tensor_in(capsule).is_dense:
            capsule = array.copy().__dlpack__(stream=stream)
        tensor = dlpack.tensor_in(capsule)
        return Dense(capsule, (tensor.data or 0) + tensor.byte_offset, tensor.shape, name)
    if array.__cuda_array_interface__.get("strides") is not None:
        array = array.copy()
    interface = array.__cuda_array_interface__
    address, is_read_only = interface["data"]
    return Dense(array, address, tuple(interface["shape"]), name, not is_read_only)
