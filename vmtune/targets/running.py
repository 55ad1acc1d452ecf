"""A library's own tracker at work, with the camera's motion given to it."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vmtune.arrays import NONE, Floats, Vectors
from vmtune.scene import Detections, Scene, Tracks, number_ids
from vmtune.targets.libraries.base import Feed, Library, LibraryConfig
from vmtune.targets.warps import STILL, corners_of
from vmtune.trackers.core.live import Live, Shown, check_sound, checked_frame, checked_motion, unit_vectors
from vmtune.trackers.user.pool import run_apart
from vmtune.trackers.user.worker import Job, TrackRows

FRAME_SECONDS = 60.0
USUAL_SIZE = (1920, 1080)


class _GivenWarp:
    """It stands in for a library's compensator."""

    method = "given"
    warp = STILL

    def apply(self, *frame: Any) -> Floats:
        return self.warp.copy()

    estimate = apply


class Running:
    """It has the interface of a user's tracker."""

    def __init__(
        self,
        library: Library,
        name: str,
        values: LibraryConfig,
        size: tuple[int, int] | None,
        warps: Any = None,
    ) -> None:
        tracker, self._step = library.start(name, values)
        self._given, self._warps = _GivenWarp(), iter(() if warps is None else warps)
        if library.compensation(name, values):
            setattr(tracker, library.compensator[0], self._given)
        self._blank = np.zeros((*(size or USUAL_SIZE)[::-1], 3), np.uint8)  # some read the image's size

    def update(
        self, boxes: Floats, scores: Floats, embeddings: Vectors | None, warp: Floats = STILL
    ) -> dict[int, Floats]:
        self._given.warp = next(self._warps, warp)
        ids, corners = self._step(Feed(corners_of(boxes), scores, embeddings, self._blank))
        return boxes_by_id(ids, corners)


def boxes_by_id(ids: Any, corners: Any) -> dict[int, Floats]:
    boxes = np.array(corners, np.float64).reshape(-1, 4)
    boxes[:, 2:] -= boxes[:, :2]
    return dict(zip(map(int, ids), boxes))


@dataclass(frozen=True)
class _Installed:
    library: Library
    class_name: str

    def load(self, scratch: Path) -> Any:
        return partial(Running, self.library, self.class_name)

    def describe(self, error: BaseException) -> str:
        return one_line(error)


def one_line(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())


@dataclass(frozen=True)
class LibraryEngine:
    """Whole scenes run in worker processes, since the libraries hold the GIL and count ids in globals."""

    library: Library
    name: str
    values: LibraryConfig

    @property
    def wants_embeddings(self) -> bool:
        return self.library.needs_embeddings(self.name) or bool(self.library.without_reid(self.values))

    def job(self, scene: Scene) -> Job:
        found = scene.detections
        vectors = scene.appearance.vectors if self.wants_embeddings else None
        return Job(
            {"values": self.values, "size": scene.size, "warps": scene.camera_motion},
            Detections(start=found.start, boxes=found.boxes, scores=found.scores, embeddings=vectors),
            FRAME_SECONDS,
        )

    def track(self, scene: Scene) -> Tracks:
        self.library.require(self.name)
        return as_tracks(run_apart(_Installed(self.library, self.name), self.job(scene)), scene)

    def live(self, fps: float | None) -> Live:
        self.library.require(self.name)
        return _LiveLibrary(self)


def as_tracks(rows: TrackRows, scene: Scene) -> Tracks:
    return Tracks.from_rows(rows.frames, scene.length, boxes=rows.boxes, **number_ids(rows.ids))


class _LiveLibrary(Live):
    def __init__(self, engine: LibraryEngine) -> None:
        self._engine, self._size = engine, None
        self._running: Running | None = None

    def look_at(self, image: Any) -> None:
        self._size = image.shape[1::-1]

    def update(
        self,
        boxes: ArrayLike,
        scores: ArrayLike | None = None,
        embeddings: ArrayLike | None = None,
        classes: ArrayLike | None = None,
        camera_motion: ArrayLike | None = None,
    ) -> Shown:
        """The libraries do not all tell which detection a track took."""
        engine, (boxes, scores) = self._engine, checked_frame(boxes, scores)
        check_sound(boxes, scores)
        self._running = self._running or Running(engine.library, engine.name, engine.values, self._size)
        vectors = unit_vectors(embeddings, len(boxes)) if engine.wants_embeddings else None
        warp = STILL if camera_motion is None else checked_motion(camera_motion).reshape(2, 3)
        shown = self._running.update(boxes, scores, vectors, warp)
        return Shown(
            np.array([*shown], np.int64) + 1,
            np.reshape([*shown.values()], (-1, 4)),
            np.full(len(shown), NONE),
        )
