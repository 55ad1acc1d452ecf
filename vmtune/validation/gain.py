"""The paired gain over the baseline, and its interval."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from vmtune.metrics import Counts
from vmtune.objectives.goal import total
from vmtune.objectives.measure import Measure
from vmtune.records import Record

CONFIDENCE = 0.9
"""The interval is the overlap of two, each of which misses about half as often as this allows."""


class Pair(NamedTuple):
    """The counts of two settings on the same footage."""

    baseline: Counts
    tuned: Counts

    @staticmethod
    def pooled(pairs: Iterable[Pair]) -> Pair:
        return Pair(*map(total, zip(*pairs)))


class Gain(Record):
    baseline: float
    tuned: float
    gain: float
    interval: tuple[float, float] | None
    """It holds at `CONFIDENCE`, by the spread between parts, and is None where there is only one part."""
    parts: int
    cautious_gain: float
    """What is left of it if the estimate errs, which the strict verdict asks about. With labels it is the gain."""
    gain_range: tuple[float, float] | None
    """Where the true gain probably lies, for a measure that only estimates it."""

    @staticmethod
    def of(pairs: Sequence[Pair], measure: Measure, pieces: Sequence[Pair] = ()) -> Gain:
        """Each pair is from a different part of the footage. `pieces` are the same parts, cut shorter.

        Short pieces hide identity changes, so they give only the interval, which is widened to lie around
        the gain of the whole parts as it does around their own.
        """
        pieces = pieces or pairs
        baseline, tuned = Pair.pooled(pairs)
        before, after = measure.score(baseline), measure.score(tuned)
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
            cautious_gain=measure.cautious_gain(tuned, baseline),
            gain_range=measure.gain_range(tuned, baseline),
        )

    @property
    def is_clear(self) -> bool:
        return self.interval is not None and self.interval[0] > 0 and self.cautious_gain > 0


def _gain_on(parts: Sequence[Pair], measure: Measure) -> float:
    pooled = Pair.pooled(parts)
    return measure.score(pooled.tuned) - measure.score(pooled.baseline)


def _interval(pairs: Sequence[Pair], measure: Measure) -> tuple[float, float]:
    """Use a jackknife, since scores are ratios of pooled counts, with Student's t, since parts are few.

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
