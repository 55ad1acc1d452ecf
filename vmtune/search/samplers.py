"""One ask and tell interface, for any Optuna sampler and for vmtune's own."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from importlib.util import find_spec
from itertools import zip_longest
from threading import Lock, RLock
from typing import Any, Protocol

import numpy as np
import optuna
from optuna.samplers import BaseSampler
from optuna.trial import TrialState

from vmtune.errors import InputError, unknown
from vmtune.objectives.goal import Goal, Trial
from vmtune.objectives.measure import UNDEFINED
from vmtune.search.front import scalarised
from vmtune.search.recording import frozen_trial, new_study, scores_of
from vmtune.search.robust import RobustSampler
from vmtune.search.space import Space
from vmtune.search.strategies import BATCH, CmaEs, Grid, PolishedCmaEs, Sobol, Strategy
from vmtune.trackers.core.engine import Values

OPTUNA_BATCH, TPE_MEMORY = 4, 500
STRATEGIES = {"cmaes-peak": PolishedCmaEs, "sobol": Sobol, "random": Strategy, "grid": Grid}
OPTUNA_SAMPLERS: dict[str, Callable[[int], BaseSampler]] = {
    "tpe": lambda seed: optuna.samplers.TPESampler(seed=seed, n_startup_trials=BATCH),
    "gp": lambda seed: optuna.samplers.GPSampler(seed=seed),
    "nsga2": lambda seed: optuna.samplers.NSGAIISampler(seed=seed),
}
ROBUST = "cmaes"
SAMPLERS = [ROBUST, *STRATEGIES, *OPTUNA_SAMPLERS]


class Sampler(Protocol):
    def ask(self, most: int) -> list[Values]:
        """Propose a batch of parameters, which is empty once the sampler has run out."""

    def tell(self, trials: list[Trial]) -> None:
        """Learn from the batch that was last asked for, or from the first trials, for which nobody asked."""


def check_sampler(sampler: str | BaseSampler) -> None:
    if isinstance(sampler, str) and sampler not in SAMPLERS:
        raise unknown("sampler", sampler, SAMPLERS)
    if (sampler == "gp" or isinstance(sampler, optuna.samplers.GPSampler)) and not find_spec("torch"):
        raise InputError(
            "Optuna's gp sampler needs PyTorch, of which the CPU build is enough: pip install torch"
        )


def copy_of(sampler: str | BaseSampler) -> str | BaseSampler:
    """Searches never share a sampler, so that no fold learns from another. A copy gets locks of its own."""
    fresh = {type(Lock()): Lock, type(RLock()): RLock}
    parts = getattr(sampler, "__dict__", {}).values()
    held = (inner for part in parts for inner in (part, *getattr(part, "__dict__", {}).values()))
    try:
        return deepcopy(sampler, {id(lock): fresh[type(lock)]() for lock in held if type(lock) in fresh})
    except TypeError as error:
        raise InputError(
            f"each fold needs a copy of {type(sampler).__name__}, which cannot be made: {error}"
        ) from None


def make_sampler(sampler: str | BaseSampler, space: Space, goal: Goal, *, trials: int, seed: int) -> Sampler:
    objectives = len(goal.objectives)
    if sampler == ROBUST and goal.is_in_points:
        return RobustSampler(space, seed)
    if sampler == ROBUST:  # a mean of trials may break a constraint, and needs a known scale of scores
        sampler = "cmaes-peak"
    if isinstance(sampler, BaseSampler):
        return OptunaSampler(sampler, space, objectives)
    if sampler in OPTUNA_SAMPLERS:
        memory = TPE_MEMORY if sampler == "tpe" else None
        return OptunaSampler(OPTUNA_SAMPLERS[sampler](seed), space, objectives, memory)
    # Along a Pareto front the scores of different batches cannot be compared, so there is no best to polish.
    strategy = CmaEs if sampler == "cmaes-peak" and objectives > 1 else STRATEGIES[sampler]
    return CubeSampler(strategy, space, trials, seed)


class CubeSampler:
    def __init__(self, strategy: type[Strategy], space: Space, trials: int, seed: int) -> None:
        low, centre, high = space.region
        self._strategy = strategy((centre - low) / (high - low), trials - len(space.first_trials), seed)
        self._space, self._planned = space, trials
        self._trials: list[Trial] = []

    def ask(self, most: int) -> list[Values]:
        low, _, high = self._space.region
        return self._space.values_at(low + self._strategy.ask()[:most] * (high - low))

    def tell(self, trials: list[Trial]) -> None:
        was_asked = bool(self._trials)
        self._trials += trials
        if was_asked:
            self._strategy.tell(np.array(scalarised(self._trials, len(trials), self._planned)))


class OptunaSampler:
    """The sampler has a study of its own in memory, with the real distributions, objectives and constraints."""

    def __init__(
        self, sampler: BaseSampler, space: Space, objectives: int, memory: int | None = None
    ) -> None:
        self._space, self._memory, self._has_run_out = space, memory, False
        self._study = new_study(objectives, sampler=sampler)
        self._asked: list[optuna.Trial] = []

    def ask(self, most: int) -> list[Values]:
        # A sampler that walks through a finite set says only when it is told that it has come to the end.
        is_finite = isinstance(
            self._study.sampler, optuna.samplers.GridSampler | optuna.samplers.BruteForceSampler
        )
        size = 0 if self._has_run_out else 1 if is_finite else min(most, OPTUNA_BATCH)
        with self._sampler_faults():
            self._asked = [self._study.ask(dict(self._space.distributions)) for _ in range(size)]
        return [asked.params for asked in self._asked]

    def tell(self, trials: list[Trial]) -> None:
        for asked, trial in zip_longest(self._asked, trials):
            values = self._space.values_of(trial.tracker) if trial else {}
            if asked and asked.params == values:
                self._answer(asked, trial)
                continue
            if asked:  # a run is being resumed, and a sampler without a seed has proposed something new
                self._answer(asked, None)
            if trial and trial.score > UNDEFINED and self._contains(values):
                self._study.add_trial(frozen_trial(trial, values, self._space.distributions))
        if self._memory and len(self._study.get_trials(deepcopy=False)) >= self._memory:
            self._forget_worse_half()

    def _answer(self, asked: optuna.Trial, trial: Trial | None) -> None:
        scores = scores_of(trial) if trial and trial.score > UNDEFINED else None
        if trial and trial.figures:
            asked.set_constraint("violation", trial.constraint_violation)
        try:
            self._study.tell(asked, scores, TrialState.COMPLETE if scores else TrialState.FAIL)
        except RuntimeError as error:  # this is how `Study.stop` ends a study that is driven by ask and tell
            if "Study.stop" not in str(error):
                raise
            self._has_run_out = True

    def _contains(self, values: Values) -> bool:
        ranges: dict[str, Any] = self._space.distributions
        return all(
            values[name] in own.choices if hasattr(own, "choices") else own.low <= values[name] <= own.high
            for name, own in ranges.items()
        )

    def _forget_worse_half(self) -> None:
        """TPE slows with each trial that it remembers."""
        ranked = sorted(self._study.get_trials(False, [TrialState.COMPLETE]), key=lambda trial: trial.values)
        self._study = new_study(len(self._study.directions), sampler=self._study.sampler)
        self._study.add_trials(ranked[len(ranked) // 2 :])

    @contextmanager
    def _sampler_faults(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            cause = " ".join(str(error).split())
            raise InputError(
                f"{type(self._study.sampler).__name__} cannot run this search: {cause}"
            ) from error
