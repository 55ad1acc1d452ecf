"""Cosine distances between detections, remembered from trial to trial in bounded memory."""

from typing import NamedTuple

import numpy as np

from vmtune.arrays import FIXED_ONE, Vectors
from vmtune.kernels.jit import inline, summation

MEMO_VALUES = 2**25  # 128 MB, of which only the pages that are used become resident
MOST_REMEMBERED = 2**16  # detections; with more, the memo would reach back only a few frames


class Appearance(NamedTuple):
    vectors: Vectors  # unit length, or zero where a box has no appearance
    memo: Vectors  # [d, k]: distance from detection d to d - k, or 0 until it is known

    @staticmethod
    def of(vectors: Vectors, *, remember: bool = True) -> Appearance:
        count = len(vectors)
        span = min(count, MEMO_VALUES // max(count, 1)) if remember and count <= MOST_REMEMBERED else 0
        return Appearance(vectors, np.zeros((count, span), np.float32))


@inline
def unit_of(vectors: Vectors) -> np.float32:
    """What 1 stands for: long clips keep their vectors as 16-bit integers."""
    return np.float32(1 / FIXED_ONE if vectors.itemsize == 2 else 1)


@summation
def dot(a: Vectors, b: Vectors) -> np.float32:
    total = np.float32(0)
    for i in range(len(a)):
        total += np.float32(a[i]) * np.float32(b[i])
    return total * unit_of(a) * unit_of(b)


@inline
def cosine_distance(appearance: Appearance, later: int, earlier: int) -> np.float32:
    """Threads may fill one cell at once, since they write the same value."""
    lag = later - earlier
    kept = lag < appearance.memo.shape[1]
    if kept and appearance.memo[later, lag] != 0:
        return appearance.memo[later, lag]
    distance = np.float32(1) - dot(appearance.vectors[later], appearance.vectors[earlier])
    if kept:
        appearance.memo[later, lag] = distance
    return distance
