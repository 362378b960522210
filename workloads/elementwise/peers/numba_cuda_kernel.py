"""The kernel for both Numba CUDA peers, which differ only in the type of its literals."""

import functools
import math
from typing import Any

import numba
import numba_cuda  # noqa: F401 (it provides numba.cuda)
from bench_plugin import Arrays, stream
from numba import cuda

BLOCK = 256


@functools.cache
def kernel_for(literal_type: str) -> Any:
    real = getattr(numba, literal_type)

    @cuda.jit
    def smaller_eigenvalue(xx: Any, yy: Any, xy: Any, out: Any) -> None:
        i = cuda.grid(1)
        if i < out.size:
            a, b, c = xx[i], yy[i], xy[i]
            square = a * a - real(2) * a * b + real(4) * c * c + b * b
            out[i] = real(0.5) * (a + b - math.sqrt(real(0) if square < real(0) else square))

    return smaller_eigenvalue


def launch(inputs: Arrays, outputs: Arrays, literal_type: str) -> None:
    count = math.prod(outputs["out"].shape)
    if count == 0:
        return
    arrays = inputs["xx"], inputs["yy"], inputs["xy"], outputs["out"]
    flat = [
        cuda.from_cuda_array_interface(array.__cuda_array_interface__ | {"shape": (count,)})
        for array in arrays
    ]
    kernel_for(literal_type)[-(-count // BLOCK), BLOCK, cuda.external_stream(stream())](*flat)
