"""What a run aims at: one objective or two, under constraints on other measures."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from vmtune.errors import InputError
from vmtune.metrics import Counts
from vmtune.scene import Scene
from vmtune.trackers import Tracker
from vmtune.tuning.measures import Judge, Measure, find_measure
from vmtune.tuning.search import Trial
from vmtune.tuning.settings import Record

Figures = dict[str, float | None]
CONSTRAINT = re.compile(r"(.+?)\s*(<=?|>=?|\sunder\s|\sover\s)\s*([+-]?(?:\d+\.?\d*|\.\d+))\s*[s%]?")


class Constraint(Record):
    measure: str
    relation: Literal["<", "<=", ">", ">="]
    bound: float

    @staticmethod
    def parse(text: str) -> "Constraint":
        if not (found := CONSTRAINT.fullmatch(text.strip())):
            raise InputError(f"{text!r} is no constraint: write it in quotes, as in 'detection-lag<0.3'")
        relation: Any = {"under": "<", "over": ">"}.get(found[2].strip(), found[2])
        return Constraint(measure=find_measure(found[1]).name, relation=relation, bound=float(found[3]))

    def __str__(self) -> str:
        return f"{self.measure} {self.relation} {self.bound:.12g}"

    def excess(self, figure: float | None) -> float:
        """0 where it holds, and otherwise more the farther off the figure is. An undefined one is farthest."""
        if figure is None:
            return 1.0
        over = (figure - self.bound) * (1 if "<" in self.relation else -1)
        if over < 0 or (over == 0 and "=" in self.relation):
            return 0.0
        return max(over / (over + (abs(self.bound) or 1)), 1e-9)


@dataclass(frozen=True)
class Bundle(Counts):
    """The counts of several measures."""

    frames: int
    parts: tuple[Counts, ...]

    def __add__(self, other: "Bundle") -> "Bundle":
        return Bundle(self.frames + other.frames, tuple(a + b for a, b in zip(self.parts, other.parts)))


@dataclass(frozen=True)
class Several(Measure):
    """Scores as the first of its measures, and keeps the counts of all. Those of one family are counted once."""

    measures: tuple[Measure, ...]

    @staticmethod
    def of(measures: Sequence[Measure]) -> "Several":
        first = measures[0]
        return Several(
            first.name,
            first.title,
            any(measure.needs_labels for measure in measures),
            lambda scene: _bundled(measures, scene, 0),
            lambda bundle: first.value(bundle.parts[0]),
            tuple(measures),
            sign=first.sign,
            needs_events=any(measure.needs_events for measure in measures),
        )

    def judge_after(self, scene: Scene, lead: int) -> Judge:
        return _bundled(self.measures, scene, lead)

    def merit(self, counts: Any, baseline: Any) -> float:
        return self.measures[0].merit(counts.parts[0], baseline.parts[0])

    def gain_range(self, counts: Any, baseline: Any) -> tuple[float, float] | None:
        return self.measures[0].gain_range(counts.parts[0], baseline.parts[0])

    def figures(self, bundle: Any, frames: int) -> Figures:
        """Totals are scaled to `frames`, so that one bound fits a fold and the whole footage."""
        counts, figures = dict(zip(_families(self.measures), bundle.parts)), {}
        for measure in self.measures:
            figure = measure.reading(counts[measure.judge])
            figures[measure.name] = figure and figure * (frames / bundle.frames if measure.is_total else 1)
        return figures


def _families(measures: Sequence[Measure]) -> dict[Any, Measure]:
    return {measure.judge: measure for measure in measures}


def _bundled(measures: Sequence[Measure], scene: Scene, lead: int) -> Judge:
    unlabelled = replace(scene, labels=None)
    judges = [
        measure.judge_after(scene if measure.needs_labels else unlabelled, lead)
        for measure in _families(measures).values()
    ]
    frames = scene.length - lead
    return lambda tracks: Bundle(frames, tuple(judge(tracks) for judge in judges))


@dataclass(frozen=True)
class Goal:
    objectives: list[Measure]
    constraints: list[Constraint]
    watched: list[Measure]
    """Reported beside the others, and never seen by a search."""

    @staticmethod
    def of(objective: str, constraints: Sequence[str] = (), watch: Sequence[str] = ()) -> "Goal":
        """Two objectives have a comma between them."""
        objectives = [*map(find_measure, objective.split(","))]
        if len(objectives) > 2 or len({measure.name for measure in objectives}) < len(objectives):
            raise InputError("give one objective, or two different ones; others can be a --constraint")
        watched = [find_measure(name) for names in watch for name in names.split(",")]
        return Goal(objectives, [*map(Constraint.parse, constraints)], watched)

    @property
    def name(self) -> str:
        return ",".join(measure.name for measure in self.objectives)

    @cached_property
    def measure(self) -> Measure:
        """What each trial is scored with."""
        return Several.of(self._searched) if self.constraints or self.objectives[1:] else self.objectives[0]

    @cached_property
    def reported(self) -> Several:
        return Several.of([*self._searched, *self.watched])

    @property
    def _searched(self) -> list[Measure]:
        return [*self.objectives, *(find_measure(constraint.measure) for constraint in self.constraints)]

    def trial(self, tracker: Tracker, counts: Counts, baseline: Counts, frames: int) -> Trial:
        """`frames` is the length of all the run's footage."""
        score = float(self.measure.merit(counts, baseline))
        if not isinstance(self.measure, Several):
            return Trial(tracker, score)
        figures = self.measure.figures(counts, frames)
        second = self.second(figures)
        loses = second is not None and self.loses(figures, self.measure.figures(baseline, frames))
        return Trial(tracker, score, second, self.excess(figures), figures, loses)

    def second(self, figures: Figures) -> float | None:
        return next((measure.signed(figures[measure.name]) for measure in self.objectives[1:]), None)

    def loses(self, figures: Figures, baseline: Figures) -> bool:
        """On the second objective."""
        return (self.second(figures) or 0) < (self.second(baseline) or 0)

    def excess(self, figures: Figures) -> float:
        return sum((constraint.excess(figures[constraint.measure]) for constraint in self.constraints), 0.0)
