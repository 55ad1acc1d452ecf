"""The gain to expect on new footage. `python -m studies.forward` fits the constants to the forward test."""

from typing import Any, NamedTuple

import numpy as np

from vmtune.records import Record
from vmtune.validation.gain import CONFIDENCE, Gain

FREEDOM = 4
"""The degrees of freedom of Student's t. A few links decide IDF1, so its tails are long."""
RECORD_WORTH = 1000.0
"""The object-seconds of footage that weigh as much as a tracker's record on other scenes."""
WORTH_THE_RISK = 0.55
"""The least chance at which the expected gain is a third more than the expected loss."""
SETTLED = 0.8
"""The chance of a gain, or of a loss, at which no more footage is needed."""
MORE_FOOTAGE = (2, 4, 8, 16, 32)


class Evidence(NamedTuple):
    """Gains over the baseline, in points. Each may be an array."""

    on_tuned_frames: float
    held_out: float
    """It is NaN without a split."""
    record: float
    """What such tuning gains on other scenes. It is 0 for a baseline or a tracker of the user's own."""
    object_seconds: float


class Model(NamedTuple):
    tuned_weight: float = 0.4
    held_out_weight: float = 0.6
    doubt: float = 0.5
    """The share of a small surprise, beside the record, that is put down to luck."""
    surprise: float = 20.0
    """The points at which that share is halved."""
    least_spread: float = 2.0
    spread_of_gain: float = 0.3
    spread_of_surprise: float = 0.2
    settling: float = 0.1
    """The power of the footage by which the spread falls."""

    def gain_and_spread(self, evidence: Evidence) -> tuple[Any, Any]:
        # Where it was measured, the held-out gain was about half of that on the tuned frames.
        held_out = np.where(np.isnan(evidence.held_out), evidence.on_tuned_frames / 2, evidence.held_out)
        seen = self.tuned_weight * evidence.on_tuned_frames + self.held_out_weight * held_out
        surprise = seen - evidence.record
        trust = 1 + (surprise / self.surprise) ** 2 + evidence.object_seconds / RECORD_WORTH
        gain = seen - self.doubt / trust * surprise
        spread = self.least_spread + self.spread_of_gain * abs(gain) + self.spread_of_surprise * abs(surprise)
        return gain, spread * (100 / (1 + evidence.object_seconds)) ** self.settling


FITTED = Model()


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
    """Where the chance is unsettled, how many times the footage would settle it, if any amount would."""

    @staticmethod
    def of(evidence: Evidence, model: Model = FITTED) -> "Forecast":
        longer = (
            evidence._replace(object_seconds=times * evidence.object_seconds) for times in (1, *MORE_FOOTAGE)
        )
        return _first_of([_student(*model.gain_and_spread(own), is_calibrated=True) for own in longer])

    @staticmethod
    def from_held_out(held_out: Gain | None) -> "Forecast | None":
        if held_out is None or held_out.interval is None:
            return None
        # The interval is about two errors wide on each side, and new footage adds an error of its own.
        spread = max(np.ptp(held_out.interval) / 4 * np.sqrt(2), 1e-12)
        return _first_of(
            [
                _student(held_out.gain, spread / np.sqrt(times), is_calibrated=False)
                for times in (1, *MORE_FOOTAGE)
            ]
        )

    @property
    def is_worth_the_risk(self) -> bool:
        return self.chance > WORTH_THE_RISK

    @property
    def is_settled(self) -> bool:
        return max(self.chance, 1 - self.chance) >= SETTLED


def _student(gain: float, spread: float, *, is_calibrated: bool) -> Forecast:
    from scipy.special import stdtr, stdtrit

    margin = spread * stdtrit(FREEDOM, (1 + CONFIDENCE) / 2)
    return Forecast(
        gain=gain,
        interval=(gain - margin, gain + margin),
        chance=stdtr(FREEDOM, gain / spread),
        is_calibrated=is_calibrated,
    )


def _first_of(forecasts: list[Forecast]) -> Forecast:
    """The others are those that `MORE_FOOTAGE` would give, if it showed the same gains."""
    now, *later = forecasts
    needed = (times for times, own in zip(MORE_FOOTAGE, later) if own.is_settled)
    return now if now.is_settled else now.model_copy(update={"more_footage": next(needed, None)})
