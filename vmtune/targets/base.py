"""What the libraries' trackers have in common."""

from dataclasses import replace
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from vmtune.trackers.core import byte
from vmtune.trackers.core.state import ClipArrays, Memory
from vmtune.trackers.core.tracker import Tracker
from vmtune.trackers.ranges import Choice, Count, Lifetime, Search, Seconds

Buffer = Annotated[Count, Field(ge=0), Lifetime(0.1, 8)]
Threshold = Annotated[float, Field(ge=-1e30, le=1e30)]
# A gate that lets boxes match without touching is not reproduced.
MinIou = Annotated[float, Field(gt=0, le=1)]
MaxDistance = Annotated[float, Field(ge=0, lt=1)]


class TargetTracker(Tracker):
    """Its fields are the library's parameters, and no step is added. Like the libraries, it ignores classes."""

    target: ClassVar[str]
    kernel = byte.run_byte
    unmodelled: ClassVar[dict[str, tuple[Any, ...]]] = {}
    """OcSortVariant of parts that need the video, with the values that turn them off. Exports keep them as given."""

    def left_out(self) -> list[str]:
        return [name for name, off in self.unmodelled.items() if getattr(self, name) not in off]

    def library_values(self) -> dict[str, Any]:
        return self.model_dump()

    def library_defaults(self) -> dict[str, Any]:
        """What the keys that a library's config leaves out mean there."""
        return self.model_dump()

    @property
    def kernel_memory(self) -> Memory:
        return byte.MEMORY

    def searched(self) -> dict[str, Search | Choice]:
        """A library that scales its buffer by the frame rate counts it in thirtieths of a second."""
        scale = 30 / getattr(self, "frame_rate", 30)
        return {
            name: replace(mark, low=mark.low * scale, high=mark.high * scale)
            if isinstance(mark, Seconds)
            else mark
            for name, mark in super().searched().items()
        }

    def filtered_clip(self, clip: ClipArrays) -> ClipArrays:
        """Detectors hand the libraries single-precision scores, which decides those equal to a threshold."""
        return clip._replace(
            scores=clip.scores.astype(np.float32).astype(np.float64), classes=clip.classes[:0]
        )


def in_single_precision(clip: ClipArrays) -> ClipArrays:
    """Round the corners as the libraries on torch do. That decides between two boxes of one size inside a track."""
    boxes = clip.boxes.copy()
    sides = boxes.view(np.complex128)  # (left, top) and (width, height) as one number each, which is faster
    sides[:, 1] += sides[:, 0]
    boxes[:] = boxes.astype(np.float32)
    sides[:, 1] -= sides[:, 0]
    return clip._replace(boxes=boxes)


def single(threshold: float) -> float:
    """The bound for `score >= threshold`, compared in single precision."""
    return float(np.float32(threshold))


def above(threshold: float) -> float:
    """The bound for `score > threshold`, compared in single precision."""
    return float(np.nextafter(single(threshold), np.inf))
