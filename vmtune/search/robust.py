"""The default sampler, which looks for settings that hold on other footage.

The best of many trials owes much to a few lucky links. So the last trial is a mean of the good ones, drawn back
towards the start where the footage is short, and that mean is the pick. The search on everything also averages in
the folds' picks, each of which had other luck.
"""

import numpy as np

from vmtune.arrays import Floats
from vmtune.objectives.goal import FAILED, Trial
from vmtune.search.front import best_of
from vmtune.search.space import Space
from vmtune.search.strategies import BATCH, CmaEs
from vmtune.trackers import Tracker
from vmtune.trackers.core.engine import Values
from vmtune.trackers.ranges import Lifetime

TEMPERATURE = 1.5
"""A trial's weight in the mean falls by a factor of e for so many points under the best."""
MEASURED_LEAD = 2.0
"""The points by which the baseline must beat the measured settings, for the search to start from it."""
LEAST_LUCK = 3.0
"""The points by which the best trial may lead the mean, however long the footage is."""
START_WORTH, EARLIER_WORTH = 10.0, 100.0
"""The object-seconds of footage that weigh as much as the start, and as an earlier result."""


def mean_of_good(points: Floats, scores: Floats) -> Floats:
    return np.average(points, axis=0, weights=np.exp((scores - scores.max()) / TEMPERATURE))


class RobustSampler:
    def __init__(self, space: Space, seed: int) -> None:
        self._space, self._seed = space, seed
        self._points: list[Floats] = []
        self._scores: list[float] = []

    def ask(self, most: int) -> list[Values]:
        return self._asked(self._strategy.ask()[: most - 1])

    def ask_mean(self, others: list[Tracker]) -> list[Values]:
        """`others` are the picks on parts of the same footage. Those are too short to judge lifetimes by."""
        own, marks = self._mean(), self._start.marks()
        together = np.mean([own, *map(self._space.point_of, others)], axis=0)
        is_lifetime = [isinstance(marks.get(name), Lifetime) for name in self._space.axes]
        return self._asked(np.where(is_lifetime, own, together)[None])

    def tell(self, trials: list[Trial]) -> None:
        if not self._points:  # these are the first trials, for which nobody asked
            self._start = max(trials, key=self._standing).tracker
            self._strategy = CmaEs(self._space.point_of(self._start), 0, self._seed, inward=0.1)
            return
        self._scores += [trial.score for trial in trials]
        del self._points[len(self._scores) :]  # a deadline can cut the last batch short
        if len(trials) == BATCH:
            self._strategy.tell(np.array(self._scores[-BATCH:]))

    def pick(self, trials: list[Trial]) -> Trial:
        """The mean can fall between two kinds of good settings. The best trial then leads by more than luck gives."""
        steady, best = best_of([trials[0], trials[-1]]), best_of(trials)
        return best if best.score - steady.score > LEAST_LUCK + self._luck else steady

    @property
    def _luck(self) -> float:
        """The points by which settings can lead on so much footage, and yet be no better."""
        return 40 / np.sqrt(1 + self._space.object_seconds)

    def _asked(self, points: Floats) -> list[Values]:
        self._points += [*points]
        kept = self._start.parameter_values()
        return [kept | values for values in self._space.values_at(points)]

    def _standing(self, trial: Trial) -> float:
        leads = {self._space.measured: MEASURED_LEAD, self._space.start: MEASURED_LEAD + 2 * self._luck}
        return trial.score + leads.get(trial.tracker, 0.0)

    def _mean(self) -> Floats:
        start = self._space.point_of(self._start)
        if max(self._scores, default=FAILED) == FAILED:
            return start
        worth = EARLIER_WORTH if self._start == self._space.start else START_WORTH
        found = mean_of_good(np.array(self._points), np.array(self._scores))
        seconds = self._space.object_seconds
        return start + (found - start) * seconds / (seconds + worth)
