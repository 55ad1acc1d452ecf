"""A scene's event rules: the content of `events.yaml`. Places are in pixels, and distances in box heights."""

from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from vmtune.documents import read_document
from vmtune.errors import InputError, unknown
from vmtune.metrics.families import spelling

NOTHING = "none"
"""It stands for no event in a confusion matrix."""
PLACES = ("cross", "enter", "stop", "zone")
COMPASS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


def _heading(value: Any) -> Any:
    if isinstance(value, str):
        if value.lower() not in COMPASS:
            raise unknown("direction", value, COMPASS)
        return COMPASS[value.lower()]
    if value == [0, 0]:
        raise InputError("[0, 0] is no direction")
    return value


def _spread(points: list[Any], dimensions: int) -> bool:
    return bool(np.linalg.matrix_rank(np.subtract(points, points[0])) >= dimensions)


def _side(start: Any, end: Any, point: Any) -> float:
    return np.sign((end[0] - start[0]) * (point[1] - start[1]) - (end[1] - start[1]) * (point[0] - start[0]))


def _crosses_itself(corners: list[Any]) -> bool:
    edges = zip(corners, [*corners[1:], corners[0]])
    return any(
        _side(a, b, c) * _side(a, b, d) < 0 and _side(c, d, a) * _side(c, d, b) < 0
        for (a, b), (c, d) in combinations(edges, 2)
    )


Point = tuple[float, float]
Heading = Annotated[Point, BeforeValidator(_heading)]
Positive = Annotated[float, Field(gt=0)]


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class _Rule(_Strict):
    weight: Positive = 1.0

    @field_validator(*PLACES, check_fields=False)
    @classmethod
    def _in_pixels(cls, points: Any) -> Any:
        if len(points) and 0 < np.abs(points).max() <= 1:
            raise InputError(
                "every point lies within 0..1, as shares of the image do, but pixels are expected"
            )
        return points

    @property
    def points(self) -> list[Point]:
        """The ends of the line or the corners of the zone. A rule that holds everywhere has none."""
        return [point for key in PLACES for point in getattr(self, key, ())]


class _EdgeRule(_Rule):
    margin: Annotated[float, Field(ge=0)] = 0.15
    hold: Annotated[float, Field(ge=0)] = 0.5
    """A track has changed sides once it is `margin` past the edge and has been past it for these seconds."""


class _ZoneRule(_Rule):
    @field_validator("enter", "stop", "zone", check_fields=False)
    @classmethod
    def _has_area(cls, corners: list[Point]) -> list[Point]:
        if len(corners) < 3 or not _spread(corners, 2):
            raise InputError("a zone needs three corners or more, not all on one line")
        if _crosses_itself(corners):
            raise InputError("the zone's edges cross; list its corners in order around it")
        return corners


class Crossing(_EdgeRule):
    cross: tuple[Point, Point]
    direction: Heading | None = None

    @model_validator(mode="after")
    def _can_be_crossed(self) -> Self:
        if not _spread([*self.cross], 1):
            raise InputError("the two ends of the line are the same point")
        if self.direction and not self.side:
            raise InputError("the direction runs along the line, not across it")
        return self

    @property
    def side(self) -> int:
        """Where a crossing ends: 1 on the right hand of one who walks the line, -1 on the left, 0 for either."""
        (dx, dy), (across, down) = np.subtract(self.cross[1], self.cross[0]), self.direction or (0, 0)
        return int(np.sign(dx * down - dy * across))


class Entry(_EdgeRule, _ZoneRule):
    enter: list[Point]
    appearing: bool = False
    """Whether a track that begins inside has entered."""


class Stop(_ZoneRule):
    stop: list[Point]
    seconds: Positive = 3.0
    radius: Positive = 0.25


class WrongWay(_ZoneRule):
    against: Heading
    """This is the permitted direction, which an event goes against."""
    zone: list[Point] = Field(default=[])
    distance: Positive = 1.0


Rule = Crossing | Entry | Stop | WrongWay
KINDS: dict[str, type[Rule]] = {"cross": Crossing, "enter": Entry, "stop": Stop, "against": WrongWay}


def _rule(value: Any) -> Any:
    if isinstance(value, Rule):
        return value
    keys = [key for key in KINDS if isinstance(value, dict) and key in value]
    if len(keys) != 1:
        raise InputError(f"a rule has exactly one of the keys {', '.join(KINDS)}")
    return KINDS[keys[0]].model_validate(value)


class Rules(_Strict):
    format: Literal[1] = 1
    events: dict[str, Annotated[Rule, BeforeValidator(_rule)]] = Field(default={})
    anchor: Literal["feet", "centre"] = "feet"
    tolerance: Positive = 1.0
    """Seconds by which a reported event may miss the true one."""
    window: Positive | None = None
    """Seconds with no event that make one true negative. Default: twice the tolerance."""
    time_cap: Positive | None = None
    """The time error that counts as 100%. Default: the tolerance."""

    @field_validator("events", mode="before")
    @classmethod
    def _named(cls, events: Any) -> Any:
        if not isinstance(events, dict):
            return events
        if any(isinstance(name, bool | None) for name in events):
            raise InputError("put a name such as on, off, yes or no in quotes")
        if len({*map(spelling, map(str, events))} - {NOTHING, ""}) < len(events):
            raise InputError(f"names must differ by more than case, and none may be {NOTHING!r}")
        return {str(name): rule for name, rule in events.items()}

    @staticmethod
    def read(path: Path) -> Rules:
        rules = read_document(Rules, path)
        if not rules.events:
            raise InputError(f"{path}: no rule is listed under `events`")
        return rules

    def weight(self, kind: str) -> float:
        return self.events[kind].weight if kind in self.events else 1.0
