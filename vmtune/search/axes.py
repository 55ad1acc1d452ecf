"""The values that one parameter may take, as a share of its range and as an Optuna distribution."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from vmtune.arrays import Floats
from vmtune.scene.profile import LEVELS


@dataclass(frozen=True, eq=False)
class NumberAxis:
    knots: Floats
    """The values at `LEVELS`."""
    is_whole: bool
    log: bool
    is_strict: bool = False
    """Whether the ends are limits, even where the baseline lies beyond them."""

    def at(self, shares: Floats) -> list[Any]:
        values = np.interp(shares, LEVELS, self.knots)
        if self.is_whole:
            return np.rint(values).astype(int).tolist()
        # The digits are few enough to read in a config, and fine enough for a range of any width.
        digits = 4 - int(np.floor(np.log10(np.ptp(self.knots) or 1)))
        if not self.is_strict:
            return values.round(digits).tolist()
        digits += int(np.log10(self.knots[-1] / self.knots[0])) if self.log else 0
        return values.round(digits).clip(self.knots[0], self.knots[-1]).tolist()

    def share_of(self, value: float) -> float:
        return float(np.interp(value, self.knots, LEVELS))

    def steps(self) -> list[Any]:
        return self.at(np.linspace(0, 1, 21))

    def recorded(self, value: float | None) -> float:
        """An unset threshold acts as the lowest one."""
        return self.at(np.zeros(1))[0] if value is None else value

    def allows(self, value: float | None) -> bool:
        return not self.is_strict or (value is not None and self.knots[0] <= value <= self.knots[-1])

    def between(self, low: float, high: float) -> NumberAxis:
        """The part of the range between two shares."""
        knots = np.interp(np.linspace(low, high, len(LEVELS)), LEVELS, self.knots)
        return replace(self, knots=knots, is_strict=True)

    def distribution(self, also: list[Any]) -> BaseDistribution:
        ends = [*self.at(np.array([0.0, 1.0])), *also]
        kind = IntDistribution if self.is_whole else FloatDistribution
        return kind(min(ends), max(ends), log=self.log and min(ends) > 0)


@dataclass(frozen=True)
class ChoiceAxis:
    choices: tuple[Any, ...]
    log = is_strict = False

    def at(self, shares: Floats) -> list[Any]:
        count = len(self.choices)
        return [self.choices[min(int(share * count), count - 1)] for share in shares]

    def share_of(self, value: Any) -> float:
        return (self.choices.index(value) + 0.5) / len(self.choices)

    def steps(self) -> list[Any]:
        return list(self.choices)

    def recorded(self, value: Any) -> Any:
        return value

    def allows(self, value: Any) -> bool:
        return True

    def between(self, low: float, high: float) -> ChoiceAxis:
        return ChoiceAxis(tuple(dict.fromkeys(self.at(np.linspace(low, high, len(LEVELS))))))

    def distribution(self, also: list[Any]) -> BaseDistribution:
        return CategoricalDistribution(self.choices)


SearchAxis = NumberAxis | ChoiceAxis


def axis_from_steps(steps: list[Any], *, log: bool) -> SearchAxis:
    """Rebuild an axis from the `steps` that a result stores."""
    if not all(type(step) in (int, float) for step in steps) or len(steps) != 21:
        return ChoiceAxis(tuple(steps))
    knots = np.interp(LEVELS, np.linspace(0, 1, len(steps)), steps)
    return NumberAxis(knots, isinstance(steps[0], int), log)
