"""Samplers propose batches of points in the unit cube, and are sent back the scores.

Batches have a fixed size, so a search gives the same result however many workers score it.
"""

from collections.abc import Callable, Generator
from itertools import count, product
from operator import attrgetter
from typing import Any

import numpy as np

from vmtune.arrays import Floats

BATCH = 16
MOST_POLISHED = 20 * BATCH
TPE_BATCH, TPE_MEMORY = 4, 500
Proposals = Generator[Floats, Floats, None]
Sampler = Callable[[Floats, int, int], Proposals]
"""Takes the baseline's point, the number of trials to propose, and the seed."""


def cmaes(baseline: Floats, trials: int, seed: int) -> Proposals:
    """CMA-ES from near the baseline, restarted from a random point whenever it has converged.

    This is the library behind Optuna's `CmaEsSampler`, whose bookkeeping would cost as much as a trial.
    """
    from cmaes import CMA

    random = np.random.default_rng(seed)
    # CMA-ES needs two dimensions; a spare one does no harm.
    centre = np.resize(0.25 + baseline / 2, max(2, len(baseline)))
    while True:
        strategy = CMA(centre, sigma=0.2, population_size=BATCH, seed=int(random.integers(2**31)))
        for _ in range(4 * len(centre) + 20):
            points = np.array([strategy.ask() for _ in range(BATCH)])
            scores = yield _mirrored(points[:, : len(baseline)])
            strategy.tell(list(zip(points, -scores)))
            if strategy.should_stop():
                break
        centre = random.uniform(0.2, 0.8, len(centre))


def _mirrored(points: Floats) -> Floats:
    """Fold space onto the cube, with a margin in which the ends of each range are tried."""
    return (1.1 * (1 - np.abs(points % 2 - 1)) - 0.05).clip(0, 1)


def polished(proposals: Proposals, trials: int, seed: int) -> Proposals:
    """Give the end of a search to changing a few parameters of its best point, and ever fewer.

    A tracker's score is rugged, and a strategy that moves every parameter at once settles slowly.
    """
    random, last = np.random.default_rng(seed), min(trials // 2, MOST_POLISHED)
    points = next(proposals)
    best, best_score, left = points[0], -np.inf, trials
    while True:
        scores = yield points
        if scores.max() >= best_score:
            best, best_score = points[scores.argmax()], scores.max()
        left -= len(points)
        if left > last:
            points = proposals.send(scores)
        else:
            moved = random.random((BATCH, len(best))) < 0.1 + 0.2 * left / last
            moved[np.arange(BATCH), random.integers(len(best), size=BATCH)] = True
            points = (best + moved * random.normal(0, 0.2, moved.shape)).clip(0, 1)


def tpe(baseline: Floats, trials: int, seed: int) -> Proposals:
    """TPE slows with each trial that it remembers, so from time to time it forgets the worse half."""
    import optuna

    cube = {str(axis): optuna.distributions.FloatDistribution(0, 1) for axis in range(len(baseline))}
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=BATCH)
    kept: list[Any] = []
    while True:
        study = optuna.create_study(direction="maximize", sampler=sampler)
        study.add_trials(kept)
        for _ in range(len(kept), TPE_MEMORY, TPE_BATCH):
            batch = [study.ask(dict(cube)) for _ in range(TPE_BATCH)]
            scores = yield np.array([[trial.params[axis] for axis in cube] for trial in batch])
            for trial, score in zip(batch, scores):
                study.tell(trial, score)
        kept = sorted(study.get_trials(deepcopy=False), key=attrgetter("value"))[TPE_MEMORY // 2 :]


def sobol(baseline: Floats, trials: int, seed: int) -> Proposals:
    from scipy.stats import qmc

    sequence = qmc.Sobol(len(baseline), rng=seed)
    while True:
        yield sequence.random(BATCH)


def random(baseline: Floats, trials: int, seed: int) -> Proposals:
    generator = np.random.default_rng(seed)
    while True:
        yield generator.random((BATCH, len(baseline)))


def grid(baseline: Floats, trials: int, seed: int) -> Proposals:
    """The finest full grid that fits the trials. Parameters that get one level stay at the baseline."""
    levels = np.ones(len(baseline), int)
    for turn in count():
        axis = turn % len(levels)
        if levels.prod() // levels[axis] * (levels[axis] + 1) > trials:
            break
        levels[axis] += 1
    ticks = [(np.arange(n) + 0.5) / n if n > 1 else [own] for n, own in zip(levels, baseline)]
    points = np.array(list(product(*ticks)))
    for first in range(0, len(points), BATCH):
        yield points[first : first + BATCH]


SAMPLERS: dict[str, Sampler] = {sampler.__name__: sampler for sampler in (cmaes, tpe, sobol, random, grid)}
DEFAULT_SAMPLER = "cmaes"
