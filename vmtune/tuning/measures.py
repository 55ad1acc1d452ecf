"""What a search can maximise."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any

from vmtune.errors import unknown
from vmtune.metrics import ClearCounts, Counts, HotaCounts, IdentityCounts, find_overlaps
from vmtune.quality import Estimator, Reference, Sqe, calibrated_sqe
from vmtune.quality.estimate import cautious_gain, true_gain_range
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


@dataclass(frozen=True)
class Estimate(Measure):
    """A metric against each plausible reading of a scene that has no labels."""

    figure: str

    def merit(self, counts: Any, baseline: Any) -> float:
        return self.value(baseline) + cautious_gain(counts.each(self.figure) - baseline.each(self.figure))

    def gain_range(self, counts: Any, baseline: Any) -> tuple[float, float]:
        return true_gain_range(counts.each(self.figure) - baseline.each(self.figure))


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


def _estimated(name: str, kind: type[Counts], least_iou: float) -> Measure:
    return Estimate(
        f"est-{name}",
        f"est-{name.upper()}",
        needs_labels=False,
        judge=lambda scene: partial(Estimator.of(Reference.of(scene)).counts, kind, least_iou),
        value=lambda counts: float(counts.each(name).mean()),
        figure=name,
    )


_SUMMARIES = (("idf1", IdentityCounts, 0.5), ("mota", ClearCounts, 0.5), ("hota", HotaCounts, 0.0))
MEASURES = {
    measure.name: measure
    for measure in (
        *(_supervised(*summary) for summary in _SUMMARIES),
        *(_estimated(*summary) for summary in _SUMMARIES),
        Measure("sqe", "SQE", False, lambda scene: calibrated_sqe(scene).counts, attrgetter("sqe")),
        Measure("sqe-fixed", "SQE", False, lambda scene: Sqe.fixed(scene).counts, attrgetter("sqe")),
    )
}


def default_measure(*, labelled: bool) -> Measure:
    return MEASURES["idf1" if labelled else "est-idf1"]


def find_measure(name: str) -> Measure:
    if name not in MEASURES:
        raise unknown("objective", name, MEASURES)
    return MEASURES[name]
