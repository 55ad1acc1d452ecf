"""Trackers whose frame step is a numba kernel."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from vmtune.arrays import Record, Records
from vmtune.scene import Scene, Tracks
from vmtune.trackers.base import Tracker
from vmtune.trackers.live import LiveTracker
from vmtune.trackers.ranges import Search
from vmtune.trackers.state import Clip, State

Noise = Annotated[float, Field(ge=1e-6, le=1e6), Search(0.05, 20, log=True)]
Count = Annotated[int, Field(le=10**9)]

_NO_VECTORS = np.empty((0, 0), np.float32)


class CompiledTracker(Tracker):
    run: ClassVar[Callable[[State, Clip, Records, int], int]]
    """The kernel: `lifecycle.each_frame` around the tracker's step."""

    def track(self, scene: Scene) -> Tracks:
        detections, widest = scene.detections, scene.detections.most_in_a_frame
        appearance = scene.appearance if self.needs_embeddings else (_NO_VECTORS, _NO_VECTORS)
        clip = Clip(detections.start, detections.boxes, detections.scores, *appearance)
        room = 4 * widest + 16
        state = State.empty(
            frames=scene.length,
            detections=len(detections),
            widest=widest,
            tracks=room,
            shown=len(detections) * 5 // 4 + room,
        )
        settings, frame = self.settings(), 0
        while (frame := type(self).run(state, clip, settings, frame)) < scene.length:
            state = state.grown(detections=len(detections), widest=widest)
        shown = state.shown_start[-1]
        return Tracks(
            start=state.shown_start,
            boxes=state.shown_boxes[:shown],
            identity=state.shown_identity[:shown],
            source=state.shown_source[:shown],
            ids=np.arange(1, state.tally[0]["identities"] + 1),
        )

    def live(self) -> LiveTracker:
        """Start tracking frame by frame, on the same kernel."""
        return LiveTracker(type(self).run, self.settings(), self.remembered_embeddings)

    @property
    def remembered_embeddings(self) -> int:
        """How many of a track's latest embeddings the kernel may read."""
        return 0

    @property
    def needs_embeddings(self) -> bool:
        return self.remembered_embeddings > 0

    def settings(self) -> Records:
        """The parameters as one record, so that new values do not recompile. An unset threshold is -inf."""
        values = tuple(-np.inf if value is None else value for value in self.__dict__.values())
        return np.array([values], _record_type(type(self)))


@cache
def _record_type(tracker: type[Tracker]) -> Record:
    kinds: dict[object, str] = {int: "i8", bool: "?"}
    fields = [(name, kinds.get(field.annotation, "f8")) for name, field in tracker.model_fields.items()]
    return np.dtype(fields, align=True)
