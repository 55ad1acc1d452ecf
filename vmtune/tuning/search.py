"""One search: the baseline first, then batches from a sampler."""

from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator, Field, PlainSerializer, PlainValidator

from vmtune.errors import InputError, unknown
from vmtune.trackers import Tracker
from vmtune.trackers.config import from_config, to_config
from vmtune.tuning.samplers import SAMPLERS, polished
from vmtune.tuning.space import Space

FAILED = -np.inf
NEARBY = 0.3
"""How far a search moves from an earlier result, as a share of each parameter's range."""

Config = Annotated[
    Tracker,
    PlainValidator(lambda value: value if isinstance(value, Tracker) else from_config(value)),
    PlainSerializer(lambda tracker: to_config(tracker)),
]


@dataclass(frozen=True)
class Trial:
    tracker: Annotated[Config, Field(alias="config")]
    score: Annotated[float, BeforeValidator(lambda score: FAILED if score is None else score)]
    """`FAILED`, which JSON holds as null, where the tracker raised an error."""
    second: float | None = None
    """The score on a second objective."""
    excess: float = 0.0
    """0 within the constraints, and otherwise more the farther outside them."""
    figures: dict[str, float | None] = field(default_factory=dict)
    """Of the objectives and the constraints, where there are several, as `eval` gives them."""
    loses: bool = False
    """Whether it is worse than the baseline on the second objective."""


def check_search(sampler: str, trials: int, seed: int) -> None:
    if sampler not in SAMPLERS:
        raise unknown("sampler", sampler, SAMPLERS)
    if trials < 1 or not 0 <= seed < 2**32:
        raise InputError("trials must be at least 1, and the seed from 0 to 4294967295")


def batches(
    space: Space, *, sampler: str, trials: int, seed: int, shifting: bool = False
) -> Generator[list[Tracker], Sequence[float], None]:
    """Yield settings to try, and take their scores. The same scores give the same settings.

    `shifting` says that the scores of different batches cannot be compared, as along a Pareto front.
    """
    check_search(sampler, trials, seed)
    first = [space.baseline, *space.leads][:trials]
    yield first
    left = trials - len(first)
    centre = space.point_of(space.start or space.baseline)
    low, high = np.zeros(len(centre)), np.ones(len(centre))
    if space.start:
        low, high = (centre - NEARBY).clip(0), (centre + NEARBY).clip(None, 1)
    proposals, scores = SAMPLERS[sampler]((centre - low) / (high - low), left, seed), None
    if sampler == "cmaes" and not shifting:
        proposals = polished(proposals, left, seed)
    with suppress(StopIteration):  # a grid runs out
        while left and space.axes:
            points = proposals.send(scores)[:left]  # type: ignore[arg-type]
            scores = np.array((yield space.trackers_at(low + points * (high - low))))
            left -= len(points)
