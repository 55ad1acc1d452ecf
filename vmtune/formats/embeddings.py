"""NumPy files: embeddings with a row for each detection, and deep_sort's detections with features."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vmtune.arrays import FIXED_ONE, Vectors, blocks
from vmtune.errors import InputError, notice
from vmtune.formats.columns import table_of
from vmtune.formats.mot import read_mot
from vmtune.formats.rows import Kind, Rows, no_rows
from vmtune.paging import PIECE_ROWS, paged, pieces_of

MOST_FLOATS = 2**27  # half a gigabyte; more are kept in 16 bits, and paged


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
    _check_shape(open_matrix(path), rows, path)
    pieces = (open_matrix(path)[block] for block in blocks(rows, PIECE_ROWS))
    return joined_unit_vectors(pieces, path, rows)


def unit_vectors(given: ArrayLike, rows: int, origin: object) -> Vectors:
    """Return a copy whose rows have length 1. A row of zeros stays so."""
    _check_shape(matrix := np.asarray(given), rows, origin)
    return joined_unit_vectors(pieces_of(matrix), origin, rows)


def _check_shape(matrix: NDArray[Any], rows: int, origin: object) -> None:
    if matrix.dtype.kind not in "iuf":
        raise InputError(f"{origin}: embeddings must be numbers")
    if matrix.ndim != 2 or len(matrix) != rows or not matrix.shape[1]:
        raise InputError(f"{origin}: shape {matrix.shape}, but each of the {rows} detections needs one row")


def joined_unit_vectors(pieces: Iterable[NDArray[Any]], origin: object, rows: int | None = None) -> Vectors:
    scaled, count = _scaled(pieces, origin), 0
    first = next(scaled)
    most = MOST_FLOATS // first.shape[1]
    vectors = np.empty((most if rows is None else rows * (rows <= most), first.shape[1]), np.float32)
    for piece in chain([first], scaled):
        if count + len(piece) > len(vectors):
            every = chain(pieces_of(vectors[:count]), [piece], scaled)
            return paged(np.rint(own * FIXED_ONE).astype(np.int16) for own in every)
        vectors[count : (count := count + len(piece))] = piece
    vectors.resize((count, first.shape[1]), refcheck=False)
    return vectors


def _scaled(pieces: Iterable[NDArray[Any]], origin: object) -> Iterator[Vectors]:
    before = 0
    for piece in pieces:
        with np.errstate(over="ignore", invalid="ignore"):
            own = piece.astype(np.float32)
            lengths = np.sqrt(np.einsum("ij,ij->i", own, own))
        if not np.isfinite(lengths).all():
            row = before + np.isfinite(lengths).argmin() + 1
            raise InputError(f"{origin}, row {row}: a feature is NaN or infinite")
        if piece.dtype == np.int16:
            # These are unit vectors as vmtune writes them, and scaling them again would round them anew.
            lengths[np.abs(lengths - FIXED_ONE) <= np.sqrt(piece.shape[1])] = FIXED_ONE
        own /= np.where(lengths > 0, lengths, 1)[:, None]
        before += len(own)
        yield own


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
