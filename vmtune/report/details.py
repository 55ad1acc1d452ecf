"""What a report needs from the scenes: the content of `details.json`, which outlives them."""

from pydantic import Field

from vmtune.metrics.curves import Curve
from vmtune.quality.limits import Break
from vmtune.quality.mixture import Mixture
from vmtune.records import Record
from vmtune.runs.result import Compared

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
    """The image, in base64."""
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


class Overlay(Record):
    """An event rule over the image, in pixels."""

    name: str
    points: list[tuple[float, float]]
    """The ends of a line, the corners of a zone, or none for a rule that holds everywhere."""
    arrows: list[list[tuple[float, float]]]
    label: tuple[float, float]


class TallyRow(Record):
    interval: str
    kind: str
    true: int
    baseline: int
    tuned: int


class StandardFigures(Record):
    """The standard measures on the first `frames` frames of a scene."""

    frames: int
    figures: dict[str, Compared]


class View(Record):
    """A close look at one scene, against its labels or else its offline reference."""

    estimated: bool
    scores: StandardFigures
    objects: int
    lanes: list[Lane]
    strips: list[Strip] | None
    """It is None where pictures are left out."""
    frame: str | None = None
    """The footage's first frame, as a JPEG in base64."""
    size: tuple[int, int] | None = None
    breaks: list[Break] = Field(default_factory=list)
    """These are under the recommended settings."""
    histograms: list[Histogram]
    curves: dict[str, tuple[Curve | None, Curve | None]]
    confusions: list[tuple[list[str], list[list[int]]]]
    """The confusion matrices of events, under the baseline and the tuned settings."""
    overlays: list[Overlay] = Field(default_factory=list)
    tallies: list[TallyRow] = Field(default_factory=list)


class Details(Record):
    """Each entry is keyed by its scene's name. Frames count from 0."""

    format: int = 1
    views: dict[str, View] = Field(default_factory=dict)
    labelled: dict[str, StandardFigures] = Field(default_factory=dict)
