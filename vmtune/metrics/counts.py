"""Metrics are counts that add over scenes and folds; the ratio comes last."""

from dataclasses import dataclass, fields
from typing import Self


@dataclass(frozen=True)
class Counts:
    def __add__(self, other: Self) -> Self:
        return type(self)(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))


def ratio(part: float, whole: float) -> float:
    """As TrackEval divides: nothing out of nothing is 0."""
    return part / max(1.0, whole)
