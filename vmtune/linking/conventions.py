"""What a camera's labels count as an object, and how they draw its box."""

from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from vmtune.arrays import Four, Record, Records, Vectors
from vmtune.kernels.geometry import box_at, rounded
from vmtune.kernels.jit import inline, inner, kernel
from vmtune.linking.features import SHOW
from vmtune.linking.frames import Linked
from vmtune.linking.measures import shape_at
from vmtune.linking.state import CONVENTIONS, GRID, TRAIT_COLUMNS, TRAITS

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

    def applied_to(self, plain: Linked) -> Linked:
        """What a pass with these conventions gives, from one without any that has every row and no delay."""
        self.start(record := np.zeros(1, CONVENTIONS))
        taught = plain._replace(boxes=np.empty_like(plain.boxes), odds=np.empty_like(plain.odds))
        _apply(record, plain, taught)
        return taught


@kernel
def _apply(conventions: Records, plain: Linked, taught: Linked) -> None:
    features = np.zeros(len(conventions[0].weights), np.float32)
    for row in range(len(plain.ids)):
        for trait, column in enumerate(TRAIT_COLUMNS):
            features[column] = plain.traits[row, trait]
        box = box_at(plain.boxes, row)
        taught.odds[row] = counted_odds(conventions[0], plain.odds[row], features, box)
        for side, value in enumerate(as_labelled(conventions[0], box)):
            taught.boxes[row, side] = value


@inline
def plain_box(shown: Record) -> Four:
    """As it is reported without conventions, so that they give the same during a pass and after it."""
    left, top, right, bottom = shape_at(shown.box)
    return rounded((left, top, right - left, bottom - top))


@inner
def counted_odds(conventions: Record, odds: float, features: Vectors, box: Four) -> float:
    if not conventions.is_learned:
        return odds
    odds = min(odds, SUREST) + conventions.bias
    for column in TRAIT_COLUMNS:
        odds += conventions.weights[column] * features[column]
    for point, share in near_points(
        (box[0] + box[2] / 2) / conventions.image[0], (box[1] + box[3] / 2) / conventions.image[1]
    ):
        odds += share * conventions.places[point // GRID[1], point % GRID[1]]
    return odds


@inline
def near_points(x: float, y: float) -> tuple[tuple[int, float], ...]:
    """The four points of the grid around a place in the unit square, in rising order, with their bilinear weights."""
    (row, down), (column, across) = _on_grid(y, GRID[0]), _on_grid(x, GRID[1])
    first = row * GRID[1] + column
    return (
        (first, (1 - down) * (1 - across)),
        (first + 1, (1 - down) * across),
        (first + GRID[1], down * (1 - across)),
        (first + GRID[1] + 1, down * across),
    )


@inline
def _on_grid(share: float, points: int) -> tuple[int, float]:
    """The point before a share of the image, and how far beyond that point it is."""
    place = min(share, 1.0) * (points - 1) if share > 0 else 0.0
    point = min(int(place), points - 2)
    return point, place - point


@inline
def as_labelled(conventions: Record, box: Four) -> Four:
    if not conventions.is_learned:
        return box
    shift, (left, top, width, height) = conventions.shift, box
    wide, tall = width * np.exp(shift[2]), height * np.exp(shift[3])
    return rounded(
        (left + width * (0.5 + shift[0]) - wide / 2, top + height * (0.5 + shift[1]) - tall / 2, wide, tall)
    )
