"""Small sums that the engine's parts share."""

import numpy as np

from vmtune.arrays import NONE, Floats, Four, Record, Records
from vmtune.kernels.geometry import intersection
from vmtune.kernels.jit import inline
from vmtune.linking.state import OFFERS

MEMORY = 3000.0
"""Running means forget at the pace of this many samples, and so follow slow change such as dusk."""


@inline
def averaged(mean: float, sample: float, count: float) -> float:
    return mean + (sample - mean) / min(count, MEMORY)


@inline
def sigmoid(odds: float) -> float:
    return 1 / (1 + np.exp(-odds))


@inline
def log(value: float) -> float:
    """Features need only single precision, in which this is quicker."""
    return np.log(np.float32(value))


@inline
def shape_at(shape: Floats) -> Four:
    return shape[0], shape[1], shape[2], shape[3]


@inline
def corners_of(shape: Four) -> Four:
    half_width, half_height = np.exp(np.float32(shape[2])) / 2, np.exp(np.float32(shape[3])) / 2
    return shape[0] - half_width, shape[1] - half_height, shape[0] + half_width, shape[1] + half_height


@inline
def overlap_of(a: Four, b: Four) -> float:
    """The IoU of two sets of corners."""
    shared = intersection(a, b)
    return shared / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared + 1e-30)


@inline
def length(x: float, y: float) -> float:
    return np.sqrt(x * x + y * y)


@inline
def distance(a: Four, b: Four) -> float:
    return length(a[0] - b[0], a[1] - b[1])


@inline
def resize(a: Four, b: Four) -> float:
    return abs(a[2] - b[2]) + abs(a[3] - b[3])


@inline
def keep_cheapest(pairs: Records, first: int, stop: int, most: int, earlier: int, cost: float) -> int:
    """Put a candidate among `pairs[first:stop]`, which stay sorted by cost. Returns their new end."""
    if stop - first == most:
        if cost >= pairs[stop - 1].cost:
            return stop
        stop -= 1
    place = stop
    while place > first and pairs[place - 1].cost > cost:
        pairs[place].cost, pairs[place].earlier = pairs[place - 1].cost, pairs[place - 1].earlier
        place -= 1
    pairs[place].cost, pairs[place].earlier = cost, earlier
    return stop + 1


@inline
def keep_offer(offers: Record, odds: float, row: int) -> int:
    """Put an earlier row in the place of the weakest offer, if it is better. Returns that place, or NONE."""
    weakest = 0
    for offer in range(OFFERS):
        if offers.offer_odds[offer] < offers.offer_odds[weakest]:
            weakest = offer
    if odds <= offers.offer_odds[weakest]:
        return NONE
    offers.offer_odds[weakest], offers.offer_row[weakest] = odds, row
    return weakest
