"""Overlap of a few boxes in plain NumPy, for work that must not wait for a kernel to compile."""

import numpy as np

from vmtune.arrays import Floats, Ints
from vmtune.scene.boxes import Boxes

FRAMES = 30
MOST_BOXES = 200
"""No more boxes than this are compared in one frame."""


def thinned(frames: Ints, count: int = FRAMES) -> Ints:
    return frames[:: len(frames) // count + 1]


def boxes_in(rows: Boxes, frame: int) -> Floats:
    return rows.boxes[rows.rows_of(frame)][:MOST_BOXES]


def shared_areas(a: Floats, b: Floats) -> Floats:
    """The area that each box of `a` has in common with each of `b`."""
    near = np.maximum(a[:, None, :2], b[:, :2])
    far = np.minimum((a[:, :2] + a[:, 2:])[:, None], b[:, :2] + b[:, 2:])
    sides = np.maximum(far - near, 0)
    return sides[..., 0] * sides[..., 1]


def ious(a: Floats, b: Floats) -> Floats:
    shared = shared_areas(a, b)
    return shared / np.maximum((a[:, 2] * a[:, 3])[:, None] + b[:, 2] * b[:, 3] - shared, 1e-300)
