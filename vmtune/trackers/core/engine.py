"""Running a tracker's kernel, over a whole scene or frame by frame."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol

import numpy as np

from vmtune.arrays import NO_CLASSES, NO_MOTION, NO_VECTORS, Floats, Ints, Record, Records
from vmtune.paging import is_paged, page_out
from vmtune.scene import Scene, Tracks
from vmtune.trackers.core.live import Live, LiveTracker
from vmtune.trackers.core.state import ClipArrays, Kernel, Memory, State
from vmtune.trackers.steps.bridging import BRIDGING

Values = dict[str, Any]
PAGED_ROWS = 2**15
"""Of a long clip's embeddings, so many are read before their memory is given back."""


class Engine(Protocol):
    """What does the tracking for one set of settings."""

    def track(self, scene: Scene) -> Tracks: ...

    def live(self, fps: float | None) -> Live: ...


@dataclass(frozen=True)
class CompiledEngine:
    kernel: Kernel
    values: Values
    memory: Memory
    filtered_clip: Callable[[ClipArrays], ClipArrays]
    follows_camera: bool

    def track(self, scene: Scene) -> Tracks:
        detections, widest, memory = scene.detections, scene.detections.most_in_a_frame, self.memory
        vectors = scene.appearance.vectors if memory.embeddings else NO_VECTORS
        has_gallery = memory.embeddings and memory.detections > 1
        memo, sketches = scene.shortcuts.for_next_pass() if has_gallery else (NO_VECTORS, NO_VECTORS)
        clip = self.filtered_clip(bare_clip(scene)._replace(vectors=vectors, memo=memo, sketches=sketches))
        if self.follows_camera and scene.camera_motion is not None:
            clip = clip._replace(camera=np.ascontiguousarray(scene.camera_motion, np.float64).ravel())
        room = 4 * widest + 16
        state = State.empty(
            memory,
            frames=scene.length,
            detections=len(detections),
            widest=widest,
            tracks=room,
            shown=len(detections) * 5 // 4 + room,
            features=vectors.shape[1] if memory.averages else 0,
        )
        settings, frame = self._settings(), 0
        cuts = (
            clip.start.searchsorted(range(PAGED_ROWS, len(vectors), PAGED_ROWS)) if is_paged(vectors) else ()
        )
        for stop in (*cuts, scene.length):
            so_far = clip._replace(start=clip.start[: stop + 1])
            while (frame := self.kernel(state, so_far, settings, frame)) < len(so_far.start) - 1:
                state = state.grown(detections=len(detections), widest=widest)
            page_out(vectors)
        return _shown_tracks(state, scene)

    def live(self, fps: float | None) -> Live:
        return LiveTracker(
            self.kernel, self._settings(), self.memory, self.filtered_clip, self.follows_camera
        )

    def _settings(self) -> Records:
        return as_record(dict.fromkeys(BRIDGING, 0) | self.values)


def as_record(values: Values) -> Records:
    """Make one record of floats, so that new values do not recompile. An unset threshold is -inf."""
    row = tuple(-np.inf if value is None else value for value in values.values())
    return np.array([row], _record_type(tuple(values)))


def bare_clip(scene: Scene) -> ClipArrays:
    """The scene's detections without their embeddings."""
    found = scene.detections
    return plain_clip(found.start, found.boxes, found.scores, found.classes)


def plain_clip(start: Ints, boxes: Floats, scores: Floats, classes: Ints | None) -> ClipArrays:
    classes = NO_CLASSES if classes is None else classes
    return ClipArrays(start, boxes, scores, classes, NO_VECTORS, NO_VECTORS, NO_VECTORS, NO_MOTION)


def _shown_tracks(state: State, scene: Scene) -> Tracks:
    shown = state.shown_start[-1]
    return Tracks(
        start=state.shown_start,
        boxes=state.shown_boxes[:shown],
        identity=state.shown_identity[:shown],
        source=state.shown_source[:shown],
        classes=None if scene.detections.classes is None else state.shown_class[:shown],
        ids=np.arange(state.tally[0]["identities"]) + 1,
    )


@cache
def _record_type(names: tuple[str, ...]) -> Record:
    return np.dtype([(name, "f8") for name in names], align=True)
