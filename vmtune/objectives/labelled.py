"""Every figure that `eval` gives with labels, as a measure."""

from collections.abc import Iterator, Mapping
from typing import Any

from vmtune.arrays import Flags
from vmtune.metrics import Counts, IdentityCounts, find_overlaps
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

    def takes_selections(self, prepared: tuple[Labels, float]) -> bool:
        return self.family == "identity" and prepared[0].labelled is None and not prepared[0].excuses_tracks

    def count_selections(
        self, prepared: tuple[Labels, float], tracks: Tracks, kept: Flags
    ) -> list[IdentityCounts]:
        overlaps = find_overlaps(prepared[0], tracks, FAMILIES[self.family].least_iou)
        return IdentityCounts.of_selections(overlaps, kept)

    def score(self, counts: Any) -> float:
        # A family's other figures would add a tenth to a short trial.
        return 100 * getattr(counts, self.name) if self.is_in_points else super().score(counts)


def one_for_each_figure(kind: type[Measure], families: Mapping[str, Family]) -> Iterator[Measure]:
    for key, family in families.items():
        for name in family.names:
            yield kind(
                spelling(name), name, key, -1 if name.startswith(family.lower) else 1, family.is_total(name)
            )


MEASURES = [*one_for_each_figure(LabelledMeasure, FAMILIES)]
