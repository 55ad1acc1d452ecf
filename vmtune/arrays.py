"""Names for the array types in signatures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vmtune.paging import page_out

type Floats = NDArray[np.float64]
type Ints = NDArray[np.int64]
type Flags = NDArray[np.bool_]
type Vectors = NDArray[np.float32]
type Pixels = NDArray[np.uint8]

# A structured array and one of its rows. Kernels read the fields as attributes, which mypy cannot follow.
type Records = Any
type Record = Any

type Four = tuple[float, float, float, float]

FIXED_ONE = 2**15 - 1  # a unit vector's 1, where it is kept in 16 bits
NONE = -1  # in place of an index
NO_CLASSES, NO_VECTORS, NO_MOTION = np.empty(0, np.int64), np.empty((0, 0), np.float32), np.empty(0)
"""What a kernel is given in place of an array that is not known."""


def blocks(count: int, size: int = 2**14) -> list[slice]:
    """At least one slice, so that temporary arrays stay small however many rows there are."""
    return [slice(first, first + size) for first in range(0, max(count, 1), size)]


def as_floats(vectors: Vectors) -> Vectors:
    """Some rows of a scene's embeddings, which a long clip keeps in 16 bits."""
    if vectors.dtype != np.int16:
        return vectors
    floats = vectors * np.float32(1 / FIXED_ONE)
    page_out(vectors)
    return floats
