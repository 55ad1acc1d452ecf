"""Everything that the user chooses for a run. `vmtune.tune` describes each choice."""

from collections.abc import Callable
from math import inf
from numbers import Real
from pathlib import Path
from typing import Annotated, Any

from optuna.samplers import BaseSampler
from optuna.storages import BaseStorage
from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from vmtune.configs.files import Config
from vmtune.errors import InputError
from vmtune.formats.times import seconds_in
from vmtune.objectives.goal import Goal
from vmtune.records import Record
from vmtune.search.limits import Limits
from vmtune.search.samplers import check_sampler
from vmtune.trackers import Tracker
from vmtune.validation.inputs import Input
from vmtune.validation.splits import check_split

MOST_TIMED_TRIALS = 10_000
"""A time limit alone gives each search at most so many. More would only swell the result."""


def _listed(given: Any) -> list[Any]:
    return [] if given is None else [given] if isinstance(given, str) or callable(given) else list(given)


def _split_at_commas(given: Any) -> list[Any]:
    return [part for one in _listed(given) for part in (one.split(",") if isinstance(one, str) else [one])]


def _time_limit(given: Any) -> float | None:
    seconds = seconds_in(given.strip().lower()) if isinstance(given, str) else given
    if given is not None and not (isinstance(seconds, Real) and 0 < float(seconds) < inf):
        raise ValueError(f"{given!r} is not a time above 0, such as 90, 1:30, 10min or 2h")
    return seconds


def _unstored(default: Any = None) -> Any:
    return Field(default=default, exclude=True, repr=False)


class Options(Record):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    # The result depends on these, so a run stores them, and resumes only if they are the same.
    trackers: list[Config] = Field(default=[])
    """Planning finds these candidates. The first is the baseline, if the user names one."""
    start: Config | None = None
    borrowed: Config | None = None
    """For one camera of a fleet, the settings that the other cameras share."""
    objectives: Annotated[list[str | Callable[..., Any]], BeforeValidator(_split_at_commas)] = Field(
        default=[]
    )
    constraints: Annotated[list[str], BeforeValidator(_listed)] = Field(default=[])
    watch: Annotated[list[str], BeforeValidator(_split_at_commas)] = Field(default=[])
    fix: dict[str, bool | int | float | str | None] = Field(default={})
    ranges: dict[str, tuple[float, float]] = Field(default={})
    steps: bool = True
    trials: int = Tracker.usual_trials
    """With a timeout, this is the most that a search may have."""
    timeout: Annotated[float | None, BeforeValidator(_time_limit)] = None
    split: str | None = None
    """None cross-validates where the footage is long enough."""
    folds: int | None = None
    groups: Annotated[list[str], BeforeValidator(_listed)] = Field(default=[])
    sampler: str | BaseSampler = "cmaes"
    seed: int = 0
    per_scene: bool = False
    strict: bool = False

    # Planning turns these into the trackers and the inputs.
    tracker: str | Tracker | None = _unstored()
    baseline: Path | None = _unstored()
    target: str | None = _unstored()
    offline: bool = _unstored(False)
    allow_code: bool = _unstored(False)
    earlier_inputs: list[Input] | None = _unstored()
    """These are the scenes on which `start` was tuned."""
    events: Path | None = _unstored()
    true_events: Path | None = _unstored()
    time_unit: str | None = _unstored()

    # These change only how the run is carried out.
    jobs: int | None = _unstored()
    scheduler: str | None = _unstored()
    storage: str | BaseStorage | None = _unstored()
    out: Path | None = _unstored()
    force: bool = _unstored(False)
    other_inputs: list[Path] = _unstored([])
    """These are files besides the scenes' and the baseline that the run must not replace."""
    report: bool = _unstored(True)
    pictures: bool = _unstored(True)

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, values: Any) -> Any:
        return values | {"objectives": values["objective"]} if "objective" in values else values

    @property
    def limits(self) -> Limits:
        return Limits(self.fix, self.ranges, self.steps)

    def goal(self, *, labelled: bool) -> Goal:
        return Goal.of(self.objectives, self.constraints, self.watch, labelled=labelled)

    def check(self) -> None:
        """Refuse now what is wrong whatever the scenes are."""
        check_sampler(self.sampler)
        check_split(self.split, self.folds)
        self.goal(labelled=True)
        if self.trials < 1 or not 0 <= self.seed < 2**32:
            raise InputError("trials must be at least 1, and the seed from 0 to 4294967295")
        if self.offline and not self.steps:
            raise InputError("--offline adds steps of vmtune's own, which --no-steps leaves off: choose one")

    def for_trackers(self, trackers: list[Tracker]) -> Options:
        """Settle the trials and the timeout, where the user has not given the number of trials."""
        if "trials" in self.model_fields_set:
            return self
        usual = max(filter(None, (tracker.usual_timeout for tracker in trackers)), default=None)
        enough = self.trials if self.ranges else max(tracker.usual_trials for tracker in trackers)
        trials = MOST_TIMED_TRIALS if self.timeout else enough
        return self.model_copy(update={"trials": trials, "timeout": self.timeout or usual})

    def stored(self, trackers: list[Tracker], start: Tracker | None, goal: Goal) -> Options:
        """Return what a run records, with the choices that planning made, and names in place of objects."""
        values = {
            name: getattr(self, name) for name, field in Options.model_fields.items() if not field.exclude
        }
        chosen = {
            "trackers": trackers,
            "start": start,
            "objectives": [measure.name for measure in goal.objectives],
            "constraints": [*map(str, goal.constraints)],
            "watch": [measure.name for measure in goal.watched],
            "sampler": self.sampler if isinstance(self.sampler, str) else type(self.sampler).__name__,
        }
        return Options(**values | chosen)
