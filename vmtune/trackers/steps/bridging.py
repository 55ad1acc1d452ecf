"""Following objects through the frames in which a tracker shows nothing of them.

This runs after each of the tracker's steps, on the rows that it has just shown, and never looks ahead.
"""

import numpy as np

from vmtune.arrays import NONE, Floats, Four, Record, Records
from vmtune.kernels.geometry import box_at, moved, rounded, turned
from vmtune.kernels.jit import inline, inner, pasted
from vmtune.trackers.core.state import State, add_row, live

BRIDGING = ("max_coast", "relink_wait", "relink_reach")
VELOCITY_FRAMES = 8.0  # over which an object's velocity is averaged
COAST_SHARE = 0.2  # of the frames in which an object was shown, so that a false track is not drawn out
WIDENING = 3.0  # what the reach gains over the whole wait, in multiples of itself


@inner
def bridge(state: State, camera: Floats, first: int, max_coast: float, wait: float, reach: float) -> None:
    """The frame's rows begin at `first`. New tracks take the ids of missed objects, and the others coast."""
    tally = state.tally[0]
    for subject in objects(state):
        _advance(subject, camera)
    _claim_rows(state, first)
    for row in range(first, tally.shown):
        if not state.marks[row - first].is_claimed:
            _adopt(state, row, wait, reach)
    tally.identities, kept = tally.settled, 0
    for subject in objects(state):
        if subject.row != NONE:
            _follow(subject, box_at(state.shown_boxes, subject.row), tally)
        elif subject.misses <= min(max_coast, COAST_SHARE * subject.hits) and _in_view(subject, 0.5, tally):
            box = subject.x - subject.width / 2, subject.y - subject.height / 2, subject.width, subject.height
            add_row(state, subject.identity, subject.class_id, NONE, rounded(box))
        if subject.misses < max(max_coast, wait):
            state.objects[kept] = subject
            kept += 1
    tally.objects = kept


@pasted
def objects(state: State) -> Records:
    return state.objects[: state.tally[0].objects]


@inline
def _advance(subject: Record, camera: Floats) -> None:
    if len(camera):
        subject.x, subject.y = moved(camera, subject.x, subject.y)
        subject.across, subject.down = turned(camera, subject.across, subject.down)
    subject.x += subject.across
    subject.y += subject.down
    subject.misses += 1


@inline
def _claim_rows(state: State, first: int) -> None:
    """Give each object the row with its id, through a hash table, and mark that row as claimed."""
    marks, ids = state.marks, state.shown_identity
    size = min(2 * (state.tally[0].shown - first) + 1, len(marks))
    for cell in range(size):
        marks[cell].hashed_row = NONE
    for row in range(first, state.tally[0].shown):
        cell = _cell_of(ids[row], size)
        while marks[cell].hashed_row != NONE:
            cell = _cell_of(cell + 1, size)
        marks[cell].hashed_row, marks[row - first].is_claimed = row, False
    for subject in objects(state):
        cell = _cell_of(subject.identity, size)
        while marks[cell].hashed_row != NONE and ids[marks[cell].hashed_row] != subject.identity:
            cell = _cell_of(cell + 1, size)
        subject.row = marks[cell].hashed_row
        if subject.row != NONE:
            marks[subject.row - first].is_claimed = True


@inline
def _cell_of(number: int, size: int) -> int:
    return int(np.uint32(number) % np.uint32(size))  # several times quicker than with signs and 64 bits


@inline
def _adopt(state: State, row: int, wait: float, reach: float) -> None:
    """Find an object for a row that has none: for a new track, the nearest missed one within reach."""
    tally, given = state.tally[0], state.shown_identity[row]
    nearest, is_new = tally.objects, given >= tally.settled
    for slot, subject in enumerate(objects(state)):
        if (
            is_new
            and subject.row == NONE
            and subject.misses <= wait
            and subject.class_id == state.shown_class[row]
        ):
            distance = _distance(subject, box_at(state.shown_boxes, row), wait)
            if distance < reach and _in_view(subject, 0.0, tally):
                nearest, reach = slot, distance
    subject = state.objects[nearest]
    if nearest == tally.objects:
        subject.identity, subject.class_id, subject.hits = (
            min(given, tally.settled),
            state.shown_class[row],
            0,
        )
        subject.across = subject.down = 0.0
        tally.objects += 1
        tally.settled += is_new
    subject.row, state.shown_identity[row] = row, subject.identity
    for track in live(state):
        if track.identity == given:
            track.identity = subject.identity
        elif track.identity == subject.identity:  # should it be shown again, it is a new track
            track.identity = NONE


@inline
def _distance(subject: Record, box: Four, wait: float) -> float:
    """From where the object should be, which counts less the longer it is missed, plus the change of size."""
    left, top, width, height = box
    before, now = max(subject.width, subject.height), max(width, height)
    apart = np.sqrt((left + width / 2 - subject.x) ** 2 + (top + height / 2 - subject.y) ** 2)
    return (apart / (1 + WIDENING * subject.misses / wait) + abs(now - before)) / abs(now + before) * 2


@inline
def _follow(subject: Record, box: Four, tally: Record) -> None:
    left, top, subject.width, subject.height = box
    x, y = left + subject.width / 2, top + subject.height / 2
    if subject.hits:
        gain = min(max(1 / VELOCITY_FRAMES, 1 / (subject.hits * subject.misses)), 1 / subject.misses)
        subject.across += gain * (x - subject.x)
        subject.down += gain * (y - subject.y)
    subject.x, subject.y, subject.misses = x, y, 0
    subject.hits += 1
    tally.right, tally.bottom = (
        max(tally.right, left + subject.width),
        max(tally.bottom, top + subject.height),
    )


@inline
def _in_view(subject: Record, margin: float, tally: Record) -> bool:
    """The image reaches as far as any box so far. `margin` is a share of the object's width."""
    return (
        margin * subject.width <= subject.x <= tally.right - margin * subject.width
        and 0 <= subject.y <= tally.bottom
    )
