"""One search: the baseline first, then batches from a sampler."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from vmtune.errors import InputError, unknown
from vmtune.trackers import Tracker
from vmtune.tuning.samplers import SAMPLERS
from vmtune.tuning.space import Space


@dataclass(frozen=True)
class Trial:
    tracker: Tracker
    score: float


def search(
    space: Space,
    score_all: Callable[[list[Tracker]], Sequence[float]],
    *,
    sampler: str,
    trials: int,
    seed: int,
) -> Iterator[list[Trial]]:
    """Yield each batch of trials as it is scored. The same arguments give the same trials."""
    if sampler not in SAMPLERS:
        raise unknown("sampler", sampler, SAMPLERS)
    if trials < 1 or not 0 <= seed < 2**32:
        raise InputError("trials must be at least 1, and the seed from 0 to 4294967295")
    yield [Trial(space.baseline, score_all([space.baseline])[0])]
    left = trials - 1
    proposals, scores = SAMPLERS[sampler](space.point_of(space.baseline), left, seed), None
    with suppress(StopIteration):  # a grid runs out
        while left and space.axes:
            trackers = space.trackers_at(proposals.send(scores)[:left])  # type: ignore[arg-type]
            scores = np.array(score_all(trackers))
            yield [Trial(tracker, float(score)) for tracker, score in zip(trackers, scores)]
            left -= len(trackers)


def best_of(trials: Sequence[Trial]) -> Trial:
    """The earliest of the best, so that the baseline wins a tie."""
    return max(trials, key=lambda trial: trial.score)
