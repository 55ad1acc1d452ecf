"""Stretches of scenes, made ready once and then scored many times."""

import io
import pickle
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from vmtune.metrics import Counts
from vmtune.scene import Scene, Tracks, number_ids
from vmtune.trackers import Tracker
from vmtune.trackers.base import TrackerFailure
from vmtune.tuning.measures import Judge, Measure

Outcome = Counts | TrackerFailure


class Clip(NamedTuple):
    """Frames `first` to `stop - 1` of one of a run's scenes."""

    scene: int
    first: int
    stop: int
    lead: int = 0
    """Frames before `first` that are tracked but not scored, so that the tracker is already warm."""

    def cut_from(self, scene: Scene) -> Scene:
        """With the lead."""
        whole = self.first == 0 and self.stop == scene.length
        return scene if whole else scene.clip(self.first - self.lead, self.stop)

    def overlaps(self, other: "Clip") -> bool:
        return self.scene == other.scene and self.first < other.stop and other.first < self.stop


@dataclass(frozen=True, eq=False)
class Prepared:
    scene: Scene
    judge: Judge

    @staticmethod
    def of(scene: Scene, lead: int, measure: Measure) -> "Prepared":
        return Prepared(scene, measure.judge_after(scene, lead))

    def outcomes(self, trackers: list[Tracker], forgive: bool) -> list[Outcome]:
        """With `forgive`, a tracker that fails is scored as having found nothing."""
        outcomes: list[Outcome] = []
        for tracker in trackers:
            try:
                outcomes.append(self.judge(tracker.track(self.scene)))
            except TrackerFailure as failure:
                outcomes.append(self.judge(self._no_tracks()) if forgive else failure.with_traceback(None))
        return outcomes

    def _no_tracks(self) -> Tracks:
        rows = np.empty(0, np.int64)
        return Tracks.from_rows(rows, self.scene.length, boxes=np.empty((0, 4)), **number_ids(rows))

    def __reduce__(self) -> tuple[Any, ...]:
        """Judges are closures, which only cloudpickle takes. Scenes leave their memos behind."""
        from cloudpickle import Pickler

        class Lean(Pickler):
            def reducer_override(self, value: Any) -> Any:
                if isinstance(value, Scene):
                    return _scene, (
                        type(value),
                        {field.name: getattr(value, field.name) for field in fields(value)},
                    )
                return super().reducer_override(value)

        packed = io.BytesIO()
        Lean(packed).dump((self.scene, self.judge))
        return _unpacked, (packed.getvalue(),)


def _scene(kind: type[Scene], values: dict[str, Any]) -> Scene:
    return kind(**values)


def _unpacked(packed: bytes) -> Prepared:
    return Prepared(*pickle.loads(packed))
