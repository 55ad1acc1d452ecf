"""What a running tracker remembers, as preallocated arrays that its kernel fills."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from vmtune.arrays import Flags, Floats, Four, Ints, Records, Vectors
from vmtune.kernels.assignment import COLUMN, EDGE
from vmtune.kernels.jit import inline, pasted
from vmtune.kernels.neighbours import Sides, empty_sides

TRACK = np.dtype(
    [
        # The Kalman filter: four independent (value, velocity) pairs.
        ("value", "f8", 4),
        ("velocity", "f8", 4),
        ("value_variance", "f8", 4),
        ("covariance", "f8", 4),
        ("velocity_variance", "f8", 4),
        ("class_id", "i8"),  # the class of its detections
        ("born", "i8"),  # the frame of its first detection
        ("last_shown", "i8"),  # the frame in which it was last shown
        ("identity", "i8"),  # given when it is first shown
        ("hits", "i8"),  # detections taken, the first included
        ("streak", "i8"),  # matches in a row since its birth or its last miss
        ("misses", "i8"),  # frames since its last detection
        ("match", "i8"),  # its detection in this frame, counted from the frame's first
        ("latest", "i8"),  # its last detection, counted from the clip's first
        ("confirmed", "?"),
        ("ended", "?"),
    ],
    align=True,
)
OBJECT = np.dtype(
    [
        *((name, "f8") for name in ("x", "y", "width", "height", "across", "down")),  # centre, size, velocity
        ("row", "i8"),  # where the tracker shows it in this frame
        *((name, "i8") for name in ("identity", "class_id", "hits", "misses")),
    ],
    align=True,
)
TALLY = np.dtype(
    [
        *((name, "i8") for name in ("frames", "live", "identities", "offers", "shown")),
        ("objects", "i8"),
        ("settled", "i8"),  # the identities from this one on are of tracks that may yet continue an object
        ("right", "f8"),  # as far as any object has been
        ("bottom", "f8"),
    ],
    align=True,
)
MARK = np.dtype(
    [
        ("offers", "i8"),  # for a detection: how many tracks it is on offer to
        ("is_claimed", "?"),  # for a shown row: whether bridging has found its object
        ("hashed_row", "i8"),  # a cell of bridging's hash table from ids to shown rows
    ],
    align=True,
)


def extended(shared: np.dtype, *fields: tuple[Any, ...]) -> np.dtype:
    """A record type with the fields that only one tracker needs."""
    return np.dtype([*((name, shared[name]) for name in shared.names or ()), *fields], align=True)


class ClipArrays(NamedTuple):
    """The detections that a kernel runs over."""

    start: Ints
    boxes: Floats
    scores: Floats  # NaN where a filter dropped the box, which then reaches no threshold
    classes: Ints  # empty where all are tracked together
    vectors: Vectors
    memo: Vectors
    sketches: Vectors  # may be empty
    camera: Floats  # for each frame, the six values of its camera motion; empty to ignore it


class Memory(NamedTuple):
    """What a kernel keeps besides the boxes and scores of the current frame."""

    detections: int = 1  # a track's latest so many
    embeddings: bool = False
    averages: bool = False  # `State.appearances`
    track: np.dtype = TRACK
    tally: np.dtype = TALLY
    mark: np.dtype = MARK


class Frame(NamedTuple):
    first: int  # the clip's index of this frame's first detection
    boxes: Floats
    scores: Floats
    classes: Ints
    camera: Floats


class State(NamedTuple):
    tally: Records  # one row of counters
    tracks: Records  # the live ones first, oldest first
    objects: Records  # what `bridging` remembers
    appearances: Vectors  # for each track: its running-average embedding, where the tracker keeps one
    order: Ints  # the tracks in the order in which a stage takes them
    marks: Records  # notes that last for one stage
    free: Flags  # for each detection of this frame: whether a track may still take it
    earlier: Ints  # for each detection of the clip: the one before it in its track
    taken_at: Ints  # for each detection of the clip: the frame in which a track took it
    sides: Sides  # this frame's detections, laid out for `touching`
    near: Ints  # scratch for the same
    edges: Records
    columns: Records
    shown_start: Ints
    shown_identity: Ints
    shown_class: Ints
    shown_source: Ints
    shown_boxes: Floats

    @staticmethod
    def empty(
        memory: Memory, *, frames: int, detections: int, widest: int, tracks: int, shown: int, features: int
    ) -> State:
        """Make room for a clip with at most `widest` detections in a frame."""
        return State(
            tally=np.zeros(1, memory.tally),
            tracks=np.empty(tracks, memory.track),
            objects=np.empty(tracks, OBJECT),
            appearances=np.empty((tracks, features), np.float32),
            order=np.empty(tracks, np.int64),
            marks=np.zeros(max(tracks, widest), memory.mark),
            free=np.empty(widest, np.bool_),
            earlier=np.empty(detections, np.int64),
            taken_at=np.empty(detections, np.int64),
            sides=empty_sides(max(tracks, widest)),
            near=np.empty(max(tracks, widest), np.int64),
            edges=np.empty(tracks * widest, EDGE),
            columns=np.empty(max(tracks, widest), COLUMN),
            shown_start=np.zeros(frames + 1, np.int64),
            shown_identity=np.empty(shown, np.int64),
            shown_class=np.empty(shown, np.int64),
            shown_source=np.empty(shown, np.int64),
            shown_boxes=np.empty((shown, 4)),
        )

    def grown(self, *, detections: int, widest: int) -> State:
        """The same state, with room for at least one more frame of `widest` detections."""
        needed = int(self.tally[0]["live"] + self.tally[0]["objects"]) + widest + 1
        larger = State.empty(
            Memory(track=self.tracks.dtype, tally=self.tally.dtype, mark=self.marks.dtype),
            frames=len(self.shown_start) - 1,
            detections=detections,
            widest=widest,
            tracks=2 * needed,
            shown=max(len(self.shown_boxes), 2 * (int(self.tally[0]["shown"]) + needed)),
            features=self.appearances.shape[1],
        )
        pairs: Records = zip(larger, self)
        for new, old in pairs:
            if old is not self.edges and old is not self.sides:
                new[: len(old)] = old[: len(new)]
        return larger


Kernel = Callable[[State, ClipArrays, Records, int], int]


@pasted
def live(state: State) -> Records:
    return state.tracks[: state.tally[0].live]


@inline
def add_row(state: State, identity: int, class_id: int, source: int, box: Four) -> None:
    row = state.tally[0].shown
    state.shown_identity[row], state.shown_class[row], state.shown_source[row] = identity, class_id, source
    for k in range(4):
        state.shown_boxes[row, k] = box[k]
    state.tally[0].shown += 1
