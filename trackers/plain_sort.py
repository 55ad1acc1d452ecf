"""SORT, written plainly on filterpy and lap. The tests hold vmtune's kernel to it.

Tune it as you would your own: vmtune tune SCENE --tracker trackers/plain_sort.py:PlainSort
"""

from dataclasses import dataclass, field
from itertools import count
from typing import Annotated

import lap
import numpy as np
from filterpy.kalman import KalmanFilter

from vmtune.trackers.ranges import Scores, Search, Seconds


def overlaps(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The IoU of each box with each other one, both as left, top, width, height."""
    a, b = boxes.reshape(-1, 1, 4), others.reshape(1, -1, 4)
    sides = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    shared = sides.clip(0).prod(axis=-1)
    return shared / (a[..., 2:].prod(axis=-1) + b[..., 2:].prod(axis=-1) - shared)


def cheapest_pairs(cost: np.ndarray) -> list[tuple[int, int]]:
    if not cost.size:
        return []
    _, columns, _ = lap.lapjv(cost, extend_cost=True)
    return [(row, column) for row, column in enumerate(columns) if column >= 0]


class Track:
    """The state is centre x, centre y, area and aspect ratio, then the velocities of the first three."""

    def __init__(self, identity: int, box: np.ndarray, motion_noise: float, box_noise: float) -> None:
        self.identity, self.streak, self.misses = identity, 0, 0
        self.filter = KalmanFilter(dim_x=7, dim_z=4)
        self.filter.x = np.append(self.measure(box), np.zeros(3))
        self.filter.F = np.eye(7) + np.eye(7, k=4)
        self.filter.H = np.eye(4, 7)
        self.filter.P = np.diag([10, 10, 10, 10, 1e4, 1e4, 1e4])
        self.filter.Q = motion_noise * np.diag([1, 1, 1, 1, 1e-2, 1e-2, 1e-4])
        self.filter.R = box_noise * np.diag([1.0, 1, 10, 10])

    @staticmethod
    def measure(box: np.ndarray) -> np.ndarray:
        return np.array([*(box[:2] + box[2:] / 2), box[2] * box[3], box[2] / box[3]])

    @property
    def box(self) -> np.ndarray:
        area, ratio = self.filter.x[2:4]
        size = np.sqrt([area * ratio, area / ratio])
        return np.append(self.filter.x[:2] - size / 2, size)

    def predict(self) -> None:
        if self.filter.x[2] + self.filter.x[6] <= 0:
            self.filter.x[6] = 0
        self.filter.predict()
        self.streak = 0 if self.misses else self.streak
        self.misses += 1

    def correct(self, box: np.ndarray) -> None:
        self.filter.update(self.measure(box))
        self.streak, self.misses = self.streak + 1, 0


@dataclass
class PlainSort:
    min_score: Annotated[float | None, Scores()] = None
    min_iou: Annotated[float, Search(0.02, 0.6)] = 0.3
    max_age: Annotated[int, Seconds(0.05, 5)] = 1
    min_hits: Annotated[int, Search(0, 5)] = 3
    motion_noise: Annotated[float, Search(0.05, 20, log=True)] = 1.0
    box_noise: Annotated[float, Search(0.05, 20, log=True)] = 1.0

    tracks: list[Track] = field(default_factory=list, init=False)
    frames: int = field(default=0, init=False)
    identities: count = field(default_factory=lambda: count(1), init=False)

    def update(self, boxes: np.ndarray, scores: np.ndarray, embeddings: None = None) -> dict[int, np.ndarray]:
        """Advance one frame. Returns the box of each track to show, by id."""
        self.frames += 1
        if self.min_score is not None:
            boxes = boxes[scores >= self.min_score]
        for track in self.tracks:
            track.predict()

        iou = overlaps(np.array([track.box for track in self.tracks]), boxes)
        taken = {d: self.tracks[t] for t, d in cheapest_pairs(-iou) if iou[t, d] >= self.min_iou}
        for detection, box in enumerate(boxes):
            if detection in taken:
                taken[detection].correct(box)
            else:
                self.tracks.append(Track(next(self.identities), box, self.motion_noise, self.box_noise))

        self.tracks = [track for track in self.tracks if track.misses <= self.max_age]
        needed = 0 if self.frames <= self.min_hits else self.min_hits
        return {t.identity: t.box for t in self.tracks if t.misses == 0 and t.streak >= needed}
