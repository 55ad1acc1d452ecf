"""What a report needs from the scenes: the content of `details.json`, which outlives them."""

from pydantic import Field

from vmtune.metrics.curves import Curve
from vmtune.quality.mixture import Mixture
from vmtune.tuning.result import FORMAT, Compared
from vmtune.tuning.settings import Record

Segment = tuple[int, int, int]
"""The first frame, the frame after the last, and the track's id."""


class Lane(Record):
    """One object, and the tracks that followed it."""

    object: int
    first: int
    stop: int
    baseline: list[Segment]
    tuned: list[Segment]


class Crop(Record):
    jpeg: str
    """In base64."""
    frame: int
    baseline: int | None
    tuned: int | None


class Strip(Record):
    object: int
    fixed: bool
    crops: list[Crop]


class Histogram(Record):
    title: str
    distances: list[float]
    mixture: Mixture


class Scores(Record):
    """On the first `frames` frames of a scene."""

    frames: int
    figures: dict[str, Compared]


class View(Record):
    """A close look at one scene, against its labels or else its offline reference."""

    estimated: bool
    scores: Scores
    objects: int
    lanes: list[Lane]
    strips: list[Strip] | None
    """None where pictures are left out."""
    histograms: list[Histogram]
    curves: dict[str, tuple[Curve | None, Curve | None]]
    confusions: list[tuple[list[str], list[list[int]]]]
    """Of events, under the baseline and the tuned settings."""


class Details(Record):
    """By scene. Frames count from 0."""

    format: int = FORMAT
    views: dict[str, View] = Field(default_factory=dict)
    labelled: dict[str, Scores] = Field(default_factory=dict)
