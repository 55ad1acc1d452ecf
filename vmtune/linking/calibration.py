"""A camera's calibration as a config stores it. The defaults are the cold start."""

from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from vmtune.arrays import Records
from vmtune.linking.state import MODELS, REMEMBERED_SCORES, SCORE_BANDS

Size = Annotated[float, Field(ge=0, le=1e9)]
Errors = Annotated[
    tuple[Annotated[float, Field(ge=1e-4, le=1e4)], ...], Field(min_length=4 * MODELS, max_length=4 * MODELS)
]
Share = Annotated[float, Field(ge=0, le=1)]
STORED_SCORES = 32
WARM_COUNTS = dict.fromkeys(
    (
        "probes",
        "strides",
        "sized",
        "shared",
        "own_pairs",
        "other_pairs",
        "flickers",
        "losses",
        "returns",
        "banded",
    ),
    10,
) | {"steps": 30}
"""The samples that a stored value counts for. They are few, since today may differ from the day it was measured."""


class Calibration(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    step_error: Errors = (0.06,) * 4 * MODELS
    """Each motion model's error one frame ahead: across, down, in width and in height."""
    drift: Errors = (0.25,) * 4 * MODELS
    """The same at the horizon."""
    stride: Size = 0.2
    """How far a box moves in a frame, in box sizes."""
    together: float = 0.0
    apart: Size = 0.0
    """The covariance of different objects' errors, and their variance. A moving camera makes them alike."""
    scores: Annotated[tuple[float, ...], Field(max_length=STORED_SCORES)] = ()
    """Quantiles."""
    score_range: tuple[float, float] = (0.0, 0.0)
    strength: Share = 0.0
    lasting: Annotated[tuple[Share, ...], Field(min_length=SCORE_BANDS, max_length=SCORE_BANDS)] = (
        0.7,
    ) * SCORE_BANDS
    """For each band of scores, the share of boxes that continue a track."""
    right: Size = 0.0
    bottom: Size = 0.0
    usual_size: float = 0.0
    least_size: float = 0.0
    own_distance: Size = 0.3
    own_spread: Size = 0.15
    other_distance: Size = 0.8
    other_spread: Size = 0.15
    """SQE's two peaks: of distances between the embeddings of one object, and of two."""
    flicker: Share = 0.02
    newcomers: Share = 0.5
    recovered: Share = 0.5

    @staticmethod
    def of(known: Records) -> Calibration:
        values: dict[str, Any] = {name: known[0][name] for name in Calibration.model_fields}
        seen = values["scores"][: min(known[0]["scored"], REMEMBERED_SCORES)]
        values["scores"] = (
            np.quantile(seen, np.linspace(0, 1, STORED_SCORES), method="nearest") if len(seen) else seen
        )
        return Calibration(**{name: readable(value) for name, value in values.items()})

    def start(self, known: Records) -> None:
        """Make a new engine's running means begin from these values."""
        for name, value in self:
            if name != "scores":
                known[name] = np.reshape(value, known[name].shape)
        if self.scores:
            known["scores"][0, : len(self.scores)], known["scored"] = self.scores, len(self.scores)
            for name, count in WARM_COUNTS.items():
                known[name] = count


def readable(values: Any) -> Any:
    """A number or a flat list of them, with the four digits that matter."""
    digits = [float(f"{value:.4g}") for value in np.ravel(values)]
    return digits if np.ndim(values) else digits[0]
