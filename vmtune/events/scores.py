"""Reported events against true ones. scikit-learn is imported only for the figures that need it."""

from collections import Counter
from dataclasses import dataclass, field
from math import nan
from typing import Any

import numpy as np

from vmtune.arrays import NONE, Floats
from vmtune.events.matching import EventMatch
from vmtune.events.rules import NOTHING
from vmtune.events.tallies import IntervalCount, TallyMatch
from vmtune.metrics.counts import Counts, mean, ratio, recall_precision_f
from vmtune.metrics.curves import Curve
from vmtune.metrics.families import Family

COUNT_ERROR = "event_count_error"
"""The one figure that needs no times."""


@dataclass(frozen=True)
class EventCounts(Counts):
    """The floats are weighted by type."""

    confusion: Counter[tuple[str, str]] = field(default_factory=Counter)
    """It is keyed by the true and the reported type. `NOTHING` on both sides counts the windows with no event."""
    weighted: Counter[tuple[str, str]] = field(default_factory=Counter)
    hits: float = 0.0
    true: float = 0.0
    reported: float = 0.0
    miscounted: float = 0.0
    lateness: float = 0.0
    tallied: int = 0
    """The clips that were scored by tallies. With any, the figures that need times are undefined."""
    intervals: tuple[IntervalCount, ...] = ()

    @staticmethod
    def of(match: EventMatch | TallyMatch) -> EventCounts:
        if isinstance(match, TallyMatch):
            return EventCounts._of_tallies(match)
        true, reported, rules = match.true, match.reported, match.rules
        right = match.partners()
        partners = match.mistaken(right)
        counted, missed = match.counted(partners)
        truths = np.append(true.types, NOTHING)[partners[counted]]
        confusion = Counter(zip(truths.tolist(), reported.types[counted].tolist()))
        confusion.update((kind, NOTHING) for kind in true.types[missed].tolist())
        confusion[NOTHING, NOTHING] = match.quiet_windows()
        hit, cap = counted & (right != NONE), rules.time_cap or rules.tolerance
        errors = np.minimum(np.abs(reported.times[hit] - true.times[right[hit]]), cap) / cap
        tallies = EventCounts(confusion).by_type()
        sums = sum(
            (rules.weight(kind) * np.array([*own, abs(own[1] - own[2])]) for kind, own in tallies.items()),
            np.zeros(4),
        )
        weighted: Any = {
            cell: count * rules.weight(cell[cell[0] == NOTHING]) for cell, count in confusion.items()
        }
        lateness = float(errors @ [*map(rules.weight, reported.types[hit].tolist())])
        return EventCounts(confusion, Counter(weighted), *sums.tolist(), lateness=lateness)  # type: ignore[misc]

    @staticmethod
    def _of_tallies(match: TallyMatch) -> EventCounts:
        rows, weight = match.rows, match.rules.weight
        return EventCounts(
            true=sum((weight(row.kind) * row.true for row in rows), 0.0),
            reported=sum((weight(row.kind) * row.reported for row in rows), 0.0),
            miscounted=sum((weight(row.kind) * abs(row.reported - row.true) for row in rows), 0.0),
            tallied=1,
            intervals=rows,
        )

    def by_type(self) -> dict[str, tuple[int, int, int]]:
        """The hits, the true events and the reported ones."""
        true: Counter[str] = Counter()
        reported: Counter[str] = Counter()
        for (truth, report), count in self.confusion.items():
            true[truth] += count
            reported[report] += count
        kinds = sorted({*true, *reported} - {NOTHING})
        return {kind: (self.confusion[kind, kind], true[kind], reported[kind]) for kind in kinds}

    def matrix(self) -> tuple[list[str], list[list[int]]]:
        """The types, and a row for each true one."""
        kinds = [*self.by_type(), NOTHING]
        return kinds, [[self.confusion[truth, report] for report in kinds] for truth in kinds]

    def figures(self) -> dict[str, float]:
        tallies = list(self.by_type().values())
        hits, true, reported = map(sum, zip((0, 0, 0), *tallies))
        recall, precision, f1 = recall_precision_f(self.hits, self.true, self.reported)
        quiet = self.confusion[NOTHING, NOTHING]
        figures = {
            "event_f1": f1,
            "event_precision": precision,
            "event_recall": recall,
            "event_macro_f1": ratio(sum(recall_precision_f(*own)[2] for own in tallies), len(tallies)),
            "event_accuracy": 100 * mean(self.hits + quiet, self.weighted.total()),
            COUNT_ERROR: 100 * self.miscounted / (self.true or 1),
            "event_time_error": 100 * mean(self.lateness, self.hits),
            "event_tp": hits,
            "event_fp": reported - hits,
            "event_fn": true - hits,
            "event_tn": quiet,
        }
        if not self.tallied:
            return figures
        has_counts = self.intervals or self.confusion
        return dict.fromkeys(figures, nan) | {COUNT_ERROR: figures[COUNT_ERROR] if has_counts else nan}


