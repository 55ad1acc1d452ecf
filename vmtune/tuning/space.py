"""A tracker's search space on some scenes. Samplers see the unit cube; trials record real values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args

import numpy as np
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from vmtune.arrays import Floats
from vmtune.scene.profile import LEVELS, Profile
from vmtune.trackers import Tracker
from vmtune.trackers.ranges import Choice, Search

Values = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Numbers:
    knots: Floats
    whole: bool
    log: bool

    def at(self, shares: Floats) -> list[Any]:
        values = np.interp(shares, LEVELS, self.knots)
        if self.whole:
            return np.rint(values).astype(int).tolist()
        # Short enough to read in a config, and fine enough for a range of any width.
        digits = 4 - int(np.floor(np.log10(np.ptp(self.knots) or 1)))
        return values.round(digits).tolist()

    def share_of(self, value: float) -> float:
        return float(np.interp(value, self.knots, LEVELS))

    def recorded(self, value: float | None) -> float:
        """An unset threshold acts as the lowest one."""
        return self.at(np.zeros(1))[0] if value is None else value

    def distribution(self, baseline: float) -> BaseDistribution:
        ends = [*self.at(np.array([0.0, 1.0])), baseline]
        kind = IntDistribution if self.whole else FloatDistribution
        return kind(min(ends), max(ends), log=self.log and min(ends) > 0)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Options:
    options: tuple[Any, ...]

    def at(self, shares: Floats) -> list[Any]:
        count = len(self.options)
        return [self.options[min(int(share * count), count - 1)] for share in shares]

    def share_of(self, value: Any) -> float:
        return (self.options.index(value) + 0.5) / len(self.options)

    def recorded(self, value: Any) -> Any:
        return value

    def distribution(self, baseline: Any) -> BaseDistribution:
        return CategoricalDistribution(self.options)


@dataclass(frozen=True, eq=False)
class Space:
    baseline: Tracker
    axes: dict[str, Numbers | Options]

    @staticmethod
    def around(baseline: Tracker, profile: Profile) -> "Space":
        fields = type(baseline).model_fields
        axes = {name: _axis(mark, fields[name], profile) for name, mark in baseline.searched().items()}
        return Space(baseline, axes)

    @cached_property
    def distributions(self) -> dict[str, BaseDistribution]:
        baseline = self.values_of(self.baseline)
        return {name: axis.distribution(baseline[name]) for name, axis in self.axes.items()}

    def trackers_at(self, points: Floats) -> list[Tracker]:
        """One tracker for each row of points in the unit cube."""
        columns = [axis.at(shares) for axis, shares in zip(self.axes.values(), points.T)]
        return [self.baseline.changed(**dict(zip(self.axes, row))) for row in zip(*columns)]

    def values_of(self, tracker: Tracker) -> Values:
        return {name: axis.recorded(getattr(tracker, name)) for name, axis in self.axes.items()}

    def point_of(self, tracker: Tracker) -> Floats:
        return np.array([self.axes[name].share_of(value) for name, value in self.values_of(tracker).items()])


def _axis(mark: Search | Choice, field: Any, profile: Profile) -> Numbers | Options:
    if isinstance(mark, Choice):
        return Options((False, True) if field.annotation is bool else get_args(field.annotation))
    lowest = max((limit.ge for limit in field.metadata if hasattr(limit, "ge")), default=-np.inf)
    highest = min((limit.le for limit in field.metadata if hasattr(limit, "le")), default=np.inf)
    whole = int in (field.annotation, *get_args(field.annotation))
    return Numbers(mark.knots(profile).clip(lowest, highest), whole, mark.log)
