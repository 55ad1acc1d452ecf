"""A quick first test of which boxes and tracks are near each other, without which a crowd would cost its square."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from vmtune.arrays import Floats, Four, Ints, Record, Records
from vmtune.kernels.geometry import touch
from vmtune.kernels.jit import inline, inner
from vmtune.kernels.neighbours import WORD, placed, touching

STRIPS = 32
FEW = 192
"""Up to so many rectangles, testing them all is quicker than sorting them into strips."""
MOST_NEAR, LEAST_SHARE = 100, 0.25
SEARCH = np.dtype([("narrowed", "f8"), ("searches", "i8"), ("found", "i8")])
"""The searches for predecessors in a frame. Only a few of the nearest are weighed, so in a dense crowd they narrow."""


class Areas(NamedTuple):
    """Scratch for rectangles, which are laid out by `place`, and then sorted by `sort_into_strips`."""

    sides: Floats
    near: Ints
    strips: Floats
    """For each axis, where the strips begin, and how many there are to a pixel."""
    reaching: Ints
    """For each side and strip, a bit for each rectangle whose side lies in that strip, or further out."""
    search: Records

    @staticmethod
    def empty(room: int) -> Areas:
        reaching = np.zeros((4, STRIPS, room // WORD + 1), np.int64)
        return Areas(
            np.zeros((4, room)), np.zeros(room, np.int64), np.zeros((2, 2)), reaching, np.zeros(1, SEARCH)
        )


@inner
def sort_into_strips(areas: Areas, count: int) -> None:
    if count <= FEW:
        return
    for axis in range(2):
        low, high = np.inf, -np.inf
        for index in range(count):
            centre = (areas.sides[axis, index] + areas.sides[axis + 2, index]) / 2
            low, high = min(low, centre), max(high, centre)
        areas.strips[axis, 0], areas.strips[axis, 1] = low, STRIPS / (high - low + 1e-9)
    for side in range(4):
        reaching, first, step = areas.reaching[side], (STRIPS - 1) * (side > 1), 1 - 2 * (side > 1)
        for word in range(count // WORD + 1):
            for strip in range(STRIPS):
                reaching[strip, word] = 0
            for index in range(word * WORD, min(count, (word + 1) * WORD)):
                reaching[_strip(areas, side, areas.sides[side, index]), word] |= 1 << index % WORD
            for strip in range(first + step, first + step * STRIPS, step):
                reaching[strip, word] |= reaching[strip - step, word]


@inline
def _strip(areas: Areas, side: int, position: float) -> int:
    return int(min(max((position - areas.strips[side % 2, 0]) * areas.strips[side % 2, 1], 0), STRIPS - 1))


@inline
def find_near(areas: Areas, count: int, own: Four) -> int:
    """List in `near`, in order, those of the first `count` rectangles that touch `own`. Returns their number."""
    return touching(areas.sides, count, own, areas.near) if count <= FEW else _in_strips(areas, count, own)


@inner
def _in_strips(areas: Areas, count: int, own: Four) -> int:
    left, top = areas.reaching[0, _strip(areas, 0, own[2])], areas.reaching[1, _strip(areas, 1, own[3])]
    right, bottom = areas.reaching[2, _strip(areas, 0, own[0])], areas.reaching[3, _strip(areas, 1, own[1])]
    found = 0
    for word in range((count - 1) // WORD + 1):
        hits = left[word] & top[word] & right[word] & bottom[word]
        while hits:
            index = areas.near[found] = word * WORD + trailing_zeros(hits)
            found += index < count and touch(own, placed(areas.sides, index))
            hits &= hits - 1
    return found


@inline
def share_of_reach(search: Record) -> float:
    """Start a frame's searches. Their reach shrinks while each finds over `MOST_NEAR`, and grows back."""
    change = (MOST_NEAR * (search.searches + 1) / (search.found + MOST_NEAR)) ** 0.25
    share = min(max((1 - search.narrowed) * change, LEAST_SHARE), 1.0)
    search.narrowed, search.searches, search.found = 1 - share, 0, 0
    return share


@inline
def find_predecessors(areas: Areas, count: int, own: Four) -> int:
    found = find_near(areas, count, own)
    areas.search[0].searches += 1
    areas.search[0].found += found
    return found


@inline
def around(a: Four, b: Four, radius: float) -> Four:
    """The rectangle that holds the centres of two shapes, with room to spare."""
    return (
        min(a[0], b[0]) - radius,
        min(a[1], b[1]) - radius,
        max(a[0], b[0]) + radius,
        max(a[1], b[1]) + radius,
    )


@inline
def united(a: Four, b: Four) -> Four:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])