@dataclass(frozen=True, eq=False)
class RankingCounts(Counts):
    """What scikit-learn's figures and curves are made from."""

    events: EventCounts = field(default_factory=EventCounts)
    samples: tuple[tuple[bool, float, float], ...] = ()
    """Whether it was true, its confidence and its weight. What was not reported has a confidence of -inf."""

    @staticmethod
    def of(match: EventMatch | TallyMatch) -> RankingCounts:
        """Surer events are matched first, so the matching is the best one at every threshold."""
        if isinstance(match, TallyMatch):
            return RankingCounts(EventCounts.of(match))
        events, reported, weight = EventCounts.of(match), match.reported, match.rules.weight
        partners = match.partners(
            np.unique(reported.confidences, return_inverse=True)[1].astype(np.float64) + 1
        )
        counted, missed = match.counted(partners)
        weights = map(weight, reported.types[counted].tolist())
        samples = (
            *zip((partners[counted] != NONE).tolist(), reported.confidences[counted].tolist(), weights),
            *((True, -np.inf, weight(kind)) for kind in match.true.types[missed].tolist()),
            (False, -np.inf, float(events.confusion[NOTHING, NOTHING])),
        )
        return RankingCounts(events, tuple(sample for sample in samples if sample[2]))

    def figures(self) -> dict[str, float]:
        figures = dict.fromkeys(("event_mcc", "event_pr_auc", "event_roc_auc"), nan)
        cells = +self.events.weighted
        if not self.events.tallied and len({kind for cell in cells for kind in cell}) > 1:
            from sklearn.metrics import matthews_corrcoef

            figures["event_mcc"] = 100 * matthews_corrcoef(*zip(*cells), sample_weight=[*cells.values()])
        curves = self.curves()
        if pr := curves.get("PR"):
            figures["event_pr_auc"] = float(np.diff(pr.x) @ pr.y[1:]) / 100
        if roc := curves.get("ROC"):
            figures["event_roc_auc"] = float(np.trapezoid(roc.y, roc.x)) / 100
        return figures

    def curves(self) -> dict[str, Curve]:
        """Those that are defined: both need a true event, and ROC a negative too."""
        if self.events.tallied or not any(true for true, _, _ in self.samples):
            return {}
        from sklearn.metrics import precision_recall_curve, roc_curve

        true, confidences, weights = map(np.array, zip(*self.samples))
        ranks = np.unique(confidences, return_inverse=True)[1]
        precision, recall, _ = precision_recall_curve(true, ranks, sample_weight=weights)
        reached = slice(None, 0 if np.isinf(confidences).any() else None, -1)  # no threshold finds a miss
        curves = {"PR": _curve("Recall", "Precision", recall[reached], precision[reached])}
        if not true.all():
            false, found, _ = roc_curve(true, ranks, sample_weight=weights)
            curves["ROC"] = _curve("False positive rate", "True positive rate", false, found)
        return curves


EVENT_FAMILIES = {
    "events": Family(EventCounts, EventCounts.of, ("event_count", "event_time", "event_fp", "event_fn")),
    "event-ranking": Family(RankingCounts, RankingCounts.of),
}
"""Each is counted from an `EventMatch` or a `TallyMatch`."""


def _curve(x_title: str, y_title: str, x: Floats, y: Floats) -> Curve:
    return Curve(f"{x_title}, %", f"{y_title}, %", (100 * x).tolist(), (100 * y).tolist())
