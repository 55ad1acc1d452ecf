"""Metrics are counts that add over scenes and folds; the ratio comes last."""

from dataclasses import dataclass, fields
from math import nan
from typing import Any, Self


@dataclass(frozen=True)
class Counts:
    def __add__(self, other: Self) -> Self:
        return type(self)(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

    def with_empty_frames(self, count: int) -> Self:
        return self

    def figures(self) -> dict[str, Any]:
        """Return the figures by name. Shares are in percent, totals are whole numbers, and NaN is undefined."""
        return {}


def ratio(part: float, whole: float) -> float:
    """Divide as TrackEval does, so that nothing out of nothing is 0."""
    return part / max(1.0, whole)


def mean(total: float, count: float) -> float:
    """It is undefined over nothing, where 0 would pass for a perfect score."""
    return total / count if count else nan


def recall_precision_f(hits: float, true: float, reported: float) -> tuple[float, float, float]:
    """Return the recall, the precision and F1, in percent."""
    recall, precision, f = (
        100 * hits / whole if whole else 0.0 for whole in (true, reported, true + reported)
    )
    return recall, precision, 2 * f
