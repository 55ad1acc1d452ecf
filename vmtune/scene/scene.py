"""A scene: what one camera's detector saw, and what else is known about the clip."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from vmtune.arrays import Floats
from vmtune.errors import InputError
from vmtune.kernels.appearance import Appearance
from vmtune.scene.boxes import Detections, Labels

NOTABLE_SHIFT = 0.05
OFTEN = 0.02


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    name: str
    fps: float
    detections: Detections
    labels: Labels | None = None
    size: tuple[int, int] | None = None
    """Width and height of the image."""
    footage: Path | None = None
    """A video file or a folder of images."""
    camera_motion: Floats | None = None
    """For each frame, the 2x3 similarity that takes a pixel of the frame before to its place in this one."""
    embedder: dict[str, Any] | None = None
    """What made the embeddings, as configs record it. None for a scene made from arrays."""

    def __post_init__(self) -> None:
        if self.camera_motion is not None and self.camera_motion.shape != (self.length, 2, 3):
            raise InputError(
                f"{self.name}: camera motion needs a 2x3 matrix for each of {self.length} frames"
            )

    @cached_property
    def camera_moves(self) -> bool:
        """Whether the camera often shifts a box by enough of its width to matter to a tracker."""
        if self.camera_motion is None or not len(self.detections):
            return False
        boxes, motion = self.detections.boxes, self.camera_motion[self.detections.frames]
        centres = boxes[:, :2] + boxes[:, 2:] / 2
        shifts = np.einsum("nij,nj->ni", motion[:, :, :2], centres) + motion[:, :, 2] - centres
        return bool(np.mean(np.hypot(*shifts.T) > NOTABLE_SHIFT * boxes[:, 2]) > OFTEN)

    @property
    def length(self) -> int:
        return self.detections.length

    @cached_property
    def appearance(self) -> Appearance:
        if self.detections.embeddings is None:
            raise InputError(
                f"{self.name} has no Re-ID embeddings: give its footage with --video, add "
                "det/embeddings.npy, or choose a tracker and an objective that need none"
            )
        return Appearance.of(self.detections.embeddings)

    def require_labels(self) -> Labels:
        if self.labels is None:
            raise InputError(f"{self.name} has no labels: add gt/gt.txt, or choose a label-free objective")
        return self.labels

    def clip(self, first: int, stop: int) -> "Scene":
        """Frames `first` to `stop - 1`, as a scene of their own."""
        labels = None if self.labels is None else self.labels.clip(first, stop)
        motion = None if self.camera_motion is None else self.camera_motion[first:stop]
        detections = self.detections.clip(first, stop)
        return replace(self, detections=detections, labels=labels, footage=None, camera_motion=motion)
