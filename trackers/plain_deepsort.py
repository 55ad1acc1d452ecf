"""DeepSORT, written plainly on filterpy and lap. The tests hold vmtune's kernel to it."""

from collections import deque
from dataclasses import dataclass, field
from itertools import count
from typing import Annotated

import numpy as np
from filterpy.kalman import KalmanFilter
from plain_sort import cheapest_pairs, overlaps

from vmtune.trackers.ranges import Distances, Scores, Search, Seconds


class Track:
    """The state is centre x, centre y, aspect ratio and height, then their velocities."""

    def __init__(
        self, identity: int, box: np.ndarray, embedding: np.ndarray, settings: PlainDeepSort
    ) -> None:
        self.identity, self.settings, self.hits, self.misses = identity, settings, 1, 0
        self.gallery = deque([embedding], maxlen=settings.budget)
        self.filter = KalmanFilter(dim_x=8, dim_z=4)
        self.filter.x = np.append(self.measure(box), np.zeros(4))
        self.filter.F = np.eye(8) + np.eye(8, k=4)
        self.filter.H = np.eye(4, 8)
        self.filter.P = np.diag([*self.variances(1 / 10, 1e-2), *self.variances(1 / 16, 1e-5)])

    @staticmethod
    def measure(box: np.ndarray) -> np.ndarray:
        return np.array([*(box[:2] + box[2:] / 2), box[2] / box[3], box[3]])

    def variances(self, share_of_height: float, ratio: float) -> np.ndarray:
        pixels = share_of_height * self.filter.x[3]
        return np.square([pixels, pixels, ratio, pixels])

    @property
    def box(self) -> np.ndarray:
        size = self.filter.x[3] * np.array([self.filter.x[2], 1])
        return np.append(self.filter.x[:2] - size / 2, size)

    @property
    def confirmed(self) -> bool:
        return self.hits >= self.settings.min_hits

    def predict(self) -> None:
        noise = np.diag([*self.variances(1 / 20, 1e-2), *self.variances(1 / 160, 1e-5)])
        self.filter.predict(Q=self.settings.motion_noise * noise)
        self.filter.R = self.settings.box_noise * np.diag(self.variances(1 / 20, 1e-1))
        self.misses += 1

    def mahalanobis(self, box: np.ndarray) -> float:
        kf = self.filter
        surprise = self.measure(box) - kf.H @ kf.x
        return surprise @ np.linalg.solve(kf.H @ kf.P @ kf.H.T + kf.R, surprise)

    def correct(self, box: np.ndarray, embedding: np.ndarray) -> None:
        self.filter.update(self.measure(box))
        self.gallery.append(embedding)
        self.hits, self.misses = self.hits + 1, 0


def pairs_within(cost: np.ndarray, limit: float) -> list[tuple[int, int]]:
    """Costs are capped before solving, so that a hopeless pair cannot sway the others."""
    return [pair for pair in cheapest_pairs(np.minimum(cost, limit + 1e-5)) if cost[pair] <= limit]


@dataclass
class PlainDeepSort:
    needs_embeddings = True

    min_score: Annotated[float | None, Scores()] = 0.3
    max_cosine: Annotated[float, Distances(0.15, 1.2)] = 0.2
    budget: Annotated[int, Search(1, 100, log=True)] = 100
    gate: Annotated[float, Search(3, 50, log=True)] = 9.4877
    motion_weight: Annotated[float, Search(0, 0.1)] = 0.0
    min_iou: Annotated[float, Search(0.05, 0.7)] = 0.3
    max_age: Annotated[int, Seconds(0.1, 8)] = 30
    min_hits: Annotated[int, Search(2, 8)] = 3
    motion_noise: Annotated[float, Search(0.05, 20, log=True)] = 1.0
    box_noise: Annotated[float, Search(0.05, 20, log=True)] = 1.0

    tracks: list[Track] = field(default_factory=list, init=False)
    identities: count = field(default_factory=lambda: count(1), init=False)

    def update(self, boxes: np.ndarray, scores: np.ndarray, embeddings: np.ndarray) -> dict[int, np.ndarray]:
        """Advance one frame. Returns the box of each track to show, by id."""
        free = [d for d, score in enumerate(scores) if self.min_score is None or score >= self.min_score]
        for track in self.tracks:
            track.predict()

        def match(tracks: list[Track], cost: np.ndarray, limit: float) -> None:
            for track, detection in [(tracks[t], free[d]) for t, d in pairs_within(cost, limit)]:
                track.correct(boxes[detection], embeddings[detection])
                free.remove(detection)

        for age in range(1, self.max_age + 1):
            tracks = [track for track in self.tracks if track.confirmed and track.misses == age]
            cost = np.array([[self.cost(track, boxes[d], embeddings[d]) for d in free] for track in tracks])
            match(tracks, cost, self.blend(self.gate, self.max_cosine))
        recent = [track for track in self.tracks if track.misses == 1]
        match(recent, 1 - overlaps(np.array([track.box for track in recent]), boxes[free]), 1 - self.min_iou)

        self.tracks = [t for t in self.tracks if t.misses <= (self.max_age if t.confirmed else 0)]
        self.tracks += [Track(next(self.identities), boxes[d], embeddings[d], self) for d in free]
        return {t.identity: t.box for t in self.tracks if t.confirmed and t.misses <= 1}

    def cost(self, track: Track, box: np.ndarray, embedding: np.ndarray) -> float:
        motion, appearance = track.mahalanobis(box), 1 - float((np.array(track.gallery) @ embedding).max())
        return (
            self.blend(motion, appearance)
            if motion <= self.gate and appearance <= self.max_cosine
            else np.inf
        )

    def blend(self, motion: float, appearance: float) -> float:
        return self.motion_weight * motion + (1 - self.motion_weight) * appearance
