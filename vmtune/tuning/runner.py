"""Many searches at once: while one waits for its scores, the others propose."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from vmtune.errors import notice
from vmtune.metrics import Counts
from vmtune.trackers import Tracker
from vmtune.trackers.base import TrackerFailure
from vmtune.tuning.clips import Clip, Outcome
from vmtune.tuning.folder import Ledger
from vmtune.tuning.front import steering
from vmtune.tuning.scoring import Scorer, total
from vmtune.tuning.search import FAILED, Trial, batches
from vmtune.tuning.settings import Settings
from vmtune.tuning.space import Space


@dataclass(eq=False)
class Search:
    name: str
    space: Space
    clips: Sequence[Clip]
    """All that the search sees. A clip that is listed twice counts twice."""
    baseline: Counts
    """Of the settings to beat, on those clips."""
    rate: Callable[[Tracker, Counts, Counts], Trial]
    """Makes a trial from its counts and the baseline's."""
    trials: list[Trial] = field(default_factory=list)


def run_searches(
    searches: Sequence[Search], scorer: Scorer, settings: Settings, ledger: Ledger
) -> Iterator[tuple[Search, list[Trial]]]:
    """Yield each batch as it is scored, in an order that no timing affects."""
    queue = deque((search, _steps(search, scorer, settings, ledger)) for search in searches)
    while queue:
        search, steps = turn = queue.popleft()
        if (batch := next(steps, None)) is not None:
            queue.append(turn)
            search.trials += batch
            yield search, batch


def _steps(search: Search, scorer: Scorer, settings: Settings, ledger: Ledger) -> Iterator[list[Trial]]:
    """Each step starts a batch on the workers before it hands over the one before."""
    proposed = batches(
        search.space,
        sampler=settings.sampler,
        trials=settings.trials,
        seed=settings.seed,
        shifting="," in settings.objective,
    )
    trackers: list[Tracker] | None = next(proposed)
    finished: list[Trial] = []
    every: list[Trial] = []
    while trackers:
        wait = _start(search, trackers, scorer, ledger)
        yield finished
        finished = wait()
        every += finished
        try:
            trackers = proposed.send(steering(every, len(finished), settings.trials))
        except StopIteration:
            trackers = None
    yield finished


def _start(
    search: Search, trackers: list[Tracker], scorer: Scorer, ledger: Ledger
) -> Callable[[], list[Trial]]:
    if known := ledger.recall(search.name):
        return lambda: [
            Trial(tracker, *(row if isinstance(row, list) else [row]))
            for tracker, row in zip(trackers, known)
        ]
    pending = scorer.start(search.clips, trackers)

    def rate(tracker: Tracker, outcomes: Sequence[Outcome]) -> Trial:
        for outcome in outcomes:
            if isinstance(outcome, TrackerFailure):
                notice(f"a trial failed, and the search goes on: {outcome}")
                return Trial(tracker, FAILED)
        return search.rate(tracker, total(outcomes), search.baseline)

    def wait() -> list[Trial]:
        outcomes = pending()
        trials = [*map(rate, trackers, zip(*(outcomes[clip] for clip in search.clips)))]
        ledger.record(search.name, [*map(_ledger_row, trials)])
        return trials

    return wait


def _ledger_row(trial: Trial) -> Any:
    return (
        [trial.score, trial.second, trial.excess, trial.figures, trial.loses]
        if trial.figures
        else trial.score
    )
