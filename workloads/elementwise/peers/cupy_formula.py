"""The formula for both CuPy peers."""

import cupy


def smaller_eigenvalue(xx: cupy.ndarray, yy: cupy.ndarray, xy: cupy.ndarray) -> cupy.ndarray:
    square = xx * xx - 2.0 * xx * yy + 4.0 * xy * xy + yy * yy
    return 0.5 * (xx + yy - cupy.sqrt(cupy.maximum(0.0, square)))
