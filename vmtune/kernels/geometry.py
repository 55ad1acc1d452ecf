"""Boxes and points. Overlap follows TrackEval's order of operations: the last bit decides cases on a threshold."""

import numpy as np

from vmtune.arrays import Floats, Four
from vmtune.kernels.jit import inline

EPS = 2.0**-52


@inline
def box_at(boxes: Floats, row: int) -> Four:
    return boxes[row, 0], boxes[row, 1], boxes[row, 2], boxes[row, 3]


@inline
def corners(box: Four) -> Four:
    left, top, width, height = box
    return left, top, left + width, top + height


@inline
def area(a: Four) -> float:
    return (a[2] - a[0]) * (a[3] - a[1])


@inline
def touch(a: Four, b: Four) -> bool:
    """Whether two boxes, as corners, share any area. `&` spares three branches that cannot be predicted."""
    return (a[0] < b[2]) & (b[0] < a[2]) & (a[1] < b[3]) & (b[1] < a[3])


@inline
def intersection(a: Four, b: Four) -> float:
    return max(0.0, min(a[2], b[2]) - max(a[0], b[0])) * max(0.0, min(a[3], b[3]) - max(a[1], b[1]))


@inline
def iou(a: Four, b: Four) -> float:
    """Intersection over union of two boxes given as corners."""
    if not (area(a) > EPS and area(b) > EPS):
        return 0.0
    shared = intersection(a, b)
    return shared / (area(a) + area(b) - shared)


@inline
def rounded(box: Four) -> Four:
    """A filter's box to a thousandth of a pixel, which keeps track files short."""
    left, top, width, height = box
    return (
        np.rint(left * 1e3) / 1e3,
        np.rint(top * 1e3) / 1e3,
        np.rint(width * 1e3) / 1e3,
        np.rint(height * 1e3) / 1e3,
    )


@inline
def turned(motion: Floats, x: float, y: float) -> tuple[float, float]:
    """A direction under the six values of a 2x3 similarity."""
    return motion[0] * x + motion[1] * y, motion[3] * x + motion[4] * y


@inline
def moved(motion: Floats, x: float, y: float) -> tuple[float, float]:
    """A point under the same."""
    x, y = turned(motion, x, y)
    return x + motion[2], y + motion[5]


@inline
def core(box: Four, least_iou: float) -> Four:
    """The middle of a box, which any box that overlaps it so much must touch. Both are corners."""
    share = 0.99 * min(max(least_iou, 0.0), 0.5)
    across, down = share * (box[2] - box[0]), share * (box[3] - box[1])
    return box[0] + across, box[1] + down, box[2] - across, box[3] - down
