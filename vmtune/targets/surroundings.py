"""What a library's loop does around its tracker: it estimates warps, clips boxes, and may have no Re-ID to give."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from vmtune.arrays import NONE, Floats, Pixels
from vmtune.errors import doubt
from vmtune.footage.options import COLOUR
from vmtune.kernels.geometry import box_at, corners
from vmtune.kernels.jit import kernel
from vmtune.scene import Scene, Tracks
from vmtune.scene.boxes import Boxes
from vmtune.targets.libraries.base import Library, LibraryConfig
from vmtune.targets.warps import STILL, warp_estimator, warps_name, with_warps
from vmtune.trackers.core.engine import Engine
from vmtune.trackers.core.live import Arrays, Live, Shown, checked_frame

_FED: WeakKeyDictionary[Scene, dict[tuple[bool, str | None], Scene]] = WeakKeyDictionary()


def has_reid(scene: Scene) -> bool:
    """No library describes a box by vmtune's colours, so settings for those would not carry over."""
    return scene.detections.embeddings is not None and (scene.embedder or {}).get("model") != COLOUR


@kernel
def clipped(boxes: Floats, width: int, height: int) -> Floats:
    """A box that lies wholly off the image stays as it is, and so keeps an area."""
    inside = boxes.copy()
    for row in range(len(boxes)):
        left, top, right, bottom = corners(box_at(boxes, row))
        if left < 0 or top < 0 or right > width or bottom > height:
            left, top, right, bottom = max(left, 0.0), max(top, 0.0), min(right, width), min(bottom, height)
            if left < right and top < bottom:
                inside[row, 0], inside[row, 1], inside[row, 2], inside[row, 3] = (
                    left,
                    top,
                    right - left,
                    bottom - top,
                )
    return inside


def inside[Rows: Boxes](rows: Rows, size: tuple[int, int] | None) -> Rows:
    return rows if size is None else replace(rows, boxes=clipped(rows.boxes, *size))


@dataclass(frozen=True)
class Surroundings:
    library: Library
    name: str
    values: LibraryConfig
    engine_with: Callable[[LibraryConfig], Engine]
    """It gives the tracker itself, with some values replaced."""

    def fed(self, scene: Scene) -> Scene:
        """The scene as the tracker is given it."""
        size, warps = self.cut_size(scene.size), warps_name(self.library, self.name, self.values)
        if size is None and warps is None:
            return scene
        known, key = _FED.setdefault(scene, {}), (size is not None, warps)
        if key not in known:
            estimated = with_warps(scene, self.library, self.name, self.values).warps
            motion = estimated[warps] if warps and warps in estimated else scene.camera_motion
            known[key] = replace(scene, detections=inside(scene.detections, size), camera_motion=motion)
        return known[key]

    def engine(self, *, has_reid: bool) -> Engine:
        return self.engine_with({} if has_reid else self.library.without_reid(self.values))

    def cut_size(self, size: tuple[int, int] | None) -> tuple[int, int] | None:
        return size if self.library.clips_boxes else None

    def track(self, scene: Scene) -> Tracks:
        return inside(self.engine(has_reid=has_reid(scene)).track(self.fed(scene)), self.cut_size(scene.size))

    def live(self, fps: float | None) -> Live:
        library, values = self.library, self.values
        is_bare = not (
            library.clips_boxes or library.compensation(self.name, values) or library.without_reid(values)
        )
        return self.engine_with({}).live(fps) if is_bare else _LiveSurroundings(self, fps)


class _LiveSurroundings(Live):
    """The first boxes tell whether the stream has embeddings."""

    def __init__(self, around: Surroundings, fps: float | None) -> None:
        self._around, self._fps = around, fps
        self._image: Pixels | None = None
        self._last: tuple[Pixels, Floats] | None = None
        self._has_reid, self._empty_frames = True, 0
        self._inner = around.engine(has_reid=True).live(fps)
        self.names_detections = self._inner.names_detections

    def look_at(self, image: Pixels) -> None:
        self._image = image
        self._inner.look_at(image)

    def update(
        self,
        boxes: ArrayLike,
        scores: ArrayLike | None = None,
        embeddings: ArrayLike | None = None,
        classes: ArrayLike | None = None,
        camera_motion: ArrayLike | None = None,
    ) -> Shown:
        (boxes, scores), image, self._image = checked_frame(boxes, scores), self._image, None
        size = None if image is None else self._around.cut_size(image.shape[1::-1])
        if image is not None and self._estimate:
            camera_motion, self._last = self._estimate(image, boxes), (image.copy(), boxes)
        if self._empty_frames != NONE:
            self._settle_reid(len(boxes), embeddings is not None)
        shown = self._inner.update(
            clipped(boxes, *size) if size else boxes, scores, embeddings, classes, camera_motion
        )
        if size:
            shown.boxes[:] = clipped(shown.boxes, *size)
        return shown

    def saved(self) -> Arrays:
        last: Arrays = {"last_image": self._last[0], "last_boxes": self._last[1]} if self._last else {}
        return {**self._inner.saved(), **last, "reid": np.array([self._has_reid, self._empty_frames])}

    def restore(self, saved: Arrays) -> None:
        self._has_reid, self._empty_frames = saved["reid"].tolist()
        self._inner = self._around.engine(has_reid=self._has_reid).live(self._fps)
        self._inner.restore(saved)
        if "last_image" in saved and self._estimate:
            self._last = saved["last_image"], saved["last_boxes"]
            self._estimate(*self._last)

    def _settle_reid(self, count: int, has_embeddings: bool) -> None:
        around = self._around
        if count and not has_embeddings and around.library.without_reid(around.values):
            doubt(
                f"{around.name} has Re-ID on, but runs without it: give update() embeddings, or live() a reid"
            )
            self._has_reid, self._inner = False, around.engine(has_reid=False).live(self._fps)
            for _ in range(self._empty_frames):
                self._inner.update([], camera_motion=STILL)
        self._empty_frames = NONE if count else self._empty_frames + 1

    @cached_property
    def _estimate(self) -> Callable[[Pixels, Floats], Floats] | None:
        library, name, values = self._around.library, self._around.name, self._around.values
        is_possible = library.compensation(name, values) and library.installed_version()
        return warp_estimator(library, name, values) if is_possible else None
