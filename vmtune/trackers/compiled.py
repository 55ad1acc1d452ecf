"""Trackers whose frame step is a numba kernel."""

from functools import cache
from typing import Any, ClassVar

import numpy as np

from vmtune.arrays import Floats, Ints, Record, Records
from vmtune.scene import Scene, Tracks
from vmtune.trackers.base import Tracker
from vmtune.trackers.bridging import BRIDGING
from vmtune.trackers.live import LiveTracker
from vmtune.trackers.state import Clip, Kernel, Memory, State

Values = dict[str, Any]

_NO_VECTORS = np.empty((0, 0), np.float32)
_NO_CLASSES = np.empty(0, np.int64)
_NO_MOTION = np.empty(0)


class CompiledTracker(Tracker):
    run: ClassVar[Kernel]
    """`lifecycle.each_frame` around the tracker's step."""

    def track(self, scene: Scene) -> Tracks:
        detections, widest, memory = scene.detections, scene.detections.most_in_a_frame, self.memory
        vectors, memo = scene.appearance if memory.embeddings else (_NO_VECTORS, _NO_VECTORS)
        clip = self.sieved(bare_clip(scene)._replace(vectors=vectors, memo=memo))
        if self.follows_camera and scene.camera_motion is not None:
            clip = clip._replace(camera=np.ascontiguousarray(scene.camera_motion, np.float64).ravel())
        room = 4 * widest + 16
        state = State.empty(
            frames=scene.length,
            detections=len(detections),
            widest=widest,
            tracks=room,
            shown=len(detections) * 5 // 4 + room,
            features=vectors.shape[1] if memory.averages else 0,
        )
        settings, frame = self.settings(), 0
        while (frame := type(self).run(state, clip, settings, frame)) < scene.length:
            state = state.grown(detections=len(detections), widest=widest)
        return _shown_tracks(state, scene)

    def live(self) -> LiveTracker:
        """Start tracking frame by frame, on the same kernel."""
        return LiveTracker(type(self).run, self.settings(), self.memory, self.sieved, self.follows_camera)

    @property
    def memory(self) -> Memory:
        return Memory()

    @property
    def needs_embeddings(self) -> bool:
        return self.memory.embeddings

    def sieved(self, clip: Clip) -> Clip:
        """The detections as the kernel should see them. Rows stay in place, and so does the appearance memo."""
        return clip

    def kernel_values(self) -> Values:
        """What the kernel reads as `p`. Trackers that share a kernel give the same keys in the same order."""
        return dict(self.__dict__)

    def settings(self) -> Records:
        return as_record(self.kernel_values() | {name: self.__dict__.get(name, 0) for name in BRIDGING})


def as_record(values: Values) -> Records:
    """One record of floats, so that new values do not recompile. An unset threshold is -inf."""
    row = tuple(-np.inf if value is None else value for value in values.values())
    return np.array([row], _record_type(tuple(values)))


def bare_clip(scene: Scene) -> Clip:
    """The scene's detections without their embeddings."""
    found = scene.detections
    return plain_clip(found.start, found.boxes, found.scores, found.classes)


def plain_clip(start: Ints, boxes: Floats, scores: Floats, classes: Ints | None) -> Clip:
    classes = _NO_CLASSES if classes is None else classes
    return Clip(start, boxes, scores, classes, _NO_VECTORS, _NO_VECTORS, _NO_MOTION)


def _shown_tracks(state: State, scene: Scene) -> Tracks:
    shown = state.shown_start[-1]
    return Tracks(
        start=state.shown_start,
        boxes=state.shown_boxes[:shown],
        identity=state.shown_identity[:shown],
        source=state.shown_source[:shown],
        classes=None if scene.detections.classes is None else state.shown_kind[:shown],
        ids=np.arange(state.tally[0]["identities"]) + 1,
    )


@cache
def _record_type(names: tuple[str, ...]) -> Record:
    return np.dtype([(name, "f8") for name in names], align=True)
