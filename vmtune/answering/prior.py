"""What is known of a scene's objects before any answer."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from vmtune.answering.features import Judges, describe_switches, fitted_judges
from vmtune.answering.opinions import reference_and_opinions
from vmtune.answering.tracklets import Tracklets
from vmtune.answering.verdicts import Rows, rows_of
from vmtune.arrays import NONE, Floats, Ints
from vmtune.linking.network import log_odds_of_rows
from vmtune.quality.reference import Reference
from vmtune.scene import Scene

ALIKE_RISK, ALIKE_SECONDS = 0.05, 2.5


@dataclass(frozen=True, eq=False)
class Prior:
    scene: Scene
    reference: Reference
    tracklets: Tracklets
    judges: Judges

    @staticmethod
    def of(scene: Scene) -> Prior:
        return Prior.built(scene, *reference_and_opinions(scene), fitted_judges())

    @staticmethod
    def built(scene: Scene, reference: Reference, ids: Ints, judges: Judges) -> Prior:
        """It keeps no embeddings, so that a whole fleet fits in memory."""
        pairs = [rows_of(question, reference.likeliest) for question, value in scene.answers if value == 0]
        answered = [pair for pair in pairs if len(pair) == 2 and NONE not in pair]
        tracklets = Tracklets.of(scene, reference, ids, judges.clear, answered)
        return Prior(
            replace(scene, detections=replace(scene.detections, embeddings=None)),
            reference,
            tracklets,
            judges,
        )

    @cached_property
    def switch(self) -> Floats:
        """For each tracklet, the chance that the next of its track is another object."""
        chances = np.zeros(len(self.tracklets))
        odds = log_odds_of_rows(self.judges.switch, describe_switches(self.tracklets))
        chances[~self.tracklets.is_last] = scipy.special.expit(odds).clip(1e-5, 0.9)
        return chances

    @cached_property
    def _mileage(self) -> Floats:
        """Its difference between two tracklets is the risk that they are not one object. Tracks lie far apart on it."""
        risks = self.switch + self.tracklets.is_last
        return np.append(np.cumsum(risks) - risks, np.nan)

    def risk_between(self, a: int, b: int) -> float:
        return abs(self._mileage[a] - self._mileage[b])

    def are_alike(self, rows: Rows, others: Rows) -> bool:
        """If they got different answers, a slip would be likelier than a switch between their boxes."""
        frames, of_row = self.reference.likeliest.frames, self.tracklets.of_row
        if any(abs(frames[a] - frames[b]) >= ALIKE_SECONDS * self.scene.fps for a, b in zip(rows, others)):
            return False
        return bool(sum(self.risk_between(of_row[a], of_row[b]) for a, b in zip(rows, others)) < ALIKE_RISK)

    def summed(self, values: NDArray[Any]) -> Floats:
        """Sum a value of each box over each tracklet, in seconds."""
        return np.bincount(self.tracklets.of_row + 1, values, len(self.tracklets) + 1)[1:] / self.scene.fps

    @cached_property
    def seconds(self) -> Floats:
        return self.summed(np.ones(len(self.tracklets.of_row)))

    @cached_property
    def weights(self) -> Floats:
        return self.reference.likeliest.weights[self.tracklets.clearest]

    @cached_property
    def totals(self) -> Floats:
        """The objects that the reference expects in each frame."""
        boxes = self.reference.likeliest
        return np.bincount(boxes.frames, boxes.weights, boxes.length)

    @cached_property
    def draw_odds(self) -> Floats:
        """How likely each frame is to be drawn for a count, beside the others. Busy ones tell more."""
        odds = 1 + self.totals / (self.totals.mean() + 1e-9)
        return odds / 2 if self.scene.used is None else self.scene.used * odds / 2
