"""Frames that were passed over on purpose, by a detector with a stride or by labelling only key frames."""

from typing import NamedTuple

import numpy as np

from vmtune.arrays import Flags, Ints
from vmtune.scene.boxes import Boxes

LEAST_FRAMES = 6
MOST_ADJACENT = 0.2
"""Objects last for many frames, so where nothing is skipped, most frames with boxes follow one another."""
BUSY, DROPPED_SHARE, LONGEST_DROP = 4, 0.15, 30
"""A detector dropped frames if, so often, a frame with so many boxes is followed by up to so many with none."""


class Sampling(NamedTuple):
    stride: float
    frames: Flags

    @staticmethod
    def every(stride: int, first: int, length: int) -> Sampling:
        frames = np.zeros(length, bool)
        frames[first % stride :: stride] = True
        return Sampling(stride, frames)

    def __str__(self) -> str:
        return f"1 frame in {self.stride:.3g}"


def sampling_of(filled: Ints, length: int, least: int = LEAST_FRAMES) -> Sampling | None:
    """Find the frames that were looked at from those that have boxes, or give None if that was all of them."""
    steps = np.diff(filled)
    if len(filled) < least or (steps == 1).mean() > MOST_ADJACENT:
        return None
    stride = int(np.gcd.reduce(steps))
    if (steps == stride).mean() > MOST_ADJACENT:
        return Sampling.every(stride, filled[0], length)
    return _uneven(filled, length, steps <= 2 * np.median(steps))


def detector_sampling(found: Boxes) -> Sampling | None:
    """A detector that cannot keep up with its camera also drops frames now and then."""
    filled = found.filled_frames
    if sampling := sampling_of(filled, found.length):
        return sampling if _is_steady(filled) or sampling.stride % 1 == 0 else None
    steps, counts = np.diff(filled), np.diff(found.start)[filled]
    is_usual = (np.minimum(counts[:-1], counts[1:]) >= BUSY) & (steps <= LONGEST_DROP)
    if (steps[is_usual] > 1).sum() < max(DROPPED_SHARE * is_usual.sum(), LEAST_FRAMES):
        return None
    return _uneven(filled, found.length, steps <= steps[is_usual].max())


def _is_steady(filled: Ints) -> bool:
    """Stray false boxes also stand in frames that are apart, but at no steady pace."""
    low, high = np.quantile(np.diff(filled), [0.2, 0.8])
    return bool(high <= 2 * low)


def _uneven(filled: Ints, length: int, is_usual: Flags) -> Sampling:
    """In longer gaps, frames are taken to have been looked at just as often, and to be empty."""
    stride, frames = float(np.diff(filled)[is_usual].mean()), np.zeros(length, bool)
    frames[filled] = True
    gaps = [(filled[0], -1), *zip(filled[:-1][~is_usual], filled[1:][~is_usual]), (filled[-1], length)]
    for first, stop in gaps:
        frames[np.arange(first, stop, np.copysign(stride, stop - first)).clip(0).astype(np.int64)] = True
    return Sampling(round(stride, 2), frames)
