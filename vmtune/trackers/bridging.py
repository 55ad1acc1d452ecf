"""Following objects through the frames in which a tracker shows nothing of them.

This runs after each of the tracker's steps, on the rows that it has just shown, and never looks ahead.
"""

import numpy as np

from vmtune.arrays import NONE, Floats, Four, Record, Records
from vmtune.kernels.geometry import box_at, moved, rounded, turned
from vmtune.kernels.jit import inline, inner, pasted
from vmtune.trackers.state import State, add_row, live

BRIDGING = ("max_coast", "relink_wait", "relink_reach")
VELOCITY_FRAMES = 8.0  # over which an object's velocity is averaged
COAST_SHARE = 0.2  # of the frames in which an object was shown, so that a false track is not drawn out
WIDENING = 3.0  # what the reach gains over the whole wait, in multiples of itself


@inner
def bridge(state: State, camera: Floats, first: int, max_coast: float, wait: float, reach: float) -> None:
    """The frame's rows begin at `first`. New tracks take the ids of missed objects, and the others coast."""
    tally = state.tally[0]
    for own in objects(state):
        _advance(own, camera)
    _claim_rows(state, first)
    for row in range(first, tally.shown):
        if not state.near[row - first]:
            _adopt(state, row, wait, reach)
    tally.identities, kept = tally.settled, 0
    for own in objects(state):
        if own.row != NONE:
            _follow(own, box_at(state.shown_boxes, own.row), tally)
        elif own.misses <= min(max_coast, COAST_SHARE * own.hits) and _in_view(own, 0.5, tally):
            box = own.x - own.width / 2, own.y - own.height / 2, own.width, own.height
            add_row(state, own.identity, own.kind, NONE, rounded(box))
        if own.misses < max(max_coast, wait):
            state.objects[kept] = own
            kept += 1
    tally.objects = kept


@pasted
def objects(state: State) -> Records:
    return state.objects[: state.tally[0].objects]


@inline
def _advance(own: Record, camera: Floats) -> None:
    if len(camera):
        own.x, own.y = moved(camera, own.x, own.y)
        own.across, own.down = turned(camera, own.across, own.down)
    own.x += own.across
    own.y += own.down
    own.misses += 1


@inline
def _claim_rows(state: State, first: int) -> None:
    """Give each object the row with its id, through a hash table, and mark that row in `state.near`."""
    table, ids = state.order, state.shown_identity
    size = min(2 * (state.tally[0].shown - first) + 1, len(table))
    for cell in range(size):
        table[cell] = NONE
    for row in range(first, state.tally[0].shown):
        cell = ids[row] % size
        while table[cell] != NONE:
            cell = (cell + 1) % size
        table[cell], state.near[row - first] = row, False
    for own in objects(state):
        cell = own.identity % size
        while table[cell] != NONE and ids[table[cell]] != own.identity:
            cell = (cell + 1) % size
        own.row = table[cell]
        if own.row != NONE:
            state.near[own.row - first] = True


@inline
def _adopt(state: State, row: int, wait: float, reach: float) -> None:
    """Find an object for a row that has none: for a new track, the nearest missed one within reach."""
    tally, given = state.tally[0], state.shown_identity[row]
    nearest, is_new = tally.objects, given >= tally.settled
    for slot, own in enumerate(objects(state)):
        if is_new and own.row == NONE and own.misses <= wait and own.kind == state.shown_kind[row]:
            distance = _distance(own, box_at(state.shown_boxes, row), wait)
            if distance < reach and _in_view(own, 0.0, tally):
                nearest, reach = slot, distance
    own = state.objects[nearest]
    if nearest == tally.objects:
        own.identity, own.kind, own.hits = min(given, tally.settled), state.shown_kind[row], 0
        own.across = own.down = 0.0
        tally.objects += 1
        tally.settled += is_new
    own.row, state.shown_identity[row] = row, own.identity
    for track in live(state):
        if track.identity == given:
            track.identity = own.identity
        elif track.identity == own.identity:  # should it be shown again, it is a new track
            track.identity = NONE


@inline
def _distance(own: Record, box: Four, wait: float) -> float:
    """From where the object should be, which counts less the longer it is missed, plus the change of size."""
    left, top, width, height = box
    before, now = max(own.width, own.height), max(width, height)
    apart = np.sqrt((left + width / 2 - own.x) ** 2 + (top + height / 2 - own.y) ** 2)
    return (apart / (1 + WIDENING * own.misses / wait) + abs(now - before)) / abs(now + before) * 2


@inline
def _follow(own: Record, box: Four, tally: Record) -> None:
    left, top, own.width, own.height = box
    x, y = left + own.width / 2, top + own.height / 2
    if own.hits:
        gain = min(max(1 / VELOCITY_FRAMES, 1 / (own.hits * own.misses)), 1 / own.misses)
        own.across += gain * (x - own.x)
        own.down += gain * (y - own.y)
    own.x, own.y, own.misses = x, y, 0
    own.hits += 1
    tally.right, tally.bottom = max(tally.right, left + own.width), max(tally.bottom, top + own.height)


@inline
def _in_view(own: Record, margin: float, tally: Record) -> bool:
    """The image reaches as far as any box so far. `margin` is a share of the object's width."""
    return margin * own.width <= own.x <= tally.right - margin * own.width and 0 <= own.y <= tally.bottom
