"""IDF1, MOTA and HOTA without labels: the usual counts, against each hypothesis of the offline reference."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from vmtune.arrays import Flags, Floats
from vmtune.metrics import Counts, IdentityCounts, Overlaps, find_overlaps
from vmtune.metrics.families import FAMILIES
from vmtune.metrics.overlaps import Side, side_of
from vmtune.quality.level import Level
from vmtune.quality.reference import Reference
from vmtune.scene import Labels, Scene, Tracks

IDENTITY = FAMILIES["identity"]
LEAST_IOU = 0.3  # fainter overlaps are half of the work of est-HOTA in a crowd, and move it by 0.1 at most
LENIENCIES = (1.0, 0.4, 2.5)  # each hypothesis multiplies the odds that boxes are real by one of these
BENEFIT_OF_DOUBT = 4.0
BOXES_ONLY_MARGIN = (
    3.0  # points; from boxes alone, all hypotheses can share a mistake that is worth this much
)


@dataclass(frozen=True)
class Estimates(Counts):
    hypotheses: tuple[Counts, ...]
    boxes_only: bool
    """Whether some clip had no embeddings."""

    def __add__(self, other: Self) -> Self:
        return type(self)(
            tuple(map(operator.add, self.hypotheses, other.hypotheses)), self.boxes_only or other.boxes_only
        )

    def each(self, figure: str) -> Floats:
        """A figure of the counts, such as `idf1`, in percent under each hypothesis."""
        return 100 * np.array([getattr(counts, figure) for counts in self.hypotheses])


@dataclass(frozen=True, eq=False)
class Estimator:
    """The hypotheses share their boxes, so overlaps are found once."""

    boxes: Labels
    weights: Floats
    """A row for each hypothesis, with each box's chance."""
    boxes_only: bool
    level: Level

    @staticmethod
    def of(scene: Scene, reference: Reference) -> Estimator:
        return Estimator.at(
            Level.of(scene, reference), reference, boxes_only=scene.detections.embeddings is None
        )

    @staticmethod
    def at(level: Level, reference: Reference, *, boxes_only: bool = True) -> Estimator:
        chances = reference.likeliest.weights
        boxes = replace(reference.likeliest, weights=level.kept * reference.likeliest.scored_weights)
        weights = np.array([boxes.weights * odds / (1 + chances * (odds - 1)) for odds in LENIENCIES])
        return Estimator(boxes, weights, boxes_only, level)

    @cached_property
    def hypotheses(self) -> list[Side]:
        return [side_of(self.boxes, own) for own in self.weights]

    @cached_property
    def totals(self) -> list[float]:
        """The real boxes under each hypothesis, with those of objects that were never detected."""
        return [float(side.size.sum()) * (1 + self.level.unseen) for side in self.hypotheses]

    def count_selections(self, tracks: Tracks, kept: Flags) -> list[Estimates]:
        overlaps = find_overlaps(self.boxes, tracks, IDENTITY.least_iou)
        table = IdentityCounts.table(overlaps, self.weights, self.totals, kept)
        return [Estimates(row, self.boxes_only) for row in table]

    def idf1(self, tracks: Tracks) -> float:
        return float(self.counts(IDENTITY.kind, IDENTITY.least_iou, tracks).each("idf1").mean())

    def counts(self, kind: Any, least_iou: float, tracks: Tracks) -> Estimates:
        """`kind` is one of the metrics' counts."""
        return self.several([kind], least_iou, tracks)[0]

    def several(self, kinds: Sequence[Any], least_iou: float, tracks: Tracks) -> list[Estimates]:
        overlaps = find_overlaps(self.boxes, tracks, max(least_iou, LEAST_IOU))
        return [Estimates(tuple(self._under_each(kind, overlaps)), self.boxes_only) for kind in kinds]

    def _under_each(self, kind: Any, overlaps: Overlaps) -> Iterable[Counts]:
        if kind is IdentityCounts:  # in one kernel, since each call makes a trial wait for the GIL
            return IdentityCounts.table(overlaps, self.weights, self.totals)[0]
        return (
            replace(kind.of(overlaps._replace(labels=side)), labels=labels)
            for side, labels in zip(self.hypotheses, self.totals)
        )


def cautious_gain(gains: Floats, *, boxes_only: bool = False) -> float:
    """The mean gain over the hypotheses, held down by the least one, so that it is positive only if all are."""
    margin = BOXES_ONLY_MARGIN if boxes_only and gains.any() else 0.0
    return float(min(gains.mean(), BENEFIT_OF_DOUBT * gains.min())) - margin


def true_gain_range(gains: Floats) -> tuple[float, float]:
    """A search profits from the reference's mistakes, so the range lies mostly under the estimate."""
    if not gains.any():
        return 0.0, 0.0
    spread = 4.0 + 0.3 * abs(gains.mean())
    return float(gains.mean() - 1.5 * spread), float(gains.mean() + 0.7 * spread)
