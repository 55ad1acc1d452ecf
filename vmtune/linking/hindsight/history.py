"""The last seconds of boxes and links, in rings. A box's row is its number among the stream's detections."""

from typing import NamedTuple

import numpy as np

from vmtune.arrays import NONE, Floats, Ints, Record, Records, Vectors
from vmtune.kernels.assignment import COLUMN, EDGE
from vmtune.kernels.jit import inline, pasted
from vmtune.linking.features import DRAW, JOIN, SCALES
from vmtune.linking.reach import Areas
from vmtune.linking.state import LINK_CANDIDATES, OFFERS, PAIR, SHAPE, SHOWN, Table, record_of
from vmtune.linking.tracklets import OPEN_SECONDS

LONGEST_DELAY = 6.0
"""Seconds. Nothing that comes later changes a frame's tracks."""
LONGEST_GAP = 5.0
"""Longer gaps are bridged only by the online links."""
WEIGHING_SECONDS = (0.25, 1.0)
"""The least of a tracklet's future with which its link is worth weighing again, and the most that is awaited."""
FIT_SECONDS = (0.09, 0.35, 1.15)
"""How far lines along a track reach, on each of the scales."""
RUN_SECONDS = 2.5
MOST_FORESEEN = 2**16
"""Rows. Larger rings grow only as they fill, since a clip may end before that."""

LAGS = record_of(
    "fps link_odds",
    "delay online weighing closing settling reach parting kept now frames oldest ids listed tails ends joins draws",
)
"""The ages, in frames, at which things happen to a box, and then the counters. `frames` have been seen."""

FRAME = record_of(
    "fps stride flicker strength recovered newcomers course own_distance other_distance right bottom",
    "horizon first_row stop_row",
    camera=(2,),
    errors=(2, 4),
)
"""The clock and the calibration as they were then, under the same names."""

BOX = record_of(
    "unit size strength rank lasting overlap covered margin step_chance odds realness lean trust look_weight "
    "standing worth identity_boxes deficit",
    "frame slot kind id is_head is_tail is_weighed online joined",
    shape=SHAPE,
    placed=SHAPE,
    velocity=(2,),
)
"""A head starts a tracklet and a tail ends one. A head's predecessor is `online` by the online links, and was
`joined` at the last choice in hindsight."""

LINK = np.dtype(
    [
        ("previous", "i8"),
        ("next", "i8"),
        ("offer_row", "i8", OFFERS),
        ("offer_odds", "f4", OFFERS),
        ("odds", "f4"),
    ],
    align=True,
)

RUN = record_of(
    "boxes frames strength realness overlap near near_strength near_realness near_overlap look_weight",
    "row far origin slid",
    weight=(SCALES,),
    time=(SCALES,),
    time_squared=(SCALES,),
    total=(SCALES, 4),
    moment=(SCALES, 4),
    value=(SCALES, 4),
    rate=(SCALES, 4),
)
"""Sums over a track's boxes from `row` to `far`, on one side of the frame `origin`, and the lines that fit them."""


class History(NamedTuple):
    lags: Records
    frames: Records
    boxes: Records
    links: Records
    looks: Vectors
    tails: Ints
    """The rows that a head may still continue."""
    ends: Ints
    """Each track's latest row before the frame that is drawn."""
    fading: Floats
    """A box's weight on each scale, by its distance in frames."""
    runs: Records
    last_runs: Records
    """For each tracklet and side, the run with which it was last drawn."""
    run_looks: Vectors
    tail_runs: Records
    tail_looks: Vectors
    """For each tracklet that has ended, what `runs` and `run_looks` were when a head last weighed it."""
    joins: Table
    draws: Table
    edges: Records
    columns: Records
    areas: Areas

    @staticmethod
    def empty(lags: Records, rows: int, room: int, dimensions: int, linked_rows: int = 0) -> History:
        """`linked_rows` makes the ring of links so long that it keeps a whole clip's."""
        size, fps = _ring_size(rows), lags[0]["fps"]
        reach = np.multiply(FIT_SECONDS, fps) + 0.55 * np.arange(1, SCALES + 1)
        return History(
            lags,
            np.zeros(_ring_size(lags[0]["kept"] + 2), FRAME),
            np.zeros(size, BOX),
            np.zeros(_ring_size(max(rows, linked_rows)), LINK),
            np.zeros((size, dimensions), np.float32),
            np.zeros(size, np.int64),
            np.zeros(size, np.int64),
            np.exp(-np.arange(int(RUN_SECONDS * fps) + 4)[:, None] / reach),
            np.zeros(2, RUN),
            np.zeros((room, 2), RUN),
            np.zeros((2, 2, dimensions), np.float32),
            np.zeros(room, RUN),
            np.zeros((room, 2, dimensions), np.float32),
            Table.empty(room * LINK_CANDIDATES, PAIR, JOIN),
            Table.empty(size, SHOWN, DRAW),
            np.zeros(size * OFFERS, EDGE),
            np.zeros(size, COLUMN),
            Areas.empty(size),
        )

    def grown(self, stop_row: int, more: int, room: int, dimensions: int) -> History:
        """Return the same memory with room for more boxes."""
        lags, rows = self.lags[0], np.arange(self.lags[0]["oldest"], stop_row)
        size = len(self.boxes)
        if len(rows) + more >= size:  # each step copies the rings, so it goes straight to their likely size
            likely = stop_row * lags["kept"] // max(lags["frames"], 1)
            size = max(len(rows) + more + 1, min(likely, MOST_FORESEEN))
        roomy = History.empty(self.lags, size, room, dimensions, len(self.links))
        history = roomy._replace(frames=self.frames)
        for name in ("boxes", "links", "looks"):
            new, old = getattr(roomy, name), getattr(self, name)
            if new.shape == old.shape:
                history = history._replace(**{name: old})
            elif new.shape[1:] == old.shape[1:]:
                new[rows % len(new)] = old[rows % len(old)]
        history.tails[: len(self.tails)], history.ends[: len(self.ends)] = self.tails, self.ends
        history.areas.search[:] = self.areas.search
        return history


