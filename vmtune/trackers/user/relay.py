"""Bridging for tracks that no kernel made: a kernel that only shows the boxes which it is given."""

from collections.abc import Hashable, Sequence

import numpy as np

from vmtune.arrays import NONE, Floats, Ints, Record, Records
from vmtune.kernels.geometry import box_at
from vmtune.kernels.jit import inner, kernel
from vmtune.scene import Tracks
from vmtune.trackers.bridging import BRIDGING
from vmtune.trackers.compiled import as_record
from vmtune.trackers.lifecycle import each_frame, new_track, show
from vmtune.trackers.live import LiveTracker, Shown
from vmtune.trackers.state import Clip, Frame, Memory, State
from vmtune.trackers.steps import Steps

LEAST_SIDE = 1e-3  # a user's filter may shrink a box past nothing


@inner
def step(state: State, clip: Clip, frame: Frame, p: Record) -> None:
    """Each box has its track's identity as its score, or NONE for a new track."""
    for row, identity in enumerate(frame.scores):
        track = new_track(state, frame, row)
        track.identity, track.ended = int(identity), True
        show(state, track, box_at(frame.boxes, row))


@kernel
def run_relay(state: State, clip: Clip, settings: Records, first_frame: int) -> int:
    return each_frame(step, state, clip, settings[0], first_frame)


class Relay:
    """Numbers the tracks of a user's tracker frame by frame, and bridges them."""

    def __init__(self, steps: Steps) -> None:
        settings = as_record({name: getattr(steps, name) for name in BRIDGING})
        self._live = LiveTracker(run_relay, settings, Memory(), lambda clip: clip, follows_camera=False)
        self._ids: dict[Hashable, int] = {}
        self._holders: dict[int, Hashable] = {}

    def update(self, names: Sequence[Hashable], boxes: Floats, classes: Ints | None) -> Shown:
        """The given boxes come first, in their order."""
        boxes = np.maximum(boxes, [-np.inf, -np.inf, LEAST_SIDE, LEAST_SIDE])
        shown = self._live.update(boxes, [self._ids.get(name, NONE) for name in names], classes=classes)
        for name, number in zip(names, shown.ids.tolist()):
            if name not in self._ids:
                if number in self._holders:
                    del self._ids[self._holders[number]]
                self._ids[name], self._holders[number] = number - 1, name
        return shown


def bridged(tracks: Tracks, steps: Steps) -> Tracks:
    relay, frames = Relay(steps), []
    for rows in map(tracks.rows_of, range(tracks.length)):
        classes = None if tracks.classes is None else tracks.classes[rows]
        frames.append(relay.update(tracks.identity[rows].tolist(), tracks.boxes[rows], classes))
    ids, boxes, given = map(np.concatenate, zip(*frames))
    classes = None
    if tracks.classes is not None:
        classes = np.zeros(ids.max(initial=0) + 1, np.int64)
        classes[ids[given != NONE]] = tracks.classes
    return Tracks(
        start=np.cumsum([0, *(len(shown.ids) for shown in frames)]),
        boxes=boxes,
        classes=None if classes is None else classes[ids],
        identity=ids - 1,
        ids=np.arange(ids.max(initial=0)) + 1,
    )
