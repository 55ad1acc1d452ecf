"""Frame-by-frame tracking, in memory that does not grow with the stream."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vmtune.arrays import NONE, Floats, Ints, Records, Vectors
from vmtune.errors import InputError
from vmtune.trackers.state import Clip, Kernel, Memory, State

SPARE_DETECTIONS = 1024


class Shown(NamedTuple):
    """The tracks that a tracker reports in one frame."""

    ids: Ints
    boxes: Floats
    detections: Ints
    """For each track, its row in the frame's input, or -1 where its box is a prediction."""


class LiveTracker:
    """Copies each frame behind the detections that tracks still refer to, and runs the kernel on it."""

    def __init__(
        self,
        run: Kernel,
        settings: Records,
        memory: Memory,
        sieve: Callable[[Clip], Clip],
        follows_camera: bool,
    ) -> None:
        self._follows_camera = follows_camera
        self._run, self._settings, self._memory, self._sieve = run, settings, memory, sieve
        self._state = State.empty(frames=1, detections=0, widest=0, tracks=0, shown=0, features=0)
        self._clip = _empty_clip(0, 0)
        self._used = 0

    def update(
        self,
        boxes: ArrayLike,
        scores: ArrayLike | None = None,
        embeddings: ArrayLike | None = None,
        classes: ArrayLike | None = None,
        camera_motion: ArrayLike | None = None,
    ) -> Shown:
        """Advance one frame; call it for empty frames too. Boxes are left, top, width, height.

        `camera_motion` is the 2x3 similarity from the last frame to this one, for a tracker with `follow_camera`.
        """
        boxes, camera = _checked_boxes(boxes), _checked_motion(camera_motion)
        count = len(boxes)
        vectors = self._unit_vectors(embeddings, count) if self._memory.embeddings and count else None
        if self._used + count > len(self._clip.boxes) or count > len(self._state.free):
            self._make_room(count, self._clip.vectors.shape[1] if vectors is None else vectors.shape[1])
        clip, first = self._clip, self._used
        rows = slice(first, first + count)
        clip.boxes[rows], clip.scores[rows] = boxes, _checked_scores(scores, count)
        clip.classes[rows] = _checked_classes(classes, count)
        if vectors is not None:
            clip.vectors[rows] = vectors
        clip.start[0], clip.start[1], self._used = first, rows.stop, rows.stop

        clip = self._sieve(clip._replace(camera=camera) if self._follows_camera else clip)
        self._state.tally["shown"] = 0
        while not self._run(self._state, clip, self._settings, 0):
            self._state = self._state.grown(detections=len(clip.boxes), widest=len(self._state.free))
        state, shown = self._state, self._state.shown_start[1]
        detections = np.maximum(state.shown_source[:shown] - first, NONE)
        return Shown(state.shown_identity[:shown] + 1, state.shown_boxes[:shown].copy(), detections)

    def _unit_vectors(self, embeddings: ArrayLike | None, count: int) -> Vectors:
        vectors = np.asarray([] if embeddings is None else embeddings, np.float32)
        if vectors.ndim != 2 or len(vectors) != count or not np.isfinite(vectors).all():
            raise InputError(f"this tracker needs one finite embedding for each of the {count} boxes")
        if self._clip.vectors.shape[1] not in (0, vectors.shape[1]):
            raise InputError(
                f"embeddings had {self._clip.vectors.shape[1]} values, and now {vectors.shape[1]}"
            )
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)

    def _make_room(self, count: int, dimensions: int) -> None:
        """Move the detections that live tracks remember to the front of new arrays."""
        old, earlier, taken_at = self._clip, self._state.earlier, self._state.taken_at
        kept = self._remembered()
        moved = np.full(self._used + 1, NONE)  # its last entry maps NONE to NONE
        moved[kept] = np.arange(len(kept))
        size = 2 * (len(kept) + count) + SPARE_DETECTIONS
        self._clip = _empty_clip(size, dimensions)
        self._clip.boxes[: len(kept)], self._clip.scores[: len(kept)] = old.boxes[kept], old.scores[kept]
        self._clip.vectors[: len(kept), : old.vectors.shape[1]] = old.vectors[kept]
        if self._memory.averages and dimensions != old.vectors.shape[1]:  # the first boxes
            self._state = self._state._replace(looks=np.empty((0, dimensions), np.float32))
        state = self._state = self._state.grown(detections=size, widest=max(count, len(self._state.free)))
        state.earlier[: len(kept)], state.taken_at[: len(kept)] = moved[earlier[kept]], taken_at[kept]
        tracks = state.tracks[: state.tally[0]["live"]]
        tracks["latest"] = moved[tracks["latest"]]
        self._used = len(kept)

    def _remembered(self) -> Ints:
        state = self._state
        generations = [state.tracks["latest"][: state.tally[0]["live"]]]
        while len(generations) < self._memory.detections and len(generations[-1]):
            before = state.earlier[generations[-1]]
            generations.append(before[before != NONE])
        return np.sort(np.concatenate(generations))


def _empty_clip(size: int, dimensions: int) -> Clip:
    vectors, no_memo = np.empty((size, dimensions), np.float32), np.empty((size, 0), np.float32)
    return Clip(
        np.zeros(2, np.int64),
        np.empty((size, 4)),
        np.empty(size),
        np.empty(size, np.int64),
        vectors,
        no_memo,
        np.empty(0),
    )


def _checked_boxes(given: ArrayLike) -> Floats:
    boxes = np.asarray(given, np.float64)
    if not boxes.size:
        return boxes.reshape(0, 4)
    if boxes.shape[1:] != (4,) or not np.isfinite(boxes).all() or boxes[:, 2:].min() <= 0:
        raise InputError("boxes must be rows of left, top, width and height, finite and with an area")
    return boxes


def _checked_motion(given: ArrayLike | None) -> Floats:
    if given is None:
        return np.empty(0)
    motion = np.array(given, np.float64)
    if motion.shape != (2, 3) or not np.isfinite(motion).all() or not motion[:, 0].any():
        raise InputError("camera motion must be a finite 2x3 similarity, such as [[1, 0, dx], [0, 1, dy]]")
    return motion.ravel()


def _checked_scores(given: ArrayLike | None, count: int) -> Floats:
    scores = np.ones(count) if given is None else np.asarray(given, np.float64)
    if scores.shape != (count,) or not np.isfinite(scores).all():
        raise InputError(f"each of the {count} boxes needs one finite score")
    return scores


def _checked_classes(given: ArrayLike | None, count: int) -> ArrayLike:
    if given is None or not count:
        return 0
    classes = np.asarray(given)
    if classes.shape != (count,) or classes.dtype.kind not in "iuf" or (classes % 1 != 0).any():
        raise InputError(f"each of the {count} boxes needs one whole number as its class")
    return classes
