"""The paired gain over the baseline, its interval, and whether to ship."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from vmtune.metrics import Counts
from vmtune.tuning.measures import Measure
from vmtune.tuning.scoring import total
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
    def of(pairs: Sequence[Pair], measure: Measure) -> "Gain":
        """Each pair is from a different part of the footage."""
        baseline, tuned = Pair.pooled(pairs)
        before, after = measure.value(baseline), measure.value(tuned)
        return Gain(
            baseline=before,
            tuned=after,
            gain=after - before,
            interval=_interval(pairs, measure) if len(pairs) > 1 else None,
            parts=len(pairs),
            cautious_gain=measure.merit(tuned, baseline) - before,
            gain_range=measure.gain_range(tuned, baseline),
        )

    @property
    def is_clear(self) -> bool:
        return self.interval is not None and self.interval[0] > 0 and self.cautious_gain > 0


def _interval(pairs: Sequence[Pair], measure: Measure) -> tuple[float, float]:
    """A jackknife, since scores are ratios of pooled counts, with Student's t, since parts are few.

    One large gain widens that on both sides. So it is cut to the range of the parts' own gains, which
    from five parts on is itself an interval of at least 94%.
    """
    from scipy.special import stdtrit

    def gain_on(parts: Sequence[Pair]) -> float:
        pooled = Pair.pooled(parts)
        return measure.value(pooled.tuned) - measure.value(pooled.baseline)

    count, gain, own = len(pairs), gain_on(pairs), [gain_on([pair]) for pair in pairs]
    rests = [gain_on([*pairs[:left_out], *pairs[left_out + 1 :]]) for left_out in range(count)]
    margin = float(stdtrit(count - 1, 1 - (1 - CONFIDENCE) / 4) * np.sqrt((count - 1) * np.var(rests)))
    if count >= 5 and min(own) < gain < max(own):
        return max(gain - margin, min(own)), min(gain + margin, max(own))
    return gain - margin, gain + margin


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
