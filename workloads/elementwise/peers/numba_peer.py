"""Numba: one parallel loop"""

import math
from typing import Any

import numba
from bench_plugin import Arrays, Params
from numpy.typing import NDArray

WORKLOAD, DEVICE = "elementwise", "cpu"

Array = NDArray[Any]


# Not fastmath=True, which lets the compiler assume that there is no NaN.
@numba.njit(parallel=True, fastmath={"contract", "reassoc", "nsz", "afn"})
def smaller_eigenvalue(xx: Array, yy: Array, xy: Array, out: Array) -> None:
    real = out.dtype.type  # A bare literal would turn f32 arithmetic into f64.
    zero, half, two, four = real(0), real(0.5), real(2), real(4)
    for i in numba.prange(out.size):
        a, b, c = xx[i], yy[i], xy[i]
        square = a * a - two * a * b + four * c * c + b * b
        out[i] = half * (a + b - math.sqrt(zero if square < zero else square))


def run(inputs: Arrays, outputs: Arrays, params: Params) -> None:
    arrays = inputs["xx"], inputs["yy"], inputs["xy"], outputs["out"]
    smaller_eigenvalue(*(array.reshape(-1) for array in arrays))
