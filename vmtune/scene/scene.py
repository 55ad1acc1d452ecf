"""A scene: what one camera's detector saw, and what else is known about the clip."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from vmtune.errors import InputError
from vmtune.kernels.appearance import Appearance
from vmtune.scene.boxes import Detections, Labels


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

    @property
    def length(self) -> int:
        return self.detections.length

    @cached_property
    def appearance(self) -> Appearance:
        if self.detections.embeddings is None:
            raise InputError(
                f"{self.name} has no Re-ID embeddings: add det/embeddings.npy, with a row for each "
                "detection, or choose a tracker and an objective that need none"
            )
        return Appearance.of(self.detections.embeddings)

    def require_labels(self) -> Labels:
        if self.labels is None:
            raise InputError(f"{self.name} has no labels: add gt/gt.txt, or choose a label-free objective")
        return self.labels

    def clip(self, first: int, stop: int) -> "Scene":
        """Frames `first` to `stop - 1`, as a scene of their own."""
        labels = None if self.labels is None else self.labels.clip(first, stop)
        return replace(self, detections=self.detections.clip(first, stop), labels=labels, footage=None)
