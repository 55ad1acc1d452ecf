"""vmtune's own samplers, which ask for whole batches of points in the unit cube.

Optuna's bookkeeping for each parameter would cost as much as a trial, so these do without it.
"""

from itertools import count, product

import numpy as np

from vmtune.arrays import Floats

BATCH = 16
"""Batches have a fixed size, so a search gives the same result however many workers score it."""
MOST_POLISHED = 20 * BATCH


class Strategy:
    """`centre` is the baseline's point. This base class draws points at random."""

    def __init__(self, centre: Floats, trials: int, seed: int) -> None:
        self.dimensions, self.random = len(centre), np.random.default_rng(seed)

    def ask(self) -> Floats:
        return self.random.random((BATCH, self.dimensions))

    def tell(self, scores: Floats) -> None:
        pass


class CmaEs(Strategy):
    """CMA-ES from near the baseline, restarted from a random point whenever it has converged.

    It runs on the library behind Optuna's `CmaEsSampler`.
    """

    def __init__(self, centre: Floats, trials: int, seed: int, inward: float = 0.5) -> None:
        """The first mean lies that share of the way from `centre` to the cube's middle."""
        super().__init__(centre, trials, seed)
        # CMA-ES needs two dimensions, and a spare one does no harm.
        self._restart(np.resize(inward / 2 + (1 - inward) * centre, max(2, len(centre))))

    def ask(self) -> Floats:
        self._points = np.array([self._cma.ask() for _ in range(BATCH)])
        # Space is folded onto the cube, with a margin in which the ends of each range are tried.
        return (1.1 * (1 - np.abs(self._points[:, : self.dimensions] % 2 - 1)) - 0.05).clip(0, 1)

    def tell(self, scores: Floats) -> None:
        self._cma.tell(list(zip(self._points, -scores)))
        if self._cma.should_stop() or self._cma.generation == 4 * self._cma.dim + 20:
            self._restart(self.random.uniform(0.2, 0.8, self._cma.dim))

    def _restart(self, mean: Floats) -> None:
        from cmaes import CMA

        self._cma = CMA(mean, sigma=0.2, population_size=BATCH, seed=int(self.random.integers(2**31)))


class PolishedCmaEs(Strategy):
    """It gives the end of a search to changing a few parameters of the best point, and ever fewer.

    A tracker's score is rugged, and a strategy that moves every parameter at once settles slowly.
    """

    def __init__(self, centre: Floats, trials: int, seed: int) -> None:
        super().__init__(centre, trials, seed)
        self._cmaes, self._left, self._polished = (
            CmaEs(centre, trials, seed),
            trials,
            min(trials // 2, MOST_POLISHED),
        )
        self._best, self._best_score = centre, -np.inf

    def ask(self) -> Floats:
        if self._left > self._polished:
            self._points = self._cmaes.ask()
        else:
            moved = self.random.random((BATCH, self.dimensions)) < 0.1 + 0.2 * self._left / self._polished
            moved[np.arange(BATCH), self.random.integers(self.dimensions, size=BATCH)] = True
            self._points = (self._best + moved * self.random.normal(0, 0.2, moved.shape)).clip(0, 1)
        return self._points

    def tell(self, scores: Floats) -> None:
        if scores.max() >= self._best_score:
            self._best, self._best_score = self._points[scores.argmax()], scores.max()
        self._left -= len(scores)
        if self._left > self._polished:
            self._cmaes.tell(scores)


class Sobol(Strategy):
    def __init__(self, centre: Floats, trials: int, seed: int) -> None:
        from scipy.stats import qmc

        self._sequence = qmc.Sobol(len(centre), rng=seed)

    def ask(self) -> Floats:
        return self._sequence.random(BATCH)


class Grid(Strategy):
    """The finest full grid that fits the trials. Parameters that get one level stay at the baseline."""

    def __init__(self, centre: Floats, trials: int, seed: int) -> None:
        levels = np.ones(len(centre), int)
        for turn in count():
            axis = turn % len(levels)
            if levels.prod() // levels[axis] * (levels[axis] + 1) > trials:
                break
            levels[axis] += 1
        ticks = [(np.arange(n) + 0.5) / n if n > 1 else [own] for n, own in zip(levels, centre)]
        self._points = np.array(list(product(*ticks)))

    def ask(self) -> Floats:
        batch, self._points = np.split(self._points, [BATCH])
        return batch
