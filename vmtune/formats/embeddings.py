"""Re-ID embeddings: a .npy matrix with one row for each detection, in file order."""

from pathlib import Path

import numpy as np

from vmtune.arrays import Vectors
from vmtune.errors import InputError


def read_embeddings(path: Path, rows: int) -> Vectors:
    try:
        matrix = np.load(path, allow_pickle=False).astype(np.float32, order="C", copy=False)
    except (ValueError, EOFError, AttributeError) as error:
        raise InputError(f"{path}: not a .npy matrix of numbers") from error
    if matrix.ndim != 2 or len(matrix) != rows:
        raise InputError(f"{path}: shape {matrix.shape}, but each of the {rows} detections needs one row")
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    if not np.isfinite(lengths).all():
        raise InputError(f"{path}, row {np.isfinite(lengths).argmin() + 1}: a value is NaN or infinite")
    matrix /= np.where(lengths > 0, lengths, 1)[:, None]
    return matrix
