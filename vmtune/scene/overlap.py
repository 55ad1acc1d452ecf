"""Overlap of a few boxes in plain NumPy, for work that must not wait for a kernel to compile."""

import numpy as np

from vmtune.arrays import Flags, Floats, Ints
from vmtune.scene.boxes import Boxes

FRAMES = 30
MOST_BOXES = 200
"""No more boxes than this are compared in one frame."""


def thinned(frames: Ints, count: int = FRAMES) -> Ints:
    return frames[:: len(frames) // count + 1]


def boxes_in(rows: Boxes, frame: int) -> Floats:
    return rows.boxes[rows.rows_of(frame)][:MOST_BOXES]


def stacked(rows: Boxes, frames: Ints) -> tuple[Floats, Flags]:
    """The boxes of frames that have some, as one array in which a frame repeats its last, and which are no repeats."""
    counts = (rows.start[frames + 1] - rows.start[frames]).clip(None, MOST_BOXES)[:, None]
    places = np.arange(counts.max())
    return rows.boxes[rows.start[frames, None] + np.minimum(places, counts - 1)], places < counts


def shared_areas(a: Floats, b: Floats) -> Floats:
    """The area that each box of `a` has in common with each of `b`. Both may be stacks of frames."""
    return _shared_lengths(a[..., ::2], b[..., ::2]) * _shared_lengths(a[..., 1::2], b[..., 1::2])


def ious(a: Floats, b: Floats) -> Floats:
    shared = shared_areas(a, b)
    areas = (a[..., 2] * a[..., 3])[..., None] + (b[..., 2] * b[..., 3])[..., None, :]
    return shared / np.maximum(areas - shared, 1e-300)


def _shared_lengths(a: Floats, b: Floats) -> Floats:
    """Each row is a start and a length. NumPy would be several times slower with both axes in one array."""
    far = np.minimum((a[..., 0] + a[..., 1])[..., None], (b[..., 0] + b[..., 1])[..., None, :])
    return np.maximum(far - np.maximum(a[..., 0, None], b[..., None, :, 0]), 0)
