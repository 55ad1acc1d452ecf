"""Fitting the number of trials to a deadline.

The searches advance side by side, in steps. The first step scores the baseline, and its cost gives the first plan.
Other settings can cost many times as much, so each later step corrects that plan.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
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
    _done: int = 0
    _seconds: float = 0.0
    _costs: list[float] = field(default_factory=list)
    """The seconds of a round, in each step."""

    def steps(self) -> Iterator[Step]:
        """The time until the next step is asked for counts as a step's cost."""
        while (step := Step(*self.log.decision("step", self._next_step()))).stop > self._done:
            began = now()
            yield step
            measured = now() - began
            seconds = self.log.decision("seconds", measured)
            self.deadline.count(seconds - measured)
            self._costs.append(seconds / (step.stop - self._done))
            self._done, self._seconds = step.stop, self._seconds + seconds
            if step.stop == step.planned:
                return

    def has_time_to_undo(self) -> bool:
        """The last trial is usually the pick, so its cost is the best guide."""
        cost = self._costs[-1] if self._costs else 0.0
        needed = self.workload.undoing * cost + self._testing_seconds(cost)
        return self.log.decision("undo", needed <= self.deadline.left + SPARE_SHARE * self.deadline.seconds)

    def _next_step(self) -> Step:
        done = self._done
        if not done:
            return Step(self.most_trials, 1)
        # A search that has begun needs one more trial, in which the default sampler tries its mean.
        planned = min(self.most_trials, done + max(self._affordable(), int(done > 1)))
        if planned - done <= 1:
            return Step(planned, planned)
        size = min(done, (planned - done) // STEPS_AHEAD, int(STEP_SECONDS / self._mean_cost))
        return Step(planned, min(done + max(size, self.workload.parallel), planned - 1))

    @property
    def _mean_cost(self) -> float:
        return max(self._seconds / self._done, 1e-9)

    def _affordable(self) -> int:
        """The picks may be among the dearest settings."""
        cost = self._mean_cost
        undoing, most_kept = self.workload.undoing * cost, MOST_KEPT_SHARE * self.deadline.seconds
        kept = (
            SPARE_SHARE * self.deadline.seconds
            + self._testing_seconds(max(self._costs))
            + min(self.workload.report_seconds, most_kept)
            + (undoing if undoing <= most_kept else 0)  # half of it would be of no use
        )
        return int((self.deadline.left - kept) / cost)

    def _testing_seconds(self, cost_of_picks: float) -> float:
        return self.workload.testing * (sum(self._costs[:1]) + cost_of_picks)
