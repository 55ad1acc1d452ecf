"""Which of a frame's boxes touch a given one. In a crowd this is most of the work of tracking and of scoring.

Each box is also kept in whole pixels of 16 bits, so that a few vector instructions rule out most of 64 boxes.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic
from numpy.typing import NDArray

from vmtune.arrays import NONE, Floats, Four, Ints
from vmtune.kernels.geometry import area, box_at, core, corners, intersection, iou, touch
from vmtune.kernels.jit import inline, inner, kernel, routine

WORD = 64  # bits
FARTHEST = 2.0**15 - 1


class Sides(NamedTuple):
    """Scratch for boxes, which are put there by `place` or `lay_out`."""

    exact: Floats  # each box's corners
    coarse: NDArray[np.int16]  # for each word of boxes: their left sides, their tops, and so on


@inner
def widest_frame(start: Ints) -> int:
    """The most rows that one frame has."""
    widest = 0
    for frame in range(len(start) - 1):
        widest = max(widest, start[frame + 1] - start[frame])
    return widest


@routine
def empty_sides(room: int) -> Sides:
    return Sides(np.zeros((room, 4)), np.zeros((room // WORD + 1, 4, WORD), np.int16))


@inline
def place(sides: Sides, index: int, box: Four) -> None:
    """`box` is corners."""
    word, bit = np.uint64(index) // np.uint64(WORD), np.uint64(index) % np.uint64(WORD)
    for side in range(4):
        sides.exact[index, side], sides.coarse[word, side, bit] = box[side], _coarse(box[side])


@inline
def placed(sides: Sides, index: int) -> Four:
    return box_at(sides.exact, index)


@inner
def lay_out(sides: Sides, boxes: Floats) -> None:
    for row in range(len(boxes)):
        place(sides, row, corners(box_at(boxes, row)))


@inline
def touching(sides: Sides, count: int, own: Four, near: Ints) -> int:
    """List in `near`, in order, those of the first `count` boxes that touch `own`. Returns their number."""
    return _listed(sides, count, own, near, True)


@inline
def about_touching(sides: Sides, count: int, own: Four, near: Ints) -> int:
    """The same, and some that are a pixel away. It is quicker for a caller that measures each overlap anyway."""
    return _listed(sides, count, own, near, False)


@inline
def _listed(sides: Sides, count: int, own: Four, near: Ints, is_exact: bool) -> int:
    found, coarse = 0, (_coarse(own[0]), _coarse(own[1]), _coarse(own[2]), _coarse(own[3]))
    for first in range(0, count, WORD):
        hits = _may_touch(sides.coarse, first, coarse, min(count - first, WORD))
        while hits:
            near[found] = first + trailing_zeros(hits)
            found += not is_exact or touch(own, placed(sides, near[found]))
            hits &= hits - 1
    return found


@inline
def _coarse(position: float) -> np.int16:
    """It never falls as the position rises, so no pair that touches is lost. NaN counts as far left."""
    return np.int16(min(position, FARTHEST) if position > -FARTHEST else -FARTHEST)


@intrinsic
def _may_touch(typing: Any, coarse: Any, first: Any, own: Any, count: Any) -> Any:
    """A bit for each of up to a word of boxes. numba has no way to turn comparisons into bits all at once."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sides, word = ir.VectorType(ir.IntType(16), WORD), ir.IntType(WORD)
        data = context.make_array(coarse)(context, builder, arguments[0]).data
        start = builder.bitcast(builder.gep(data, [builder.mul(arguments[1], word(4))]), sides.as_pointer())
        hits = ir.VectorType(ir.IntType(1), WORD)([1] * WORD)
        for side in range(4):
            theirs = builder.load(builder.gep(start, [word(side)]), align=2, typ=sides)
            opposite = builder.insert_element(
                sides(None), builder.extract_value(arguments[2], (side + 2) % 4), word(0)
            )
            spread = builder.shuffle_vector(opposite, opposite, ir.VectorType(ir.IntType(32), WORD)(None))
            hits = builder.and_(hits, builder.icmp_signed("<=" if side < 2 else ">=", theirs, spread))
        in_use = builder.lshr(word(-1), builder.sub(word(WORD), arguments[3]))
        return builder.and_(builder.bitcast(hits, word), in_use)

    return types.int64(coarse, types.int64, own, types.int64), generate


def closest(a_start: Ints, a_boxes: Floats, b_start: Ints, b_boxes: Floats, least_iou: float) -> Ints:
    """For each row a, the row b of its frame that overlaps it most, or -1 if none reaches `least_iou`."""
    widest, rows = int(np.diff(b_start).max(initial=0)), np.full(len(a_boxes), NONE)
    _find_closest(
        a_start, a_boxes, b_start, b_boxes, empty_sides(widest), np.empty(widest, np.int64), least_iou, rows
    )
    return rows


@kernel
def _find_closest(
    a_start: Ints,
    a_boxes: Floats,
    b_start: Ints,
    b_boxes: Floats,
    sides: Sides,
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
        given = a_start, a_boxes, b_start, b_boxes, empty_sides(widest), np.empty(widest, np.int64)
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
    sides: Sides,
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
