"""A tracker's search space on some scenes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, get_args

import numpy as np
from optuna.distributions import BaseDistribution
from pydantic.fields import FieldInfo

from vmtune.arrays import Floats
from vmtune.objectives.measure import Measure
from vmtune.scene import Scene
from vmtune.scene.profile import Profile
from vmtune.search import starts
from vmtune.search.axes import ChoiceAxis, NumberAxis, SearchAxis
from vmtune.search.limits import Limits, types_of
from vmtune.trackers import Tracker
from vmtune.trackers.core.engine import Values
from vmtune.trackers.core.tracker import FUSING
from vmtune.trackers.ranges import Choice, Lifetime, Scores, Search

NEARBY = 0.3
"""How far a search moves from an earlier result, as a share of each parameter's range."""


@dataclass(frozen=True, eq=False)
class Space:
    baseline: Tracker
    axes: dict[str, SearchAxis]
    object_seconds: float
    start: Tracker | None = None
    """An earlier result, near which the search stays."""
    extra_trials: tuple[Tracker, ...] = ()
    """These are tried after the baseline, and before any that a sampler proposes."""
    measured: Tracker | None = None
    """The settings that the scene's measurements point to."""
    taught: Tracker | None = None
    """The baseline with the conventions of the training labels. Proposed values are then applied to it."""

    @staticmethod
    def around(baseline: Tracker, profile: Profile, limits: Limits | None = None) -> Space:
        limits, marks, axes = limits or Limits(), baseline.searched(), {}
        fixed = limits.fixed_names(baseline)
        for name, field in baseline.parameters().items():
            mark = marks.get(name)
            lacks_evidence = not profile.scores_vary and (isinstance(mark, Scores) or name in FUSING)
            if name in limits.ranges and name not in fixed:
                axes[name] = _given_axis(*limits.ranges[name], baseline.marks().get(name), field, profile)
            elif mark and not (name in fixed or lacks_evidence):
                axes[name] = _axis(mark, field, profile)
        return Space(baseline, axes, profile.object_seconds)

    def starting_from(self, start: Tracker, profile: Profile) -> Space:
        """Settings from other footage can be worse than the defaults, so those are tried as well."""
        near, defaults = (self._taken_from(tracker) for tracker in (start, type(start)().fitted_to(profile)))
        return replace(self, start=near, extra_trials=(*self.extra_trials, near, defaults))

    def measured_by(self, profile: Profile) -> Space:
        """Where objects stand hidden for long, the longest lifetime is tried too. A search would not stray so far."""
        usual = Space.around(self.baseline, replace(profile, longest_absence=0)).axes
        shares = starts.fitted_starts().shares(self.baseline, profile.measurements)
        values = {
            name: usual[name].at(np.array([shares[name]]))[0]
            for name in shares.keys() & usual.keys() & self.axes.keys()
        }
        if not values:
            return self
        measured = self.baseline.changed(**values)
        outside = [name for name, axis in self.axes.items() if not axis.allows(getattr(measured, name))]
        nearest = self.values_at(self.point_of(measured)[None])[0]
        measured = measured.changed(**{name: nearest[name] for name in outside})
        longest = {
            name: self.axes[name].steps()[-1]
            for name in values
            if isinstance(measured.marks()[name], Lifetime)
        }
        patient = measured.changed(
            **{name: own for name, own in longest.items() if own > usual[name].steps()[-1]}
        )
        return replace(self, measured=measured, extra_trials=(*self.extra_trials, measured, patient))

    def judged_by(self, measure: Measure) -> Space:
        """A range that the user gave is searched in any case."""
        judged = (
            name for name, axis in self.axes.items() if axis.is_strict or measure.judges(self.baseline, name)
        )
        return replace(self, axes={name: self.axes[name] for name in judged})

    def taught_by(self, lessons: Sequence[Any]) -> Space:
        taught = self.baseline.taught_by(lessons)
        return self if taught == self.baseline else replace(self, taught=taught)

    @property
    def first_trials(self) -> list[Tracker]:
        return [*dict.fromkeys([self.baseline, *self.extra_trials, self.taught or self.baseline])]

    @cached_property
    def region(self) -> tuple[Floats, Floats, Floats]:
        """The lowest corner of the part of the unit cube that is searched, its centre, and its highest corner."""
        centre, reach = self.point_of(self.start or self.baseline), NEARBY if self.start else 1.0
        # A range that the user gave is searched whole.
        reaches = np.array([1.0 if axis.is_strict else reach for axis in self.axes.values()])
        return (centre - reaches).clip(0), centre, (centre + reaches).clip(None, 1)

    @cached_property
    def distributions(self) -> dict[str, BaseDistribution]:
        """What an Optuna sampler draws from. A range that is not strict reaches as far as the baseline."""
        low, _, high = self.region
        axes = map(lambda axis, *ends: axis.between(*ends), self.axes.values(), low, high)
        values = self.values_of(self.baseline)
        return {
            name: axis.distribution([values[name]] if axis.allows(values[name]) else [])
            for name, axis in zip(self.axes, axes if self.start else self.axes.values())
        }

    def values_at(self, points: Floats) -> list[Values]:
        """The parameters for each row of points in the unit cube."""
        columns = [axis.at(shares) for axis, shares in zip(self.axes.values(), points.T)]
        return [dict(zip(self.axes, row)) for row in zip(*columns)]

    def tracker_at(self, point: Floats) -> Tracker:
        return self.baseline.changed(**self.values_at(point[None])[0])

    def values_of(self, tracker: Tracker) -> Values:
        values = tracker.parameter_values()
        return {name: axis.recorded(values[name]) for name, axis in self.axes.items()}

    def point_of(self, tracker: Tracker) -> Floats:
        return np.array([self.axes[name].share_of(value) for name, value in self.values_of(tracker).items()])

    def _taken_from(self, other: Tracker) -> Tracker:
        values = {name: getattr(other, name) for name in self.axes if not other.is_absent(name)}
        return self.baseline.changed(
            **{name: own for name, own in values.items() if self.axes[name].allows(own)}
        )


def profile_for(tracker: Tracker | None, scene: Scene) -> Profile:
    """Ranges in seconds go by the rate at which the tracker steps, which can be above the detector's."""
    seen = tracker.as_seen(scene) if tracker else scene
    return replace(Profile.for_search(scene), fps=seen.fps / seen.stride)


def _axis(mark: Search | Choice, field: FieldInfo, profile: Profile) -> SearchAxis:
    if isinstance(mark, Choice):
        return ChoiceAxis((False, True) if bool in types_of(field) else get_args(field.annotation))
    lowest = max((limit.ge for limit in field.metadata if hasattr(limit, "ge")), default=-np.inf)
    highest = min((limit.le for limit in field.metadata if hasattr(limit, "le")), default=np.inf)
    return NumberAxis(mark.knots(profile).clip(lowest, highest), int in types_of(field), mark.log)


def _given_axis(low: float, high: float, mark: Any, field: FieldInfo, profile: Profile) -> SearchAxis:
    log = isinstance(mark, Search) and mark.log and low > 0
    # A user's parameter that is declared only by a whole default takes fractions where its range has any.
    is_whole = int in types_of(field) and not (low % 1 or high % 1)
    return NumberAxis(Search(low, high, log).knots(profile), is_whole, log, is_strict=True)
