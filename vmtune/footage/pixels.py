"""Brightness and colour of single pixels of a BGR image, which is the form that a live loop and a decoder share.

They are BT.601's Y, U and V in the limited range. Only the pixels that are sampled are converted.
"""

import numpy as np

from vmtune.arrays import Ints, Pixels
from vmtune.kernels.jit import inline, kernel


@inline
def yuv_at(image: Pixels, y: int, x: int) -> tuple[int, int, int]:
    """The factors are in 16-bit fixed point, so every machine gives the same values."""
    blue, green, red = np.int64(image[y, x, 0]), np.int64(image[y, x, 1]), np.int64(image[y, x, 2])
    return (
        16 + int((16829 * red + 33039 * green + 6416 * blue + 2**15) >> 16),
        128 + int((-9714 * red - 19070 * green + 28784 * blue + 2**15) >> 16),
        128 + int((28784 * red - 24103 * green - 4681 * blue + 2**15) >> 16),
    )


@kernel
def luma_of_grids(image: Pixels, rows: Ints, columns: Ints) -> Pixels:
    """Grid `k` has the pixels in which `rows[k]` cross `columns[k]`."""
    luma = np.empty((len(rows), rows.shape[1], columns.shape[1]), np.uint8)
    for grid in range(len(rows)):
        for row in range(rows.shape[1]):
            for column in range(columns.shape[1]):
                luma[grid, row, column] = yuv_at(image, rows[grid, row], columns[grid, column])[0]
    return luma
