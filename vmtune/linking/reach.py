"""A quick first test of which boxes and tracks are near each other, without which a crowd would cost its square."""

from typing import NamedTuple

import numpy as np

from vmtune.arrays import Floats, Four, Ints
from vmtune.kernels.jit import inline
from vmtune.kernels.neighbours import touching


class Areas(NamedTuple):
    """Scratch for rectangles, which are laid out by `place`."""

    sides: Floats
    near: Ints

    @staticmethod
    def empty(room: int) -> "Areas":
        return Areas(np.zeros((4, room)), np.zeros(room, np.int64))


@inline
def find_near(areas: Areas, count: int, own: Four) -> int:
    """List in `near` those of the first `count` rectangles that touch `own`. Returns their number."""
    return touching(areas.sides, count, own, areas.near)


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
