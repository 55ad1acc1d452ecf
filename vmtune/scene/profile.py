"""The few facts about scenes from which defaults and search ranges follow. No label is read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vmtune.arrays import Floats, as_floats
from vmtune.paging import take
from vmtune.scene.boxes import Detections
from vmtune.scene.measurements import LEAST_TOP, longest_absence, measure
from vmtune.scene.scene import Scene
from vmtune.scene.stepping import stepped

LEVELS = np.linspace(0, 1, 101)
NEGATIVE_SAMPLES = 2000


@dataclass(frozen=True, eq=False)
class Profile:
    fps: float
    lowest_score: float
    median_score: float
    highest_score: float
    score_quantiles: Floats
    """At `LEVELS`, of the scores under the highest: some detectors give most boxes exactly 1."""
    median_height: float
    negative_distance: float | None
    """The median cosine distance of negative pairs, which are boxes of one frame. None without embeddings."""
    camera_moves: bool
    object_seconds: float
    """The boxes over the frame rate, which says how much evidence there is."""
    longest_absence: float = 0.0
    measurements: tuple[float, ...] = ()
    """Only a profile for a search has these two."""

    @staticmethod
    def of(scene: Scene) -> Profile:
        scene = stepped(scene)
        scores = scene.detections.scores if len(scene.detections) else np.ones(1)
        below_top = scores[scores < scores.max()]
        return Profile(
            fps=scene.fps,
            lowest_score=float(scores.min()),
            median_score=float(np.median(scores)),
            highest_score=float(scores.max()),
            score_quantiles=np.quantile(np.append(below_top, scores.max()), LEVELS),
            median_height=float(np.median(scene.detections.boxes[:, 3])) if len(scene.detections) else 1.0,
            negative_distance=_negative_distance(scene.detections),
            camera_moves=scene.camera_moves,
            object_seconds=len(scene.detections) / scene.fps,
        )

    @staticmethod
    def for_search(scene: Scene) -> Profile:
        plain, scene = Profile.of(scene), stepped(scene)
        return replace(
            plain, longest_absence=longest_absence(scene), measurements=measure(scene, plain.score_scale)
        )

    @staticmethod
    def pooled(profiles: Sequence[Profile]) -> Profile:
        """One profile for settings that several scenes share."""
        # One detector on another scale must not move the defaults of those for which they were made.
        scale = [p for p in profiles if p.has_unit_scores] or profiles
        distances = [p.negative_distance for p in profiles if p.negative_distance is not None]
        measured = np.ma.masked_invalid([p.measurements for p in profiles])
        return Profile(
            fps=float(np.median([p.fps for p in profiles])),
            lowest_score=min(p.lowest_score for p in scale),
            median_score=min(p.median_score for p in scale),
            highest_score=max(p.highest_score for p in scale),
            score_quantiles=np.quantile([p.score_quantiles for p in profiles], LEVELS),
            median_height=min(p.median_height for p in profiles),
            negative_distance=float(np.median(distances)) if len(distances) == len(profiles) else None,
            camera_moves=any(p.camera_moves for p in profiles),
            object_seconds=sum(p.object_seconds for p in profiles),
            longest_absence=max(p.longest_absence for p in profiles),
            measurements=tuple(np.ma.filled(measured.mean(axis=0), np.nan)),
        )

    @property
    def scores_vary(self) -> bool:
        return self.lowest_score < self.highest_score

    @property
    def score_scale(self) -> tuple[float, float]:
        """The scores that mean no chance and certainty."""
        if self.has_unit_scores:
            return 0.0, min(1.0, self.highest_score / LEAST_TOP)
        return self.lowest_score, float(self.score_quantiles[90])

    @property
    def has_unit_scores(self) -> bool:
        return self.lowest_score >= 0 and self.highest_score <= 1


def _negative_distance(detections: Detections) -> float | None:
    vectors = detections.embeddings
    if vectors is None:
        return None
    rows = np.flatnonzero(np.diff(detections.frames) == 0)
    rows = rows[:: len(rows) // NEGATIVE_SAMPLES + 1]
    if not len(rows):  # never two objects at once
        return 1.0
    similarity = np.einsum("ij,ij->i", as_floats(take(vectors, rows)), as_floats(take(vectors, rows + 1)))
    return max(float(np.median(1 - similarity)), 1e-3)
