"""What is worth searching for a parameter. Put one of these marks in its annotation."""

from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np
from pydantic import ConfigDict, Field

from vmtune.arrays import Floats
from vmtune.scene.profile import LEVELS, Profile

RANK_SHARE = 0.2
"""Values mean about the same to most detectors, and ranks do not. Ranks give fine steps where scores crowd."""
WAITS = ("min_hits", "n_init", "minimum_consecutive_frames")
"""These count the frames before a track is shown, although their search range is not in seconds."""
PARAMETERS = ConfigDict(
    frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
)


@dataclass(frozen=True)
class Search:
    """Search from `low` to `high`, in the parameter's own units."""

    low: float
    high: float
    log: bool = False
    units: ClassVar[str] = ""

    def describe(self) -> str:
        return f"{self.low:g} to {self.high:g}{self.units}{', log scale' if self.log else ''}"

    def knots(self, profile: Profile) -> Floats:
        """The values at evenly spaced points of the search range."""
        spaced = np.geomspace if self.log else np.linspace
        return spaced(self.low, self.high, len(LEVELS)) * self.unit(profile)

    def unit(self, profile: Profile) -> float:
        return 1.0


@dataclass(frozen=True)
class Seconds(Search):
    """Search a number of frames, over a range in seconds."""

    log: bool = True
    units = " s"

    def unit(self, profile: Profile) -> float:
        return profile.fps


@dataclass(frozen=True)
class Lifetime(Seconds):
    """Search how long a lost track is kept. The range grows where objects stand hidden for longer."""

    def knots(self, profile: Profile) -> Floats:
        return Seconds.knots(replace(self, high=max(self.high, 1.5 * profile.longest_absence)), profile)


@dataclass(frozen=True)
class Distances(Search):
    """Search a cosine distance, in multiples of the typical distance between different objects."""

    units = " times the typical distance between objects"

    def unit(self, profile: Profile) -> float:
        return profile.negative_distance or 1.0


@dataclass(frozen=True)
class Heights(Search):
    """Search a length in pixels, in multiples of the median height of the scene's boxes."""

    units = " times the median height of a box"

    def unit(self, profile: Profile) -> float:
        return profile.median_height


@dataclass(frozen=True)
class Scores(Search):
    """Search a score threshold, between two shares of the scene's scale of scores."""

    low: float = 0.0
    high: float = 0.9
    units = " of the scores' scale"

    def knots(self, profile: Profile) -> Floats:
        quantiles, ends = profile.score_quantiles, profile.score_scale
        scores = np.sort(np.append(quantiles, ends))
        by_value, by_rank = np.interp(scores, ends, (0, 1)), np.interp(scores, quantiles, LEVELS)
        return np.interp(super().knots(profile), by_value + RANK_SHARE * (by_rank - by_value), scores)


@dataclass(frozen=True)
class Choice:
    """Search every value of a `bool` or a `Literal`."""

    def describe(self) -> str:
        return "every value"


@dataclass(frozen=True)
class IfSet:
    """Beside a range, it says that the parameter belongs to an optional part, and is not searched while it is None."""


Count = Annotated[int, Field(le=10**9)]
Share = Annotated[float, Field(ge=0, le=1)]
Noise = Annotated[float, Field(ge=1e-6, le=1e6), Search(0.05, 20, log=True)]
