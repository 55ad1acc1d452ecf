"""What the detections say, in terms that mean the same for every detector, image size and frame rate."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from vmtune.arrays import Flags, Floats, Ints, Vectors
from vmtune.kernels.neighbours import Contacts
from vmtune.quality.reference.looks import principal_parts
from vmtune.scene import Detections, Scene

STRETCH = 60_000  # boxes
DUPLICATE_IOU = 0.65
NESTED, MUCH_WEAKER = (
    0.6,
    0.7,
)  # a much weaker box, mostly inside another or around it, is a part or an echo of it
FAINT = 0.07  # weaker boxes are nearly all false, and some detectors give floods of them


@dataclass(frozen=True, eq=False)
class Evidence:
    """One row for each detection that is no duplicate of a stronger one."""

    fps: float
    length: int
    image: Floats
    """Left, top, right and bottom."""
    rows: Ints
    """In the scene's detections."""
    frames: Ints
    classes: Ints
    shape: Floats
    """Centre x, centre y, log width and log height."""
    strength: Floats
    """The score, from 0 for the lowest to 1 for those of sure objects."""
    rank: Floats
    """The share of scores that are lower."""
    vectors: Vectors | None
    camera: Floats
    """For each frame, how far the footage shows that the image has moved, as a row that adds to a shape."""

    @staticmethod
    def of(scene: Scene) -> "Evidence":
        detections = scene.detections
        low, high = np.quantile(detections.scores, [0, 0.9])
        strength = ((detections.scores - low) / (high - low)) if high > low else np.ones(len(detections))
        classes = np.zeros(len(detections), np.int64) if detections.classes is None else detections.classes
        rows = np.flatnonzero(~_duplicates(detections, strength, classes) & (strength >= FAINT))
        boxes, scores = detections.boxes[rows], detections.scores[rows]
        ordered = np.sort(scores)
        ranks = (np.searchsorted(ordered, scores) + np.searchsorted(ordered, scores, "right")) / (
            2 * len(rows)
        )
        size = scene.size or (boxes[:, :2] + boxes[:, 2:]).max(axis=0)
        return Evidence(
            fps=scene.fps,
            length=scene.length,
            image=np.array([0.0, 0.0, *size]),
            rows=rows,
            camera=_camera_path(scene),
            classes=classes[rows],
            frames=detections.frames[rows],
            shape=np.hstack([boxes[:, :2] + boxes[:, 2:] / 2, np.log(boxes[:, 2:])]),
            strength=strength[rows].clip(max=1),
            rank=ranks,
            vectors=None if detections.embeddings is None else principal_parts(detections.embeddings, rows),
        )

    def stretches(self) -> Iterator[tuple[int, "Evidence"]]:
        """Stretches of time with a bounded number of boxes, and the first row of each."""
        count = len(self.frames) // STRETCH + 1
        firsts = np.unique(
            np.searchsorted(self.frames, self.frames[np.arange(count) * len(self.frames) // count])
        )
        for first, stop in pairwise([*firsts, len(self.frames)]):
            columns = {
                name: getattr(self, name)
                for name in ("rows", "classes", "shape", "strength", "rank", "vectors")
            }
            own: dict[str, Any] = {
                name: rows[first:stop] for name, rows in columns.items() if rows is not None
            }
            frames = self.frames[first:stop] - self.frames[first]
            camera = self.camera[self.frames[first] : self.frames[stop - 1] + 1]
            yield first, replace(self, frames=frames, length=int(frames[-1]) + 1, camera=camera, **own)

    def margin(self, shape: Floats) -> Floats:
        """How far boxes are inside the image, in their own sizes. It is -1 for one that has just left."""
        size = np.exp(shape[:, 2:])
        room = np.minimum(shape[:, :2] - self.image[:2], self.image[2:] - shape[:, :2]) / size - 0.5
        return np.minimum(room[:, 0], room[:, 1]).clip(-1, 1)


def _camera_path(scene: Scene) -> Floats:
    path, boxes = np.zeros((scene.length, 4)), scene.detections.boxes
    if scene.camera_motion is not None and scene.camera_moves:
        middle = np.median(boxes[:, :2] + boxes[:, 2:] / 2, axis=0)
        path[:, :2] = np.cumsum(scene.camera_motion @ np.append(middle, 1) - middle, axis=0)
    return path


def boxes_of(shape: Floats) -> Floats:
    size = np.exp(shape[:, 2:])
    return np.hstack([shape[:, :2] - size / 2, size])


def _duplicates(detections: Detections, strength: Floats, classes: Ints) -> Flags:
    a, b, iou, *covered = Contacts.between(
        detections.start, detections.boxes, detections.start, detections.boxes
    )
    weaker = (strength[a] < strength[b]) | ((strength[a] == strength[b]) & (a > b))
    echo = (np.maximum(*covered) > NESTED) & (iou > 0.1) & (strength[a] < MUCH_WEAKER * strength[b])
    beaten = weaker & (classes[a] == classes[b]) & (echo | (iou > DUPLICATE_IOU))
    return np.bincount(a[beaten], minlength=len(detections)) > 0
