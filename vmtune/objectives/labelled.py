"""Every figure that `eval` gives with labels or true events, as a measure."""

from collections.abc import Iterator, Mapping
from typing import Any

from vmtune.events.scenes import EventScene, require_events
from vmtune.events.scores import EVENT_FAMILIES
from vmtune.metrics import Counts
from vmtune.metrics.comparison import Comparison
from vmtune.metrics.families import FAMILIES, HEADLINES, Family, spelling
from vmtune.objectives.measure import Measure, ScoredClip
from vmtune.scene import Labels, Tracks


class LabelledMeasure(Measure):
    @property
    def is_in_points(self) -> bool:
        return self.title in HEADLINES

    def prepare(self, clip: ScoredClip) -> tuple[Labels, float]:
        return clip.scene.require_labels(), clip.scene.fps

    def count(self, prepared: tuple[Labels, float], tracks: Tracks) -> Counts:
        (labels, fps), family = prepared, FAMILIES[self.family]
        return family.count(Comparison(labels, tracks, fps, least_iou=family.least_iou).without_gaps())

    def score(self, counts: Any) -> float:
        # A family's other figures would add a tenth to a short trial.
        return 100 * getattr(counts, self.name) if self.is_in_points else super().score(counts)


class EventMeasure(Measure):
    needs_events = True
    sees_warmup = True  # an event depends on where its track has been

    def prepare(self, clip: ScoredClip) -> tuple[EventScene, int]:
        return require_events(clip.scene), clip.warmup_frames

    def count(self, prepared: tuple[EventScene, int], tracks: Tracks) -> Counts:
        scene, warmup_frames = prepared
        return EVENT_FAMILIES[self.family].count(scene.match(scene.find(tracks), warmup_frames))


def _one_for_each_figure(kind: type[Measure], families: Mapping[str, Family]) -> Iterator[Measure]:
    for key, family in families.items():
        for name in family.names:
            yield kind(
                spelling(name), name, key, -1 if name.startswith(family.lower) else 1, family.is_total(name)
            )


MEASURES = [
    *_one_for_each_figure(LabelledMeasure, FAMILIES),
    *_one_for_each_figure(EventMeasure, EVENT_FAMILIES),
]
