"""Fitting the number of trials to a deadline.

The searches advance side by side, in steps. The first step scores the baseline, and its cost gives the first plan.
Other settings can cost many times as much, so each later step corrects that plan.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from vmtune.search.deadline import Deadline, now
from vmtune.search.score_log import ScoreLog

SPARE_SHARE = 0.05
"""This much of the time is kept for writing the result, and so much more may be taken to finish a run properly."""
MOST_KEPT_SHARE = 0.25
"""At most this much is kept for the report, or for undoing idle changes, which matter less than the search."""
STEPS_AHEAD = 4
"""A step takes at most one part in so many of the trials that are left, so that a wrong estimate costs little."""
STEP_SECONDS = 2.0
"""A longer step would save no overhead, and would hide a dear setting among cheap ones."""


class Step(NamedTuple):
    planned: int
    """The trials that each search is now expected to have in the end."""
    stop: int
    """The trials that it has after this step."""


class Workload(NamedTuple):
    """What follows the searches is counted in rounds. A round is one trial in every search."""

    testing: float
    """The rounds that testing and reporting take for the baseline, and again for the picks."""
    undoing: float
    """The rounds that undoing idle changes takes."""
    parallel: int
    """So many rounds can run at once."""
    report_seconds: float
    """The time that the report takes apart from its tracking."""


@dataclass
class Pace:
    """Each decision goes into the log, so a resumed run takes the same steps as far as it had come."""

    deadline: Deadline
    workload: Workload
    most_trials: int
    log: ScoreLog
    leaders: Callable[[], list[int]]
    """It gives the place of each search's best trial so far."""
    _costs: list[float] = field(default_factory=list)
    """The seconds of each round so far."""

    def steps(self) -> Iterator[Step]:
        """The time until the next step is asked for counts as a step's cost."""
        while (step := Step(*self.log.decision("step", self._next_step()))).stop > len(self._costs):
            began, rounds = now(), step.stop - len(self._costs)
            yield step
            measured = now() - began
            seconds = self.log.decision("seconds", measured)
            self.deadline.count(seconds - measured)
            self._costs += [max(seconds / rounds, 1e-9)] * rounds
            if step.stop == step.planned:
                return

    def has_time_to_undo(self) -> bool:
        """The last trial is often the pick, so its cost counts too."""
        cost = max(self._cost_of_picks(), self._costs[-1])
        needed = self.workload.undoing * cost + self._testing_seconds(cost)
        return self.log.decision("undo", needed <= self.deadline.left + SPARE_SHARE * self.deadline.seconds)

    def _next_step(self) -> Step:
        if not (done := len(self._costs)):
            return Step(self.most_trials, 1)
        cost = fmean(self._costs)
        # A search that has begun needs one more trial, in which the default sampler tries its mean.
        planned = min(self.most_trials, done + max(int(self._search_seconds() / cost), int(done > 1)))
        if planned - done <= 1:
            return Step(planned, planned)
        size = min(done, (planned - done) // STEPS_AHEAD, int(STEP_SECONDS / cost))
        return Step(planned, min(done + max(size, self.workload.parallel), planned - 1))

    def _search_seconds(self) -> float:
        """The time that is left, less what must follow the searches."""
        cost, most_kept = self._cost_of_picks(), MOST_KEPT_SHARE * self.deadline.seconds
        undoing = self.workload.undoing * cost
        return self.deadline.left - (
            SPARE_SHARE * self.deadline.seconds
            + self._testing_seconds(cost)
            + min(self.workload.report_seconds, most_kept)
            + (undoing if undoing <= most_kept else 0)  # a part of it would be of no use
        )

    def _cost_of_picks(self) -> float:
        """The best settings are often among the dearest. A later trial may still take the lead."""
        timed = (self._costs[place] for place in self.leaders() if place < len(self._costs))
        return max([fmean(self._costs), *timed])

    def _testing_seconds(self, cost_of_picks: float) -> float:
        return self.workload.testing * (self._costs[0] + cost_of_picks)
