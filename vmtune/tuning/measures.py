"""What a search can maximise."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from vmtune.errors import unknown
from vmtune.metrics import ClearCounts, Counts, HotaCounts, IdentityCounts, find_overlaps
from vmtune.quality import SqeCounts
from vmtune.scene import Labels, Scene, Tracks

Judge = Callable[[Tracks], Counts]


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    needs_labels: bool
    judge: Callable[[Scene], Judge]
    """Does once for a scene all that does not depend on the tracks."""
    value: Callable[[Any], float]
    """The score of counts, from one scene or summed over several. Higher is better."""

    def merit(self, counts: Counts, baseline: Counts) -> float:
        """What the search maximises. For the baseline itself it is the value."""
        return self.value(counts)

    def gain_range(self, counts: Counts, baseline: Counts) -> tuple[float, float] | None:
        """Where the true gain probably lies, for a measure that only estimates it."""
        return None


def _against(labels: Labels, kind: Any, least_iou: float) -> Judge:
    return lambda tracks: kind.of(find_overlaps(labels, tracks, least_iou))


def _supervised(name: str, kind: type[Counts], least_iou: float) -> Measure:
    return Measure(
        name,
        name.upper(),
        needs_labels=True,
        judge=lambda scene: _against(scene.require_labels(), kind, least_iou),
        value=lambda counts: 100 * getattr(counts, name),
    )


MEASURES = {
    measure.name: measure
    for measure in (
        _supervised("idf1", IdentityCounts, 0.5),
        _supervised("mota", ClearCounts, 0.5),
        _supervised("hota", HotaCounts, 0.0),
        Measure("sqe", "SQE", False, lambda scene: partial(SqeCounts.of, scene), lambda counts: counts.sqe),
    )
}


def default_measure(*, labelled: bool) -> Measure:
    return MEASURES["idf1" if labelled else "sqe"]


def find_measure(name: str) -> Measure:
    if name not in MEASURES:
        raise unknown("objective", name, MEASURES)
    return MEASURES[name]
