"""What the page shows for a question: a short clip around each box, or a whole frame."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vmtune.answering.belief import Belief
from vmtune.answering.prior import ALIKE_RISK
from vmtune.answering.verdicts import rows_of
from vmtune.arrays import NONE, Floats, Four, Ints
from vmtune.footage.images import Images
from vmtune.footage.jpeg import jpeg_of
from vmtune.quality.reference import SHOWN_CHANCE
from vmtune.scene import Scene
from vmtune.scene.answers import Question

STEPS, STEP_SECONDS = 5, 0.12
"""A clip has so many frames on each side of the one that is asked about."""
SURROUNDINGS = 2.4
CLIP_PIXELS, FRAME_PIXELS = 400, 1600


@dataclass(frozen=True)
class View:
    frames: tuple[int, ...]
    region: tuple[int, ...]
    """The left, top, width and height of the part of the image that is shown."""

    @staticmethod
    def around(scene: Scene, frame: int, box: Four | None) -> View:
        size = image_size(scene)
        if box is None:
            return View((frame,), (0, 0, *size.tolist()))
        step = max(1, round(STEP_SECONDS * scene.fps))
        reach = step * min(STEPS, max(1, round(STEPS * STEP_SECONDS * scene.fps)))
        frames = (own for own in range(frame - reach, frame + reach + 1, step) if 0 <= own < scene.length)
        side = int(np.clip(SURROUNDINGS * max(box[2:]), min(size) / 5, min(size)))
        sides = np.minimum(np.maximum(side, np.ceil(box[2:])), size).astype(int)
        corner = (np.add(box[:2], np.divide(box[2:], 2)) - sides / 2).clip(0, size - sides).astype(int)
        return View(tuple(frames), (*corner.tolist(), *sides.tolist()))

    def jpeg(self, scene: Scene) -> bytes:
        """The frames side by side, which makes one request and one decoding for the whole loop."""
        left, top, width, height = self.region
        images = Images.of(scene, np.array(self.frames)).decoded()
        strip = np.hstack([image[top : top + height, left : left + width, ::-1] for image in images])
        scale = min(1, (CLIP_PIXELS if self.frames[1:] else FRAME_PIXELS) / max(width, height))
        return jpeg_of(strip, len(self.frames) * 2 * round(scale * width / 2), scale * height)


def image_size(scene: Scene) -> Ints:
    """Where it is not known, the image is taken to end where the boxes do."""
    boxes = scene.detections.boxes
    return np.ceil(scene.size or (boxes[:, :2] + boxes[:, 2:]).max(axis=0, initial=2)).astype(int)


def views_of(scene: Scene, question: Question) -> list[View]:
    return [View.around(scene, frame, box) for frame, box in zip(question.frames, question.boxes or (None,))]


def drawing_of(belief: Belief, view: View, frame: int, box: Four | None) -> dict[str, Any]:
    """Give each frame's boxes. The one in question is followed only as far as its track is sure."""
    prior, boxes = belief.prior, belief.prior.reference.likeliest
    of_row, (asked,) = (
        prior.tracklets.of_row,
        rows_of(Question("real", (frame,), (box,)), boxes) if box else (NONE,),
    )

    def drawn(own_frame: int) -> dict[str, Any]:
        rows = np.arange(*boxes.start[own_frame : own_frame + 2])
        is_own = (boxes.identity[rows] == boxes.identity[asked]) & (asked != NONE) if len(boxes) else rows < 0
        followed = [
            row for row in rows[is_own] if prior.risk_between(of_row[row], of_row[asked]) < ALIKE_RISK
        ]
        own = box if own_frame == frame else _listed(boxes.boxes[followed[0]]) if followed else None
        return {
            "own": own,
            "others": _listed(boxes.boxes[rows[~is_own & (belief.weights[rows] >= SHOWN_CHANCE)]]),
        }

    return {
        "region": view.region,
        "size": image_size(prior.scene).tolist(),
        "seconds": prior.scene.time_at(frame),
        "frame": frame + 1,
        "asked": view.frames.index(frame),
        "frames": [*map(drawn, view.frames)],
    }


def _listed(boxes: Floats) -> Any:
    return boxes.round(1).tolist()
