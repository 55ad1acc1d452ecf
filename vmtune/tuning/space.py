"""A tracker's search space on some scenes. Samplers see the unit cube; trials record real values."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, get_args

import numpy as np
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from vmtune.arrays import Floats
from vmtune.scene.profile import LEVELS, Profile
from vmtune.trackers import Tracker
from vmtune.trackers.config import to_config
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

    def steps(self) -> list[Any]:
        return self.at(np.linspace(0, 1, 21))

    def recorded(self, value: float | None) -> float:
        """An unset threshold acts as the lowest one."""
        return self.at(np.zeros(1))[0] if value is None else value

    def distribution(self, given: list[Any]) -> BaseDistribution:
        ends = [*self.at(np.array([0.0, 1.0])), *given]
        kind = IntDistribution if self.whole else FloatDistribution
        return kind(min(ends), max(ends), log=self.log and min(ends) > 0)


@dataclass(frozen=True)
class Options:
    options: tuple[Any, ...]

    def at(self, shares: Floats) -> list[Any]:
        count = len(self.options)
        return [self.options[min(int(share * count), count - 1)] for share in shares]

    def share_of(self, value: Any) -> float:
        return (self.options.index(value) + 0.5) / len(self.options)

    def steps(self) -> list[Any]:
        return list(self.options)

    def recorded(self, value: Any) -> Any:
        return value

    def distribution(self, given: list[Any]) -> BaseDistribution:
        return CategoricalDistribution(self.options)


@dataclass(frozen=True, eq=False)
class Space:
    baseline: Tracker
    axes: dict[str, Numbers | Options]
    start: Tracker | None = None
    """An earlier result, near which the search stays."""
    leads: tuple[Tracker, ...] = ()
    """Settings to try before any that a sampler proposes."""

    @staticmethod
    def around(baseline: Tracker, profile: Profile, fixed: Collection[str] = ()) -> "Space":
        fields, marks = type(baseline).model_fields, baseline.searched().items()
        return Space(
            baseline, {name: _axis(mark, fields[name], profile) for name, mark in marks if name not in fixed}
        )

    @cached_property
    def distributions(self) -> dict[str, BaseDistribution]:
        given = [self.values_of(tracker) for tracker in (self.baseline, *self.leads)]
        return {
            name: axis.distribution([values[name] for values in given]) for name, axis in self.axes.items()
        }

    def starting_from(self, start: Tracker, profile: Profile) -> "Space":
        """Settings from other footage can be worse than the defaults, so those are tried as well."""
        near, defaults = (
            self.baseline.changed(**{name: getattr(lead, name) for name in self.axes if not lead.lacks(name)})
            for lead in (start, type(start)().fitted_to(profile))
        )
        leads = tuple(lead for lead in (near, defaults) if not same(lead, self.baseline))
        return replace(self, start=near, leads=leads)

    def trackers_at(self, points: Floats) -> list[Tracker]:
        """One tracker for each row of points in the unit cube."""
        columns = [axis.at(shares) for axis, shares in zip(self.axes.values(), points.T)]
        return [self.baseline.changed(**dict(zip(self.axes, row))) for row in zip(*columns)]

    def values_of(self, tracker: Tracker) -> Values:
        return {name: axis.recorded(getattr(tracker, name)) for name, axis in self.axes.items()}

    def point_of(self, tracker: Tracker) -> Floats:
        return np.array([self.axes[name].share_of(value) for name, value in self.values_of(tracker).items()])


def same(one: Tracker, other: Tracker) -> bool:
    """Unlike `==`, this does not ask which values were given and which are defaults."""
    return to_config(one) == to_config(other)


def _axis(mark: Search | Choice, field: Any, profile: Profile) -> Numbers | Options:
    if isinstance(mark, Choice):
        return Options((False, True) if field.annotation is bool else get_args(field.annotation))
    lowest = max((limit.ge for limit in field.metadata if hasattr(limit, "ge")), default=-np.inf)
    highest = min((limit.le for limit in field.metadata if hasattr(limit, "le")), default=np.inf)
    whole = int in (field.annotation, *get_args(field.annotation))
    return Numbers(mark.knots(profile).clip(lowest, highest), whole, mark.log)
