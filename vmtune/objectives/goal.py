"""What a run aims at, which is one objective or two under constraints, and how a trial is rated by it."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from vmtune.configs.files import Config
from vmtune.errors import InputError
from vmtune.metrics import Counts
from vmtune.objectives.constraints import Constraint
from vmtune.objectives.function import SUFFIX, FunctionMeasure, ObjectiveFunction
from vmtune.objectives.measure import Measure
from vmtune.objectives.registry import find_measure
from vmtune.trackers import Tracker

Figures = dict[str, float | None]
FAILED = -np.inf


@dataclass(frozen=True)
class ClipCounts:
    """The counts of several measures on the same frames."""

    frames: int
    by_family: dict[str, Counts]

    def __add__(self, other: ClipCounts) -> ClipCounts:
        sums = {family: counts + other.by_family[family] for family, counts in self.by_family.items()}
        return ClipCounts(self.frames + other.frames, sums)

    def of(self, measure: Measure) -> Counts:
        return self.by_family[measure.family]

    def figures(self, measures: Iterable[Measure], frames: int) -> Figures:
        """Totals are scaled to `frames`, so that one bound fits a fold and the whole footage."""
        figures = {}
        for measure in measures:
            figure = measure.figure(self.of(measure))
            figures[measure.name] = figure and figure * (frames / self.frames if measure.is_total else 1)
        return figures


def total(counts: Iterable[Any]) -> Any:
    return reduce(operator.add, counts)


@dataclass(frozen=True)
class Trial:
    tracker: Annotated[Config, Field(alias="config")]
    score: Annotated[float, BeforeValidator(lambda score: FAILED if score is None else score)]
    """It is `FAILED`, which JSON holds as null, where the tracker raised an error."""
    second: float | None = None
    """The score on a second objective."""
    constraint_violation: Annotated[float, Field(alias="excess")] = 0.0
    figures: Figures = field(default_factory=dict)
    """The objectives and the constrained measures as `eval` gives them, where there are several."""
    loses_second: Annotated[bool, Field(alias="loses")] = False
    """Whether it is worse than the baseline on the second objective."""


@dataclass(frozen=True)
class Goal:
    objectives: list[Measure]
    constraints: list[Constraint]
    watched: list[Measure]
    """These are reported beside the others, and never seen by a search."""

    @staticmethod
    def of(
        objectives: Sequence[str | ObjectiveFunction],
        constraints: Sequence[str] = (),
        watch: Sequence[str] = (),
        *,
        labelled: bool = True,
    ) -> Goal:
        measures: list[Measure] = []
        for given in objectives or ["idf1" if labelled else "est-idf1"]:
            if isinstance(given, str):
                measures.append(find_measure(given))
            else:
                name = getattr(given, "__name__", type(given).__name__).strip("<>")
                is_taken = any(measure.name == name + SUFFIX for measure in measures)
                measures.append(FunctionMeasure.named(name + "2" * is_taken + SUFFIX, given))
        if len(measures) > 2 or len({measure.name for measure in measures}) < len(measures):
            raise InputError("give one objective, or two different ones; others can be a --constraint")
        return Goal(measures, [*map(Constraint.parse, constraints)], [*map(find_measure, watch)])

    @property
    def objective(self) -> Measure:
        """The first objective, by which the gain is given."""
        return self.objectives[0]

    @cached_property
    def searched(self) -> list[Measure]:
        return [*self.objectives, *(find_measure(constraint.measure) for constraint in self.constraints)]

    @property
    def is_in_points(self) -> bool:
        """Whether one such measure is all that the search looks at."""
        return len(self.searched) == 1 and self.objective.is_in_points

    @property
    def reported(self) -> list[Measure]:
        return [*self.searched, *self.watched]

    def rate(self, tracker: Tracker, counts: ClipCounts, baseline: ClipCounts, frames: int) -> Trial:
        """`frames` is the length of all the run's footage."""
        score = float(self.objective.score(counts.of(self.objective)))
        if len(self.searched) == 1:
            return Trial(tracker, score)
        figures = counts.figures(self.searched, frames)
        second = self._second(figures)
        loses = second is not None and self.loses_second(figures, baseline.figures(self.searched, frames))
        return Trial(tracker, score, second, self.constraint_violation(figures), figures, loses)

    def loses_second(self, figures: Figures, baseline: Figures) -> bool:
        return (self._second(figures) or 0) < (self._second(baseline) or 0)

    def constraint_violation(self, figures: Figures) -> float:
        return sum(
            (constraint.violation(figures[constraint.measure]) for constraint in self.constraints), 0.0
        )

    def _second(self, figures: Figures) -> float | None:
        return next((measure.score_of(figures[measure.name]) for measure in self.objectives[1:]), None)
