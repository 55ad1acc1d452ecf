"""The ask and tell loop. Many searches run at once: while one waits for its scores, the others propose."""

from collections import deque
from collections.abc import Callable, Sequence

from optuna.samplers import BaseSampler

from vmtune.objectives.goal import Trial
from vmtune.search.front import best_of
from vmtune.search.objective import Objective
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
        self.name, self.objective, space = name, objective, objective.space
        self.trials: list[Trial] = []
        self._planned = trials
        self._sampler: Sampler | None = None
        if space.axes and trials > len(space.first_trials):
            self._sampler = make_sampler(sampler, space, objective.goal, trials=trials, seed=seed)

    @property
    def pick(self) -> Trial:
        return (
            self._sampler.pick(self.trials)
            if isinstance(self._sampler, RobustSampler)
            else best_of(self.trials)
        )

    def ask(self) -> list[Values]:
        left = self._planned - len(self.trials)
        if not self.trials:
            return [tracker.parameter_values() for tracker in self.objective.space.first_trials[:left]]
        return self._sampler.ask(left) if self._sampler and left > 0 else []

    def trackers_of(self, asked: list[Values]) -> list[Tracker]:
        space = self.objective.space
        if not self.trials:
            return space.first_trials[: len(asked)]
        return [(space.taught or space.baseline).changed(**values) for values in asked]

    def tell(self, trials: list[Trial]) -> None:
        self.trials += trials
        if self._sampler and len(self.trials) < self._planned:
            self._sampler.tell(trials)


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
