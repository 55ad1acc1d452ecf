"""The paired gain over the baseline, its interval, and whether to ship."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from vmtune.metrics import Counts
from vmtune.tuning.measures import Measure
from vmtune.tuning.scoring import total
from vmtune.tuning.settings import Record

CONFIDENCE = 0.95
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
        margin = _margin(pairs, measure) if len(pairs) > 1 else None
        return Gain(
            baseline=before,
            tuned=after,
            gain=after - before,
            interval=None if margin is None else (after - before - margin, after - before + margin),
            parts=len(pairs),
            cautious_gain=measure.merit(tuned, baseline) - before,
            gain_range=measure.gain_range(tuned, baseline),
        )

    @property
    def is_clear(self) -> bool:
        return self.interval is not None and self.interval[0] > 0 and self.cautious_gain > 0


def _margin(pairs: Sequence[Pair], measure: Measure) -> float:
    """A jackknife, since scores are ratios of pooled counts, with Student's t, since parts are few."""
    from scipy.special import stdtrit

    count = len(pairs)
    rests = (Pair.pooled([*pairs[:left_out], *pairs[left_out + 1 :]]) for left_out in range(count))
    gains = [measure.value(rest.tuned) - measure.value(rest.baseline) for rest in rests]
    return float(stdtrit(count - 1, (1 + CONFIDENCE) / 2) * np.sqrt((count - 1) * np.var(gains)))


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
