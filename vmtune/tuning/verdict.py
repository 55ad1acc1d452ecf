"""The paired gain over the baseline, its interval, and whether to ship."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from vmtune.metrics import Counts
from vmtune.tuning.goal import Figures, Goal
from vmtune.tuning.measures import Measure
from vmtune.tuning.scoring import total
from vmtune.tuning.search import Trial
from vmtune.tuning.settings import Record

CONFIDENCE = 0.9
"""Of two intervals together, each of which misses about half as often."""
Verdict = Literal["ship", "keep", "unvalidated"]


class Pair(NamedTuple):
    """Two settings on the same footage."""

    baseline: Counts
    tuned: Counts

    @staticmethod
    def pooled(pairs: Iterable["Pair"]) -> "Pair":
        return Pair(*map(total, zip(*pairs)))


class Gain(Record):
    baseline: float
    tuned: float
    gain: float
    interval: tuple[float, float] | None
    """At `CONFIDENCE`, from the spread between parts. None where there is only one part."""
    parts: int
    cautious_gain: float
    """The gain in what the search maximises. With labels it is the gain."""
    gain_range: tuple[float, float] | None
    """Where the true gain probably lies, for a measure that only estimates it."""

    @staticmethod
    def of(pairs: Sequence[Pair], measure: Measure, pieces: Sequence[Pair] = ()) -> "Gain":
        """Each pair is from a different part of the footage. `pieces` are the same parts, cut shorter.

        Short pieces hide identity changes, so they give only the interval, which is widened to lie around
        the gain of the whole parts as it does around their own.
        """
        pieces = pieces or pairs
        baseline, tuned = Pair.pooled(pairs)
        before, after = measure.value(baseline), measure.value(tuned)
        interval = None
        if len(pieces) > 1:
            (low, high), shift = _interval(pieces, measure), after - before - _gain_on(pieces, measure)
            interval = low + min(shift, 0), high + max(shift, 0)
        return Gain(
            baseline=before,
            tuned=after,
            gain=after - before,
            interval=interval,
            parts=len(pieces),
            cautious_gain=measure.merit(tuned, baseline) - before,
            gain_range=measure.gain_range(tuned, baseline),
        )

    @property
    def is_clear(self) -> bool:
        return self.interval is not None and self.interval[0] > 0 and self.cautious_gain > 0


def _gain_on(parts: Sequence[Pair], measure: Measure) -> float:
    pooled = Pair.pooled(parts)
    return measure.value(pooled.tuned) - measure.value(pooled.baseline)


def _interval(pairs: Sequence[Pair], measure: Measure) -> tuple[float, float]:
    """A jackknife, since scores are ratios of pooled counts, with Student's t, since parts are few.

    One large gain widens that on both sides. So it is cut to the range of the parts' own gains, which
    from five parts on is itself an interval of at least 94%.
    """
    from scipy.special import stdtrit

    gain_on = partial(_gain_on, measure=measure)
    count, gain, own = len(pairs), gain_on(pairs), [gain_on([pair]) for pair in pairs]
    rests = [gain_on([*pairs[:left_out], *pairs[left_out + 1 :]]) for left_out in range(count)]
    margin = float(stdtrit(count - 1, 1 - (1 - CONFIDENCE) / 4) * np.sqrt((count - 1) * np.var(rests)))
    if count >= 5 and min(own) < gain < max(own):
        return max(gain - margin, min(own)), min(gain + margin, max(own))
    return gain - margin, gain + margin


def decide_within(
    goal: Goal, tuned: Trial, unseen: tuple[Figures, Figures] | None, usual: tuple[Verdict, str]
) -> tuple[Verdict, str]:
    """Constraints outrank the objective. `unseen` has the baseline's held-out figures and the tuned ones."""
    if tuned.excess:
        broken = (str(own) for own in goal.constraints if own.excess(tuned.figures[own.measure]))
        return "keep", f"no setting that was tried meets {' and '.join(broken)}"
    if unseen is None:
        return usual
    before, after = map(goal.excess, unseen)
    if after < before:
        how = (
            "come nearer to the constraints than the baseline, but miss"
            if after
            else "alone meet the constraints"
        )
        return "ship", f"the tuned settings {how} on footage that the search did not see"
    if after > before:
        return "keep", "the tuned settings break a constraint on footage that the search did not see"
    if usual[0] == "ship" and goal.loses(unseen[1], unseen[0]):
        return (
            "keep",
            f"the gain costs some {goal.objectives[1].title} on footage that the search did not see",
        )
    return usual


def decide(held_out: Gain | None, measure: Measure, *, changed: bool) -> tuple[Verdict, str]:
    """The verdict and its reason. `changed` says whether the search on everything beat the baseline."""
    if not changed:
        why = "no setting that was tried scores above the baseline"
        if not measure.needs_labels:
            why = (
                "no setting that was tried is sure to beat the baseline, as far as can be told without labels"
            )
        return "keep" if held_out else "unvalidated", why
    if held_out is None:
        return "unvalidated", "the gain was measured on the frames that were tuned on"
    if held_out.is_clear:
        return "ship", "the gain holds on footage that the search did not see"
    if held_out.gain <= 0:
        return "keep", "tuning gained nothing on footage that the search did not see"
    if held_out.cautious_gain <= 0:
        return "keep", "the estimated gain does not hold under every plausible reading of the footage"
    return "keep", "the gain on footage that the search did not see could be chance"
