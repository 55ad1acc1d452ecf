"""Matrices that lie in a temporary file, and take memory only where they are being read."""

import mmap
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from numpy.typing import NDArray

PIECE_ROWS = 2048
SCATTERED_ROWS = 128
"""Reading one row can map two megabytes around it."""


class _Pages(mmap.mmap):
    """A user's own mapping may hold changes that are not in its file, so only these are paged out."""


def paged(pieces: Iterable[NDArray[Any]]) -> NDArray[Any]:
    """Join pieces of a matrix, which must not all be empty."""
    with TemporaryFile() as file:
        for piece in pieces:
            file.write(np.ascontiguousarray(piece).view(np.uint8))
        file.flush()
        shape = file.tell() // (piece.shape[1] * piece.itemsize), piece.shape[1]
        return np.ndarray(shape, piece.dtype, _Pages(file.fileno(), 0))


def is_paged(array: NDArray[Any]) -> bool:
    return _pages_of(array) is not None


def page_out(array: NDArray[Any]) -> None:
    """Give back the memory that reading has taken. Any other array, and one on Windows, is left as it is."""
    if (pages := _pages_of(array)) and hasattr(pages, "madvise"):
        pages.madvise(mmap.MADV_DONTNEED)


def pieces_of(matrix: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """At least one piece, each of which is paged out once the next is asked for."""
    for first in range(0, max(len(matrix), 1), PIECE_ROWS):
        yield matrix[first : first + PIECE_ROWS]
        page_out(matrix)


def take(array: NDArray[Any], rows: NDArray[np.int64]) -> NDArray[Any]:
    """Copy some rows. Those of a paged matrix are paged too."""
    if not (is_paged(array) and len(rows)):
        return array.take(rows, axis=0)
    return paged(_gathered(array, some) for some in np.array_split(rows, len(rows) // SCATTERED_ROWS + 1))


def _gathered(matrix: NDArray[Any], rows: NDArray[np.int64]) -> NDArray[Any]:
    page_out(matrix)
    return matrix[rows]


def _pages_of(array: Any) -> _Pages | None:
    while type(array) is np.ndarray:
        array = array.base
    return array if isinstance(array, _Pages) else None
