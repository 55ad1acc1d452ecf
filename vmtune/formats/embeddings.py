"""NumPy files: embeddings with a row for each detection, and deep_sort's detections with features."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vmtune.arrays import FIXED_ONE, Ints, Vectors, blocks
from vmtune.errors import InputError, notice
from vmtune.formats.columns import table_of
from vmtune.formats.mot import read_mot
from vmtune.formats.rows import Kind, Rows, no_rows

MOST_FLOATS = 2**27  # half a gigabyte; more are kept in 16 bits
PIECE_ROWS = 2048


def open_matrix(path: Path) -> NDArray[Any]:
    """Map the file, which loads no pickle and allocates nothing on the word of a damaged header."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        matrix = np.lib.format.open_memmap(path, mode="r")
    except ValueError, TypeError, OverflowError, SyntaxError, TokenError:
        raise InputError(
            f"{path}: not a whole .npy matrix of numbers; pickled objects are never loaded"
        ) from None
    return np.asarray(matrix)


def read_unit_vectors(path: Path, rows: int) -> Vectors:
    """The file is mapped anew for each piece, so that what has been read does not stay in memory."""
    shape = _shape_of(open_matrix(path), rows, path)
    pieces = (open_matrix(path)[block] for block in blocks(rows, PIECE_ROWS))
    return joined_unit_vectors(pieces, np.arange(rows), shape[1], path)


def unit_vectors(given: ArrayLike, rows: int, origin: object) -> Vectors:
    """Return a copy whose rows have length 1. A row of zeros stays so."""
    matrix = np.asarray(given)
    shape, pieces = _shape_of(matrix, rows, origin), (matrix[block] for block in blocks(rows, PIECE_ROWS))
    return joined_unit_vectors(pieces, np.arange(rows), shape[1], origin)


def _shape_of(matrix: NDArray[Any], rows: int, origin: object) -> tuple[int, ...]:
    if matrix.dtype.kind not in "iuf":
        raise InputError(f"{origin}: embeddings must be numbers")
    if matrix.ndim != 2 or len(matrix) != rows or not matrix.shape[1]:
        raise InputError(f"{origin}: shape {matrix.shape}, but each of the {rows} detections needs one row")
    return matrix.shape


def joined_unit_vectors(
    pieces: Iterable[NDArray[Any]], places: Ints, features: int, origin: object
) -> Vectors:
    """Move the rows of the pieces to these places, as far as those reach."""
    is_huge = len(places) * features > MOST_FLOATS
    vectors = np.empty((len(places), features), np.int16 if is_huge else np.float32)
    for piece in pieces:
        rows, places = np.split(places, [len(piece)])
        with np.errstate(over="ignore", invalid="ignore"):
            own = piece[: len(rows)].astype(np.float32)
            lengths = np.sqrt(np.einsum("ij,ij->i", own, own))
        if not np.isfinite(lengths).all():
            raise InputError(
                f"{origin}, row {rows[np.isfinite(lengths).argmin()] + 1}: a feature is NaN or infinite"
            )
        if piece.dtype == np.int16:
            # These are unit vectors as vmtune writes them, and scaling them again would round them anew.
            lengths[np.abs(lengths - FIXED_ONE) <= np.sqrt(features)] = FIXED_ONE
        own /= np.where(lengths > 0, lengths, 1)[:, None]
        vectors[rows] = np.rint(own * FIXED_ONE) if is_huge else own
    return vectors


def read_matrix(matrix: NDArray[Any], origin: str, kind: Kind, format: str | None) -> Rows:
    """Read a matrix of MOTChallenge columns, and any Re-ID features after them."""
    if not matrix.size:
        return no_rows(origin, "npy")
    if matrix.ndim != 2 or matrix.dtype.kind not in "iuf":
        raise InputError(
            f"{origin}: shape {matrix.shape}, but a matrix of numbers with a row for each box is needed"
        )
    first = {"npy7": 7, "npy10": 10}.get(format or "") or _first_feature(matrix, origin)
    is_plain = format is None or format.startswith("npy")
    rows = read_mot(table_of(matrix[:, :first], origin), kind, None if is_plain else format, [])
    if matrix.shape[1] <= first or kind is not Kind.DETECTIONS:
        return rows
    return replace(rows, format="npy", embeddings=unit_vectors(matrix[:, first:], len(matrix), origin))


def _first_feature(matrix: NDArray[Any], origin: str) -> int:
    width = matrix.shape[1]
    if width <= 10 or (matrix[:, 8:10] == -1).all():
        return 10
    has_ten = (width - 7) % 16 != 0 and ((width - 10) % 16 == 0 or (matrix[:, 9] == matrix[0, 9]).all())
    first, other = (10, 7) if has_ten else (7, 10)
    notice(
        f"{origin}: {width - first} features are read, from column {first + 1}; --format npy{other} overrides that"
    )
    return first
