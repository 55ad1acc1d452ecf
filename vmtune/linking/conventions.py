"""What a camera's labels count as an object, and how they draw its box."""

from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from vmtune.arrays import Four, Record, Records, Vectors
from vmtune.kernels.jit import inline, inner
from vmtune.linking.features import SHOW
from vmtune.linking.state import GRID, TRAITS

SUREST = 3.0
"""Log odds. However surely a box is on an object, these labels may not count it."""
Move = Annotated[float, Field(ge=-3, le=3)]
Row = Annotated[tuple[float, ...], Field(min_length=GRID[1], max_length=GRID[1])]


class Conventions(BaseModel):
    """All but `shift` is added to the log odds that a box is shown."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    shift: tuple[Move, Move, Move, Move] = (0.0, 0.0, 0.0, 0.0)
    """From a box to its label: across and down in box sizes, and the logs of the width's and height's ratios."""
    bias: float = 0.0
    weights: dict[Literal[TRAITS], float] = {}  # type: ignore[valid-type]
    image: tuple[PositiveInt, PositiveInt] = (1, 1)
    places: Annotated[tuple[Row, ...], Field(min_length=GRID[0], max_length=GRID[0])] | None = None
    """The values at a grid of points across that image."""

    def __hash__(self) -> int:
        return hash((self.shift, self.bias))

    def start(self, record: Records) -> None:
        record["is_learned"], record["bias"], record["shift"] = True, self.bias, self.shift
        record["weights"] = [self.weights.get(name, 0.0) for name in SHOW.names or ()]
        record["image"], record["places"] = self.image, self.places or 0.0


@inner
def counted_odds(conventions: Record, odds: float, features: Vectors, box: Four) -> float:
    if not conventions.is_learned:
        return odds
    odds = min(odds, SUREST) + conventions.bias
    for index in range(len(features)):
        odds += conventions.weights[index] * features[index]
    row, down = _on_grid((box[1] + box[3]) / 2 / conventions.image[1], GRID[0])
    column, across = _on_grid((box[0] + box[2]) / 2 / conventions.image[0], GRID[1])
    for line, share in ((row, 1 - down), (row + 1, down)):
        points = conventions.places[line]
        odds += share * ((1 - across) * points[column] + across * points[column + 1])
    return odds


@inline
def _on_grid(share: float, points: int) -> tuple[int, float]:
    """The point before a share of the image, and how far beyond that point it is."""
    place = min(share, 0.999999) * (points - 1) if share > 0 else 0.0
    return int(place), place % 1


@inline
def as_labelled(conventions: Record, box: Four) -> Four:
    """From corners to left, top, width and height."""
    shift, width, height = conventions.shift, box[2] - box[0], box[3] - box[1]
    if not conventions.is_learned:
        return box[0], box[1], width, height
    wide, tall = width * np.exp(shift[2]), height * np.exp(shift[3])
    return (
        box[0] + width * (0.5 + shift[0]) - wide / 2,
        box[1] + height * (0.5 + shift[1]) - tall / 2,
        wide,
        tall,
    )
