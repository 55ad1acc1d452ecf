"""What the trials tell about each parameter."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vmtune.arrays import Floats
from vmtune.errors import InputError
from vmtune.trackers.ranges import Choice, Heights, Scores
from vmtune.tuning.result import Tuning
from vmtune.tuning.search import FAILED, Trial

TRIALS_A_PARAMETER = 3  # with fewer, a fit would only describe noise
RIDGE = 1.0


@dataclass(frozen=True, eq=False)
class Parameter:
    name: str
    steps: list[Any]
    """Values at even steps through the search range, or every option."""
    is_choice: bool

    def places(self, values: list[Any]) -> Floats:
        """From 0 to 1. An unset threshold acts as the lowest one."""
        if self.is_choice:
            return (np.array([*map(self.steps.index, values)]) + 0.5) / len(self.steps)
        steps, step = np.unique(self.steps, return_inverse=True)
        middles = np.bincount(step, np.linspace(0, 1, len(step))) / np.bincount(step)
        return np.interp([steps[0] if value is None else value for value in values], steps, middles)

    def places_in(self, trials: list[Trial]) -> Floats:
        return self.places([getattr(trial.tracker, self.name) for trial in trials])


def parameters_of(result: Tuning) -> list[Parameter]:
    marks = result.tuned.tracker.searched()
    return [
        Parameter(name, steps, isinstance(marks.get(name), Choice)) for name, steps in result.ranges.items()
    ]


def trials_of_winner(result: Tuning) -> list[Trial]:
    name = result.tuned.tracker.name
    return [trial for trial in result.trials if trial.score > FAILED and trial.tracker.name == name]


def importances(parameters: list[Parameter], trials: list[Trial]) -> dict[str, float]:
    """Shares, largest first, of what one parabola for each parameter explains of the trials' ranks."""
    scores = np.array([trial.score for trial in trials])
    if not parameters or len(trials) < TRIALS_A_PARAMETER * (len(parameters) + 1) or not np.ptp(scores):
        return {}
    ranks = np.searchsorted(np.sort(scores), scores) / len(scores)
    places = 2 * np.column_stack([parameter.places_in(trials) for parameter in parameters]) - 1
    terms = np.stack([places, places**2], axis=2)
    terms -= terms.mean(axis=0)
    design = terms.reshape(len(trials), -1)
    weights = np.linalg.solve(design.T @ design + RIDGE * np.eye(design.shape[1]), design.T @ ranks)
    explained = (terms * weights.reshape(-1, 2)).sum(axis=2).var(axis=0)
    return {parameters[at].name: explained[at] / (explained.sum() or 1) for at in np.argsort(-explained)}


def edge_of(parameter: Parameter, result: Tuning) -> str | None:
    """`low` or `high`, where tuning moved the value to that end and values beyond it are legal."""
    tracker, steps = result.tuned.tracker, parameter.steps
    value = getattr(tracker, parameter.name)
    if parameter.is_choice or value is None or parameter.name not in result.changes or steps[0] == steps[-1]:
        return None
    for edge, end, inner, outward in (("low", steps[0], steps[1], -1), ("high", steps[-1], steps[-2], 1)):
        if edge == "low" and isinstance(tracker.searched().get(parameter.name), Scores | Heights):
            continue  # the lowest threshold already lets every box through
        if outward * (value - (end + inner) / 2) >= 0:
            try:
                tracker.changed(**{parameter.name: end + outward * (1 if isinstance(end, int) else 1e-9)})
            except InputError:
                return None
            return edge
    return None
