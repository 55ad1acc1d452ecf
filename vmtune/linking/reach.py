"""A quick first test of which boxes and tracks are near each other, without which a crowd would cost its square."""

from typing import NamedTuple

import numpy as np

from vmtune.arrays import Four, Ints, Record, Records
from vmtune.kernels.jit import inline
from vmtune.kernels.neighbours import Sides, empty_sides, touching
from vmtune.linking.effort import Effort

SEARCH = np.dtype([("narrowed", "f8"), ("searches", "i8"), ("found", "i8")])
"""The searches for predecessors in a frame. Only a few of the nearest are weighed, so in a dense crowd they narrow."""


class Areas(NamedTuple):
    """Scratch for rectangles, which are laid out by `place`."""

    sides: Sides
    near: Ints
    search: Records

    @staticmethod
    def empty(room: int) -> Areas:
        return Areas(empty_sides(room), np.zeros(room, np.int64), np.zeros(1, SEARCH))


@inline
def find_near(areas: Areas, count: int, own: Four) -> int:
    """List in `near`, in order, those of the first `count` rectangles that touch `own`. Returns their number."""
    return touching(areas.sides, count, own, areas.near)


@inline
def share_of_reach(search: Record, effort: Effort) -> float:
    """Start a frame's searches. Their reach shrinks while each finds too many, and grows back."""
    change = (effort.most_near * (search.searches + 1) / (search.found + effort.most_near)) ** 0.25
    share = min(max((1 - search.narrowed) * change, effort.least_share), 1.0)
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
