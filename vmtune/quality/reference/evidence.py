"""What the detections say, in terms that mean the same for every detector, image size and frame rate."""

from dataclasses import dataclass

import numpy as np

from vmtune.arrays import Flags, Floats, Ints, Vectors
from vmtune.kernels.geometry import area, box_at, corners, intersection, iou, touch
from vmtune.kernels.jit import kernel
from vmtune.quality.reference.looks import principal_parts
from vmtune.scene import Scene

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

    @staticmethod
    def of(scene: Scene) -> "Evidence":
        detections = scene.detections
        low, high = np.quantile(detections.scores, [0, 0.9])
        strength = ((detections.scores - low) / (high - low)) if high > low else np.ones(len(detections))
        classes = np.zeros(len(detections), np.int64) if detections.classes is None else detections.classes
        rows = np.flatnonzero(
            ~_duplicates(detections.start, detections.boxes, strength, classes) & (strength >= FAINT)
        )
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
            classes=classes[rows],
            frames=detections.frames[rows],
            shape=np.hstack([boxes[:, :2] + boxes[:, 2:] / 2, np.log(boxes[:, 2:])]),
            strength=strength[rows].clip(max=1),
            rank=ranks,
            vectors=None if detections.embeddings is None else principal_parts(detections.embeddings, rows),
        )

    def margin(self, shape: Floats) -> Floats:
        """How far boxes are inside the image, in their own sizes. It is -1 for one that has just left."""
        size = np.exp(shape[:, 2:])
        room = np.minimum(shape[:, :2] - self.image[:2], self.image[2:] - shape[:, :2]) / size - 0.5
        return np.minimum(room[:, 0], room[:, 1]).clip(-1, 1)


def boxes_of(shape: Floats) -> Floats:
    size = np.exp(shape[:, 2:])
    return np.hstack([shape[:, :2] - size / 2, size])


@kernel
def _duplicates(start: Ints, boxes: Floats, strength: Floats, classes: Ints) -> Flags:
    beaten = np.zeros(len(boxes), np.bool_)
    for frame in range(len(start) - 1):
        for a in range(start[frame], start[frame + 1]):
            own = corners(box_at(boxes, a))
            for b in range(a + 1, start[frame + 1]):
                other = corners(box_at(boxes, b))
                if touch(own, other) and classes[a] == classes[b]:
                    weak, strong = (b, a) if strength[b] <= strength[a] else (a, b)
                    nested = (
                        intersection(own, other) > NESTED * min(area(own), area(other))
                        and iou(own, other) > 0.1
                    )
                    if iou(own, other) > DUPLICATE_IOU or (
                        nested and strength[weak] < MUCH_WEAKER * strength[strong]
                    ):
                        beaten[weak] = True
    return beaten
