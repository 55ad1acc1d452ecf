"""What tuning found on other scenes: where a search should start, and what each tracker gains.

`python -m studies.starts` fits both to the best settings of labelled scenes.
"""

from functools import cache
from importlib.resources import files

import numpy as np

from vmtune.records import Record
from vmtune.scene.profile import Profile
from vmtune.trackers import Tracker

FARTHEST = 2.5
"""In spreads. Beyond it a line would only be guessing."""


class Starts(Record):
    mean: list[float]
    spread: list[float]
    """These two standardise the measurements."""
    lines: dict[str, dict[str, list[float]]]
    """By tracker and parameter: the share on an average scene, and then a slope for each measurement."""
    merits: dict[str, dict[str, float]]
    """With `embeddings` or from `boxes`: what each tracker gains over the usual defaults on new footage, once tuned."""
    default_merits: dict[str, dict[str, float]]
    """The same at its defaults."""

    def shares(self, tracker: Tracker, measurements: tuple[float, ...]) -> dict[str, float]:
        """A tracker of the user's own has none."""
        inputs = self.inputs(measurements)
        lines = self.lines.get(key_of(tracker), {})
        return {name: float(np.clip(inputs @ line, 0, 1)) for name, line in lines.items()}

    def merit(self, tracker: Tracker, profile: Profile) -> float:
        return self.merits[kind_of(profile)].get(key_of(tracker), 0.0)

    def record(self, tuned: Tracker, baseline: Tracker, profile: Profile) -> float:
        """What tuning gains elsewhere. That is known only over a tracker's defaults."""
        default = self.default_merits[kind_of(profile)].get(key_of(baseline))
        if default is None or baseline != type(baseline)().fitted_to(profile):
            return 0.0
        return self.merit(tuned, profile) - default

    def inputs(self, measurements: tuple[float, ...]) -> np.ndarray:
        standard = np.nan_to_num((np.array(measurements) - self.mean) / self.spread)
        return np.append(1, standard.clip(-FARTHEST, FARTHEST))


def kind_of(profile: Profile) -> str:
    return "boxes" if profile.negative_distance is None else "embeddings"


def key_of(tracker: Tracker) -> str:
    return " of ".join(tracker.origin().values())


@cache
def fitted_starts() -> Starts:
    return Starts.model_validate_json((files(__package__) / "starts.json").read_bytes())
