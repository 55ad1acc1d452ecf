"""The gain to expect on new footage. `python -m studies.forward` fits the constants to the forward test."""

from math import ceil
from typing import Any, NamedTuple

import numpy as np

from vmtune.records import Record
from vmtune.validation.gain import CONFIDENCE, Gain

FREEDOM = 4
"""The degrees of freedom of Student's t. A few links decide IDF1, so its tails are long."""
RECORD_WORTH = 1000.0
"""The object-seconds of footage that weigh as much as a tracker's record on other scenes."""
BEYOND_LUCK = 20.0
"""The points of surprise that weigh as much. Luck does not give such gains."""
WORTH_THE_RISK = 0.55
"""The least chance at which the expected gain is a third more than the expected loss."""
SETTLED = 0.8
"""The chance of a gain, or of a loss, at which no more footage is needed."""
MOST_FOOTAGE = 50


class Evidence(NamedTuple):
    """Gains over the baseline, in points. Each may be an array."""

    on_tuned_frames: float
    held_out: float
    """It is NaN without a split."""
    record: float
    """What such tuning gains on other scenes. It is 0 for a baseline or a tracker of the user's own."""
    object_seconds: float


class Model(NamedTuple):
    tuned_weight: float
    held_out_weight: float
    doubt: float
    """The share of the surprise, beside the record, that is put down to luck on short footage."""
    least_spread: float
    spread_of_gain: float
    spread_of_surprise: float
    settling: float
    """The power of the footage by which the spread falls. It is small, since ids have longer to go wrong."""

    def gain_and_spread(self, evidence: Evidence) -> tuple[Any, Any]:
        # Where it was measured, the held-out gain was about half of that on the tuned frames.
        held_out = np.where(np.isnan(evidence.held_out), evidence.on_tuned_frames / 2, evidence.held_out)
        seen = self.tuned_weight * evidence.on_tuned_frames + self.held_out_weight * held_out
        surprise = seen - evidence.record
        trust = 1 + evidence.object_seconds / RECORD_WORTH + (surprise / BEYOND_LUCK) ** 2
        gain = seen - surprise * self.doubt / trust
        spread = (
            self.least_spread
            + self.spread_of_gain * abs(gain) ** 0.5
            + self.spread_of_surprise * abs(surprise)
        )
        return gain, spread * (100 / (1 + evidence.object_seconds)) ** self.settling


FITTED = Model(0.192, 0.789, 0.39, 1.737, 1.668, 0.068, 0.082)


class Forecast(Record):
    """It is for new footage of the same cameras, of about the same length."""

    gain: float
    interval: tuple[float, float]
    """It holds the gain at `CONFIDENCE`."""
    chance: float
    """That the gain is above 0."""
    is_calibrated: bool
    """Whether the forward test covers this kind of run. Otherwise the held-out parts are all that it rests on."""
    more_footage: int | None = None
    """Where the chance is unsettled, how many times the footage would settle the gain of the long run.

    It is None too where that would take over `MOST_FOOTAGE` times.
    """

    @staticmethod
    def of(evidence: Evidence, model: Model = FITTED) -> Forecast:
        return _student(*model.gain_and_spread(evidence), is_calibrated=True)

    @staticmethod
    def from_held_out(held_out: Gain | None) -> Forecast | None:
        if held_out is None or held_out.interval is None:
            return None
        # The interval is about two errors wide on each side, and new footage adds an error of its own.
        spread = max(np.ptp(held_out.interval) / 4 * np.sqrt(2), 1e-12)
        return _student(held_out.gain, spread, is_calibrated=False)

    @property
    def is_worth_the_risk(self) -> bool:
        return self.chance > WORTH_THE_RISK

    @property
    def is_settled(self) -> bool:
        return max(self.chance, 1 - self.chance) >= SETTLED


def _student(gain: float, spread: float, *, is_calibrated: bool) -> Forecast:
    from scipy.special import stdtr, stdtrit

    margin, settled_gain = spread * stdtrit(FREEDOM, [(1 + CONFIDENCE) / 2, SETTLED])
    # Each further stretch of this length is taken as independent evidence.
    times = (settled_gain / (abs(gain) + 1e-12)) ** 2
    return Forecast(
        gain=gain,
        interval=(gain - margin, gain + margin),
        chance=stdtr(FREEDOM, gain / spread),
        is_calibrated=is_calibrated,
        more_footage=ceil(times) if 1 < times <= MOST_FOOTAGE else None,
    )
