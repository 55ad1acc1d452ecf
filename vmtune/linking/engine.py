"""One frame of linking, and the object that runs it over a clip or a stream."""

from typing import NamedTuple

import numpy as np

from vmtune.arrays import NONE, Floats, Ints, Vectors
from vmtune.kernels.geometry import rounded
from vmtune.kernels.jit import inner, kernel
from vmtune.linking import camera, following, motion, tracklets
from vmtune.linking.appearance import take_in_looks
from vmtune.linking.calibration import Calibration
from vmtune.linking.conventions import Conventions, as_labelled
from vmtune.linking.features import SHOW
from vmtune.linking.measures import shape_at
from vmtune.linking.network import Networks
from vmtune.linking.relinking import relink
from vmtune.linking.showing import show
from vmtune.linking.sightings import describe_boxes
from vmtune.linking.state import State
from vmtune.scene import Scene

HORIZON_SECONDS = 0.7
"""How far ahead the motion models are tested, besides one frame."""
FIRST_ROOM = 64
NO_CLASSES, NO_VECTORS, NO_MOTION = np.empty(0, np.int64), np.empty((0, 0), np.float32), np.empty(0)


class Frames(NamedTuple):
    """Some frames' detections. Arrays of what is not known are empty."""

    start: Ints
    boxes: Floats
    scores: Floats
    classes: Ints
    vectors: Vectors
    camera_motion: Floats

    @staticmethod
    def of(scene: Scene) -> "Frames":
        found = scene.detections
        return Frames(
            found.start,
            found.boxes,
            found.scores,
            NO_CLASSES if found.classes is None else found.classes,
            NO_VECTORS if found.embeddings is None else found.embeddings,
            NO_MOTION
            if scene.camera_motion is None
            else np.ascontiguousarray(scene.camera_motion, np.float64).ravel(),
        )


class Linked(NamedTuple):
    """The rows to report for those frames."""

    start: Ints
    boxes: Floats
    ids: Ints
    source: Ints
    classes: Ints
    odds: Floats
    """The log odds by which each row is shown."""
    features: Vectors
    """What those were judged by, where that was asked for."""

    def with_rows(self, rows: Ints | slice) -> "Linked":
        columns: tuple[np.ndarray, ...] = self[1:]
        return Linked(self.start, *[column[rows] for column in columns])


class Policy(NamedTuple):
    """What cannot be measured: how the user weighs one kind of mistake against another."""

    min_confidence: float = 0.5
    min_coast_confidence: float = 0.65
    min_link_confidence: float = 0.55
    max_lost: float = 5.0


class Linker:
    """It takes a clip at once or a frame at a time, and gives the same rows either way."""

    def __init__(
        self,
        networks: Networks,
        fps: float,
        policy: Policy,
        calibration: Calibration | None = None,
        conventions: Conventions | None = None,
    ) -> None:
        self.networks, self.state = networks, State.empty(FIRST_ROOM, 0)
        clock = self.state.clock
        clock["fps"], clock["horizon"] = fps, max(2, round(HORIZON_SECONDS * fps))
        clock["show_odds"], clock["coast_odds"], clock["link_odds"] = log_odds_of(policy[:3])
        clock["patience"] = policy.max_lost
        (calibration or Calibration()).start(self.state.calibration)
        if conventions:
            conventions.start(self.state.conventions)

    def link(self, frames: Frames, *, with_features: bool = False) -> Linked:
        length, frame, width = len(frames.start) - 1, 0, len(SHOW) * with_features
        if frames.vectors.shape[1] > self.state.looks.shape[2]:
            self.state = self.state.grown(len(self.state.order), frames.vectors.shape[1])
        linked = _empty(length, frames.start[-1] - frames.start[0] + len(self.state.order), width)
        while (frame := _link_frames(self.state, self.networks, frames, linked, frame)) < length:
            needed = self.state.clock[0]["live"] + frames.start[frame + 1] - frames.start[frame]
            if needed > len(self.state.order):
                self.state = self.state.grown(2 * needed, self.state.looks.shape[2])
            if linked.start[frame] + needed > len(linked.ids):
                linked = linked.with_rows(np.arange(2 * (linked.start[frame] + needed)) % len(linked.ids))
        return linked.with_rows(slice(linked.start[-1]))


def log_odds_of(chances: tuple[float, ...]) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(chances) - np.log1p(np.negative(chances))


def _empty(length: int, rows: int, width: int) -> Linked:
    return Linked(
        np.zeros(length + 1, np.int64),
        np.empty((rows, 4)),
        np.empty(rows, np.int64),
        np.empty(rows, np.int64),
        np.empty(rows, np.int64),
        np.empty(rows),
        np.empty((rows, width), np.float32),
    )


@kernel
def _link_frames(state: State, networks: Networks, frames: Frames, linked: Linked, first: int) -> int:
    """Returns the first frame for which there is no room."""
    for frame in range(first, len(frames.start) - 1):
        needed = state.clock[0].live + frames.start[frame + 1] - frames.start[frame]
        if needed > len(state.order) or linked.start[frame] + needed > len(linked.ids):
            return frame
        _advance(state, networks, frames, frame)
        _report(state, linked, frame, frames.start[frame])
    return len(frames.start) - 1


@inner
def _advance(state: State, networks: Networks, frames: Frames, frame: int) -> None:
    clock, known = state.clock[0], state.calibration[0]
    first, stop = frames.start[frame], frames.start[frame + 1]
    clock.steps = clock.links = clock.shows = 0
    tracklets.settle_and_forget(state)
    camera.carry_on(clock, known, frames.camera_motion[6 * frame : 6 * frame + 6])
    count = clock.sightings = describe_boxes(
        state.sightings,
        clock,
        known,
        frames.boxes[first:stop],
        frames.scores[first:stop],
        frames.classes[first:stop],
    )
    if count or clock.live:
        motion.weigh_models(clock, known)
        following.expect(state)
    if count:
        take_in_looks(state, frames.vectors[first:stop], count)
        camera.take_out_shift(state, count)
        following.follow(state, networks.step, count)
        relink(state, networks.link)
    show(state, networks, count)
    clock.frame += 1
    clock.rows += stop - first


@inner
def _report(state: State, linked: Linked, frame: int, first_row: int) -> None:
    row = linked.start[frame]
    for index, shown in enumerate(state.shows.rows[: state.clock[0].shows]):
        if shown.id:
            for column in range(linked.features.shape[1]):
                linked.features[row, column] = state.shows.matrix[index, column]
            for side, value in enumerate(rounded(as_labelled(state.conventions[0], shape_at(shown.box)))):
                linked.boxes[row, side] = value
            linked.ids[row], linked.classes[row], linked.odds[row] = shown.id, shown.kind, shown.counted
            linked.source[row] = NONE if shown.sighting == NONE else first_row + shown.sighting
            row += 1
    linked.start[frame + 1] = row
