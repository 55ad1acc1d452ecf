"""What a search can maximise."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from functools import cache, partial
from math import isnan
from operator import attrgetter
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from vmtune.arrays import NONE
from vmtune.errors import unknown
from vmtune.events.scenes import require_events
from vmtune.events.scores import EVENT_FAMILIES
from vmtune.metrics import ClearCounts, Counts, HotaCounts, IdentityCounts, find_overlaps
from vmtune.metrics.comparison import Comparison
from vmtune.metrics.families import FAMILIES, Family, spelling
from vmtune.quality import Estimator, Reference, Sqe, calibrated_sqe
from vmtune.quality.estimate import cautious_gain, true_gain_range
from vmtune.scene import Labels, Scene, Tracks, number_ids
from vmtune.trackers.bridging import BRIDGING

Judge = Callable[[Tracks], Counts]
UNDEFINED = -1e6
"""The score where a figure is undefined, such as the lag of tracks that find nothing."""
REFERENCES: WeakKeyDictionary[Scene, Reference] = WeakKeyDictionary()
"""The likeliest reading of each scene in memory that a measure has judged, for the report to reuse."""


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    needs_labels: bool
    judge: Callable[[Scene], Judge]
    """Does once for a scene all that does not depend on the tracks."""
    value: Callable[[Any], float]
    """The score of counts, from one scene or summed over several. Higher is better."""
    _: KW_ONLY
    sign: int = 1
    """-1 where less is better: the score is then the figure negated."""
    is_total: bool = False
    needs_events: bool = False
    blind_to: tuple[str, ...] = ()
    """Parameters that are not searched, since the measure would not see the harm that they do."""

    def reading(self, counts: Counts) -> float | None:
        """The figure as `eval` gives it."""
        score = self.value(counts)
        return None if score == UNDEFINED else self.sign * score

    def signed(self, figure: float | None) -> float:
        return UNDEFINED if figure is None else self.sign * figure

    def judge_after(self, scene: Scene, lead: int) -> Judge:
        """A judge of the whole scene's tracks that leaves out the first frames."""
        if not lead:
            return self.judge(scene)
        judge, skipped = self.judge(scene.clip(lead, scene.length)), scene.detections.start[lead]

        def after_lead(tracks: Tracks) -> Counts:
            kept = tracks.clip(lead, tracks.length)
            source = None if kept.source is None else np.maximum(kept.source - skipped, NONE)
            return judge(replace(kept, source=source, **number_ids(kept.ids[kept.identity])))

        return after_lead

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
        gains = counts.each(self.figure) - baseline.each(self.figure)
        return self.value(baseline) + cautious_gain(gains, blind=counts.blind)

    def gain_range(self, counts: Any, baseline: Any) -> tuple[float, float]:
        return true_gain_range(counts.each(self.figure) - baseline.each(self.figure))


class EventMeasure(Measure):
    def judge_after(self, scene: Scene, lead: int) -> Judge:
        """An event depends on where its track has been, so the tracks are not cut."""
        return self.judge(scene, lead)  # type: ignore[call-arg]


def _compared(family: Family, scene: Scene) -> Judge:
    labels = scene.require_labels()
    return lambda tracks: family.count(Comparison(labels, tracks, scene.fps))


def _by_events(family: Family, scene: Scene, lead: int = 0) -> Judge:
    own = require_events(scene)
    return lambda tracks: family.count(own.match(own.find(tracks), lead))


def _score(name: str, sign: int, counts: Counts) -> float:
    figure = counts.figures()[name]
    return UNDEFINED if isnan(figure) else float(sign * figure)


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


def _reference(scene: Scene) -> Reference:
    reference = Reference.of(scene)
    REFERENCES[scene] = replace(reference, groundwork=None)
    return reference


def _estimated(name: str, kind: type[Counts], least_iou: float) -> Measure:
    return Estimate(
        f"est-{name}",
        f"est-{name.upper()}",
        needs_labels=False,
        judge=lambda scene: partial(Estimator.of(_reference(scene)).counts, kind, least_iou),
        value=lambda counts: float(counts.each(name).mean()),
        figure=name,
    )


def _by_sqe(name: str, judge: Callable[[Scene], Sqe]) -> Measure:
    """SQE rewards few and long tracks, and so every link that bridging makes, right or wrong."""
    return Measure(
        name, "SQE", False, lambda scene: judge(scene).counts, attrgetter("sqe"), blind_to=BRIDGING
    )


_SUMMARIES = (("idf1", IdentityCounts, 0.5), ("mota", ClearCounts, 0.5), ("hota", HotaCounts, 0.0))
MEASURES = {
    measure.name: measure
    for measure in (
        *(_supervised(*summary) for summary in _SUMMARIES),
        *(_estimated(*summary) for summary in _SUMMARIES),
        _by_sqe("sqe", lambda scene: calibrated_sqe(scene, _reference(scene))),
        _by_sqe("sqe-fixed", Sqe.fixed),
    )
}


def default_measure(*, labelled: bool) -> Measure:
    return MEASURES["idf1" if labelled else "est-idf1"]


@cache
def _figure_measures() -> dict[str, Measure]:
    measures = {}
    for key, family in (FAMILIES | EVENT_FAMILIES).items():
        events = key in EVENT_FAMILIES
        judge = partial(_by_events if events else _compared, family)
        for name in family.names:
            sign = -1 if name.startswith(family.lower) else 1
            measures[spelling(name)] = (EventMeasure if events else Measure)(
                spelling(name),
                name,
                needs_labels=True,
                judge=judge,
                value=partial(_score, name, sign),
                sign=sign,
                is_total=family.is_total(name),
                needs_events=events,
            )
    return measures


def find_measure(name: str) -> Measure:
    """One of `MEASURES`, or any figure that `eval` gives with labels or true events."""
    if found := MEASURES.get(spelling(name)) or _figure_measures().get(spelling(name)):
        return found
    raise unknown("objective", spelling(name), MEASURES | _figure_measures())
