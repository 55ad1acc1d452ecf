"""Which of a frame's boxes touch a given one. In a crowd this is most of the work of tracking and of scoring.

The boxes' sides are laid out in four rows, so that vector instructions test many boxes at once.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from vmtune.arrays import NONE, Floats, Four, Ints
from vmtune.kernels.geometry import area, box_at, core, corners, intersection, iou, touch
from vmtune.kernels.jit import inline, inner, kernel

WORD = 64  # bits


@inline
def place(sides: Floats, column: int, box: Four) -> None:
    """`box` is corners."""
    sides[0, column], sides[1, column], sides[2, column], sides[3, column] = box


@inline
def placed(sides: Floats, column: int) -> Four:
    return sides[0, column], sides[1, column], sides[2, column], sides[3, column]


@inner
def lay_out(sides: Floats, boxes: Floats) -> None:
    for row in range(len(boxes)):
        place(sides, row, corners(box_at(boxes, row)))


@inline
def touching(sides: Floats, count: int, own: Four, near: Ints) -> int:
    """List in `near`, in order, those of the first `count` boxes that touch `own`. Returns their number."""
    found = 0
    for first in range(0, count, WORD):
        left, top, right, bottom, hits = (
            sides[0, first:],
            sides[1, first:],
            sides[2, first:],
            sides[3, first:],
            0,
        )
        for bit in range(min(WORD, count - first)):
            hits |= touch(own, (left[bit], top[bit], right[bit], bottom[bit])) << bit
        while hits:
            near[found] = first + trailing_zeros(hits)
            found += 1
            hits &= hits - 1
    return found


def closest(a_start: Ints, a_boxes: Floats, b_start: Ints, b_boxes: Floats, least_iou: float) -> Ints:
    """For each row a, the row b of its frame that overlaps it most, or -1 if none reaches `least_iou`."""
    widest, rows = int(np.diff(b_start).max(initial=0)), np.full(len(a_boxes), NONE)
    _find_closest(
        a_start, a_boxes, b_start, b_boxes, np.empty((4, widest)), np.empty(widest, np.int64), least_iou, rows
    )
    return rows


@kernel
def _find_closest(
    a_start: Ints,
    a_boxes: Floats,
    b_start: Ints,
    b_boxes: Floats,
    sides: Floats,
    near: Ints,
    least: float,
    rows: Ints,
) -> None:
    for frame in range(len(a_start) - 1):
        first, stop = b_start[frame], b_start[frame + 1]
        lay_out(sides, b_boxes[first:stop])
        for a in range(a_start[frame], a_start[frame + 1]):
            own, best = corners(box_at(a_boxes, a)), least
            for k in range(touching(sides, stop - first, core(own, least), near)):
                overlap = iou(own, placed(sides, near[k]))
                if overlap >= best:
                    rows[a], best = first + near[k], overlap


class Contacts(NamedTuple):
    """Each pair of boxes that touch in some frame, by row."""

    a: Ints
    b: Ints
    iou: Floats
    a_covered: Floats  # the share of a that is inside b
    b_covered: Floats

    @staticmethod
    def between(a_start: Ints, a_boxes: Floats, b_start: Ints, b_boxes: Floats) -> Contacts:
        widest = int(np.diff(b_start).max(initial=0))
        given = a_start, a_boxes, b_start, b_boxes, np.empty((4, widest)), np.empty(widest, np.int64)
        count = _list_contacts(*given, np.empty((2, 0), np.int64), np.empty((3, 0)))
        rows, shares = np.empty((2, count), np.int64), np.empty((3, count))
        _list_contacts(*given, rows, shares)
        return Contacts(*rows, *shares)


@kernel
def _list_contacts(
    a_start: Ints,
    a_boxes: Floats,
    b_start: Ints,
    b_boxes: Floats,
    sides: Floats,
    near: Ints,
    rows: Ints,
    shares: Floats,
) -> int:
    """Returns their number, and fills the last two arrays as far as they reach."""
    count = 0
    for frame in range(len(a_start) - 1):
        first, stop = b_start[frame], b_start[frame + 1]
        lay_out(sides, b_boxes[first:stop])
        for a in range(a_start[frame], a_start[frame + 1]):
            own = corners(box_at(a_boxes, a))
            for k in range(touching(sides, stop - first, own, near)):
                if count < rows.shape[1]:
                    other = placed(sides, near[k])
                    shared = intersection(own, other)
                    rows[0, count], rows[1, count], shares[0, count] = a, first + near[k], iou(own, other)
                    shares[1, count], shares[2, count] = shared / area(own), shared / area(other)
                count += 1
    return count
