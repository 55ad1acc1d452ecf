"""Short stand-ins for embeddings, which rule out most distances without reading the embeddings themselves.

A sketch has an embedding's place along the scene's main directions, and then the length of the rest. The product
of two sketches is never less than that of their embeddings.
"""

from functools import cached_property
from itertools import count

import numpy as np

from vmtune.arrays import NO_VECTORS, Vectors, as_floats, blocks
from vmtune.kernels.appearance import Appearance, dot
from vmtune.kernels.jit import inline

WIDTH = 64
SAMPLES = 2000
MOST_SKETCHED = 2**19  # detections, which take 128 MB
ROUNDING = 1e-4
PLAIN_PASSES, UNSKETCHED_PASSES = 2, 5


class Shortcuts:
    """A few passes over a scene, such as a baseline's, would not repay the time and memory of a memo or sketches."""

    def __init__(self, appearance: Appearance) -> None:
        self._appearance, self._passes = appearance, count()

    def for_next_pass(self) -> tuple[Vectors, Vectors]:
        """Return the memo and the sketches."""
        done = next(self._passes)
        memo = NO_VECTORS if done < PLAIN_PASSES else self._appearance.memo
        return memo, NO_VECTORS if done < UNSKETCHED_PASSES else self._sketches

    @cached_property
    def _sketches(self) -> Vectors:
        return sketches_of(self._appearance)


def sketches_of(appearance: Appearance) -> Vectors:
    """There are none where they would save little: for short embeddings, or where the memo has room for all."""
    vectors = appearance.vectors
    length, dimensions = vectors.shape
    if dimensions < 3 * WIDTH or length > MOST_SKETCHED or appearance.memo.shape[1] >= length:
        return NO_VECTORS
    sample = as_floats(vectors[:: length // SAMPLES + 1])
    axes = np.linalg.eigh(sample.T @ sample)[1][:, 1 - WIDTH :].astype(np.float32)
    sketches = np.empty((length, WIDTH), np.float32)
    for rows in blocks(length):
        whole = as_floats(vectors[rows])
        main = sketches[rows, :-1] = whole @ axes
        sketches[rows, -1] = np.sqrt((np.vecdot(whole, whole) - np.vecdot(main, main)).clip(0) + ROUNDING)
    return sketches


@inline
def is_surely_beyond(sketches: Vectors, a: int, b: int, distance: float) -> bool:
    """Whether the cosine distance between two detections must be greater."""
    return len(sketches) > 0 and 1 - float(dot(sketches[a], sketches[b])) > distance
