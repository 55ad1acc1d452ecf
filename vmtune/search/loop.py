"""The ask and tell loop. Many searches run at once: while one waits for its scores, the others propose."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from optuna.samplers import BaseSampler

from vmtune.objectives.goal import Trial
from vmtune.search.front import best_of
from vmtune.search.objective import Objective
from vmtune.search.pacing import Step
from vmtune.search.robust import RobustSampler
from vmtune.search.samplers import Sampler, make_sampler
from vmtune.search.score_log import ScoreLog
from vmtune.search.scoring import Batch
from vmtune.trackers import Tracker
from vmtune.trackers.core.engine import Values


class Searcher:
    """It tries the baseline first, and then what its sampler proposes."""

    def __init__(
        self, name: str, objective: Objective, sampler: str | BaseSampler, trials: int, seed: int
    ) -> None:
        self.name, self.objective = name, objective
        self.trials: list[Trial] = []
        self.step = Step(trials, trials)
        """Without a deadline, the whole search is one step."""
        self.folds: list[Searcher] = []
        """The searches on parts of this one's footage."""
        self._most, self._first_trials = trials, objective.space.first_trials
        self._make_sampler = partial(make_sampler, sampler, objective.space, objective.goal, seed=seed)
        self._sampler: Sampler | None = None
        self._proposed: list[Values] = []
        self._told = 0

    @property
    def pick(self) -> Trial:
        return (
            self._sampler.pick(self.trials)
            if isinstance(self._sampler, RobustSampler)
            else best_of(self.trials)
        )

    @property
    def leader(self) -> int:
        """The place of the trial with the highest score."""
        return max(range(len(self.trials)), key=lambda place: self.trials[place].score)

    @property
    def is_at_stop(self) -> bool:
        most = self.step.stop if self.objective.space.axes else min(self.step.stop, len(self._first_trials))
        return len(self.trials) >= most

    def ask(self) -> list[Values]:
        """A step may end inside a sampler's batch, whose rest then waits for the next step."""
        done, stop = len(self.trials), self.step.stop
        if done < len(self._first_trials) or self.is_at_stop:
            return [tracker.parameter_values() for tracker in self._first_trials[done:stop]]
        self._sampler = self._sampler or self._make_sampler(trials=self.step.planned)
        if isinstance(self._sampler, RobustSampler) and done == self.step.planned - 1:
            if not all(fold.is_at_stop for fold in self.folds):
                return []
            self._catch_up(self._sampler)
            self._proposed = self._sampler.ask_mean([fold.pick.tracker for fold in self.folds])
        elif not self._proposed:
            self._catch_up(self._sampler)
            self._proposed = self._sampler.ask(self._most - done)
        asked, self._proposed = self._proposed[: stop - done], self._proposed[stop - done :]
        return asked

    def trackers_of(self, asked: list[Values]) -> list[Tracker]:
        space, first = self.objective.space, self._first_trials[len(self.trials) :]
        return first[: len(asked)] or [(space.taught or space.baseline).changed(**values) for values in asked]

    def tell(self, trials: list[Trial]) -> None:
        self.trials += trials

    def _catch_up(self, sampler: Sampler) -> None:
        if untold := self.trials[self._told :]:
            sampler.tell(untold)
        self._told = len(self.trials)


def run_searches(
    searchers: Sequence[Searcher], log: ScoreLog, on_batch: Callable[[Searcher, list[Trial]], None]
) -> None:
    """Batches finish in an order that no timing affects, so the result is the same for any workers."""
    running: deque[tuple[Searcher, list[Values], list[Tracker], list[Trial] | Batch]] = deque()

    def ask(searcher: Searcher) -> None:
        if asked := searcher.ask():
            trackers = searcher.trackers_of(asked)
            batch = log.recall(searcher.name, searcher.trackers_of) or searcher.objective.submit(trackers)
            running.append((searcher, asked, trackers, batch))

    for searcher in searchers:
        ask(searcher)
    while running:
        searcher, asked, trackers, batch = running.popleft()
        if isinstance(batch, Batch):
            batch = searcher.objective.trials(trackers, batch)
            log.record(searcher.name, asked, batch)
        searcher.tell(batch)
        ask(searcher)
        on_batch(searcher, batch)
        for waiting in () if running else searchers:  # a last trial waits for the folds' picks
            ask(waiting)