def _ring_size(entries: int) -> int:
    return 1 << max(int(entries) - 1, 0).bit_length()


def delay_in_frames(seconds: float, fps: float) -> int:
    return int(min(seconds, LONGEST_DELAY) * fps + 1e-6)


def lags_for(delay: int, fps: float, max_lost: float) -> Records:
    lags: Records = np.zeros(1, LAGS)
    (least, most), online = WEIGHING_SECONDS, int(OPEN_SECONDS * fps) + 3
    weighing = min(delay, max(round(most * fps), 1)) if delay >= least * fps else 0
    closing = min(delay, online) if weighing else online
    settling, reach = max(delay, online) + 1, int(min(max_lost, LONGEST_GAP) * fps) + 1
    parting = max(reach + online, settling) + 1
    lags["fps"], lags["delay"], lags["weighing"], lags["closing"] = fps, delay, weighing, closing
    lags["online"], lags["settling"], lags["reach"], lags["parting"] = online, settling, reach, parting
    lags["kept"] = bool(delay) * (parting + settling + int(RUN_SECONDS * fps) + 4)
    return lags


@pasted
def box_of(history: History, row: int) -> Record:
    return history.boxes[row & (len(history.boxes) - 1)]


@pasted
def link_of(history: History, row: int) -> Record:
    return history.links[row & (len(history.links) - 1)]


@pasted
def frame_of(history: History, frame: int) -> Record:
    return history.frames[frame & (len(history.frames) - 1)]


@pasted
def latest_frame(history: History) -> Record:
    """Its calibration is the best that there is."""
    return history.frames[(history.lags[0].frames - 1) & (len(history.frames) - 1)]


@inline
def seconds_in_view(history: History, frame: int) -> float:
    return (history.lags[0].frames - 1 - frame) / history.lags[0].fps


@inline
def first_row_of(history: History, frame: int) -> int:
    """Frames before the first and after the last have no rows."""
    seen = history.lags[0].frames
    return 0 if frame <= 0 else frame_of(history, min(frame, seen) - 1).stop_row


@inline
def previous_of(history: History, row: int) -> int:
    previous = link_of(history, row).previous
    return previous if previous >= history.lags[0].oldest else NONE


@inline
def is_further_back(history: History, tail: int, head: int, frames: int) -> bool:
    """Whether there is a tail, and it has left the ring or lies over so many frames before the head."""
    if tail < history.lags[0].oldest:
        return tail != NONE
    return box_of(history, head).frame - box_of(history, tail).frame > frames


@inline
def join(history: History, tail: int, head: int) -> None:
    """Make `tail`, which may be NONE, the head's predecessor, and undo the links that are in the way."""
    if previous_of(history, head) != NONE:
        link_of(history, previous_of(history, head)).next = NONE
    link_of(history, head).previous = tail
    if tail != NONE:
        if link_of(history, tail).next != NONE:
            link_of(history, link_of(history, tail).next).previous = NONE
        link_of(history, tail).next = head


@inline
def is_free(history: History, tail: int) -> bool:
    """Whether the tail has no successor, or one that may still change."""
    head = link_of(history, tail).next
    return head == NONE or history.lags[0].now - box_of(history, head).frame <= history.lags[0].closing
