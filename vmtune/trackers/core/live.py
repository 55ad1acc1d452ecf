"""Frame-by-frame tracking, in memory that does not grow with the stream."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vmtune.arrays import NO_MOTION, NO_VECTORS, NONE, Floats, Ints, Pixels, Records, Vectors
from vmtune.errors import InputError, doubt
from vmtune.kernels.jit import kernel
from vmtune.trackers.core.state import ClipArrays, Kernel, Memory, State

SPARE_DETECTIONS = 4096
BAD_BOXES = "boxes must be rows of left, top, width and height, finite and with an area"
CANNOT_SAVE = "this tracker keeps its state in objects of its own, which cannot be saved or restored"

type Arrays = Mapping[str, NDArray[Any]]


class _ShownRows(NamedTuple):
    ids: Ints
    boxes: Floats
    detections: Ints
    """For each track, its row in the frame's input, or -1 where its box is a prediction or that is unknown."""


class Shown(_ShownRows):
    """The tracks that a tracker reports in one frame."""

    classes: Ints | None = None
    """The class in which each is tracked, where classes were given and the tracker tells."""


class Live(ABC):
    delay = 0
    names_detections = False
    """Whether -1 in `Shown.detections` always means a predicted box."""

    def look_at(self, image: Pixels) -> None:  # noqa: B027 (most trackers need no pixels)
        """Take the BGR image of the frame that the next `update` is for. The caller may then overwrite it."""

    @abstractmethod
    def update(
        self,
        boxes: ArrayLike,
        scores: ArrayLike | None = None,
        embeddings: ArrayLike | None = None,
        classes: ArrayLike | None = None,
        camera_motion: ArrayLike | None = None,
    ) -> Shown:
        """Take the next frame, and give the tracks of `delay` frames before."""

    def flush(self) -> list[Shown]:
        return []

    def saved(self) -> Arrays:
        """Give all that the tracker remembers, as plain arrays."""
        raise InputError(CANNOT_SAVE)

    def restore(self, saved: Arrays) -> None:
        """Take up those arrays, in place of a first frame. Ones that do not fit raise KeyError or ValueError."""
        raise InputError(CANNOT_SAVE)


def fill(array: NDArray[Any], saved: NDArray[Any]) -> None:
    """Kernels check no bounds, and compile anew for a type that only looks the same, so saved arrays are copied."""
    if (array.dtype, array.shape) != (saved.dtype, saved.shape):
        raise ValueError("an array has another type or shape")
    array[...] = saved


class LiveTracker(Live):
    """It copies each frame behind the detections that tracks still refer to, and runs the kernel on it."""

    names_detections = True

    def __init__(
        self,
        run: Kernel,
        settings: Records,
        memory: Memory,
        filtered_clip: Callable[[ClipArrays], ClipArrays],
        follows_camera: bool,
    ) -> None:
        self._follows_camera, self._has_warned = follows_camera, False
        self._run, self._settings, self._memory, self._filtered = run, settings, memory, filtered_clip
        self._state = State.empty(memory, frames=1, detections=0, widest=0, tracks=0, shown=0, features=0)
        self._clip = _empty_clip(0, 0)
        self._used, self._has_classes = 0, False

    def update(
        self,
        boxes: ArrayLike,
        scores: ArrayLike | None = None,
        embeddings: ArrayLike | None = None,
        classes: ArrayLike | None = None,
        camera_motion: ArrayLike | None = None,
    ) -> Shown:
        boxes, scores = checked_frame(boxes, scores)
        check_sound(boxes, scores)
        count, first = len(boxes), self._used
        vectors = self._unit_vectors(embeddings, count) if self._memory.embeddings and count else None
        if first + count > len(self._clip.boxes) or count > len(self._state.free):
            self._make_room(count, self._clip.vectors.shape[1] if vectors is None else vectors.shape[1])
            first = self._used
        clip, state = self._clip, self._state
        _take_in(boxes, scores, first, clip.start, clip.boxes, clip.scores, clip.classes, state.tally)
        if classes is not None and count:
            clip.classes[first : first + count] = checked_classes(classes, count)
            self._has_classes = True
        if vectors is not None:
            clip.vectors[first : first + count] = vectors
        if camera_motion is not None:
            camera = checked_motion(camera_motion)
            clip = clip._replace(camera=camera) if self._follows_camera else clip
        elif self._follows_camera and first and not self._has_warned:
            self._has_warned = True
            doubt(
                "follow_camera is on, but update() is given no camera_motion or frame, "
                "so the camera is taken to be still"
            )
        self._used = first + count

        clip = self._filtered(clip)
        while not self._run(state, clip, self._settings, 0):
            state = self._state = state.grown(detections=len(clip.boxes), widest=len(state.free))
        shown = Shown(
            *_give_out(state.shown_start, state.shown_identity, state.shown_boxes, state.shown_source, first)
        )
        if self._has_classes:
            shown.classes = state.shown_class[: len(shown.ids)].copy()
        return shown

    def saved(self) -> Arrays:
        self._make_room(0, self._clip.vectors.shape[1])
        return self._lasting() | {"has_classes": np.array(self._has_classes)}

    def restore(self, saved: Arrays) -> None:
        (self._used, dimensions), self._has_classes = saved["vectors"].shape, bool(saved["has_classes"])
        size = 2 * self._used + SPARE_DETECTIONS
        self._clip = _empty_clip(size, dimensions)
        fill(self._state.tally, saved["tally"])
        appearances = np.empty((0, dimensions * self._memory.averages), np.float32)
        self._state = self._state._replace(appearances=appearances).grown(detections=size, widest=0)
        for name, array in self._lasting().items():
            fill(array, saved[name])

    def _lasting(self) -> dict[str, NDArray[Any]]:
        """Views of what one frame leaves for the next. All else is scratch."""
        state, clip, tally, used = self._state, self._clip, self._state.tally[0], slice(self._used)
        return {
            "tally": state.tally,
            "tracks": state.tracks[: tally["live"]],
            "appearances": state.appearances[: tally["live"]],
            "objects": state.objects[: tally["objects"]],
            "earlier": state.earlier[used],
            "taken_at": state.taken_at[used],
            "boxes": clip.boxes[used],
            "scores": clip.scores[used],
            "vectors": clip.vectors[used],
        }

    def _unit_vectors(self, embeddings: ArrayLike | None, count: int) -> Vectors:
        vectors = unit_vectors(embeddings, count)
        check_dimensions(vectors, self._clip.vectors.shape[1])
        return vectors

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
            self._state = self._state._replace(appearances=np.empty((0, dimensions), np.float32))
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


def _empty_clip(size: int, dimensions: int) -> ClipArrays:
    vectors, no_memo = np.empty((size, dimensions), np.float32), np.empty((size, 0), np.float32)
    return ClipArrays(
        np.zeros(2, np.int64),
        np.zeros((size, 4)),  # a filter may cast every box and score, used or not
        np.zeros(size),
        np.empty(size, np.int64),
        vectors,
        no_memo,
        NO_VECTORS,
        NO_MOTION,
    )


@kernel
def _take_in(
    boxes: Floats,
    scores: Floats,
    first: int,
    start: Ints,
    all_boxes: Floats,
    all_scores: Floats,
    classes: Ints,
    tally: Records,
) -> None:
    """Append a frame."""
    for row in range(len(boxes)):
        for k in range(4):
            all_boxes[first + row, k] = boxes[row, k]
        all_scores[first + row], classes[first + row] = scores[row], 0
    start[0], start[1], tally[0].shown = first, first + len(boxes), 0


@kernel
def _give_out(
    start: Ints, identity: Ints, boxes: Floats, source: Ints, first: int
) -> tuple[Ints, Floats, Ints]:
    ids, detections = np.empty(start[1], np.int64), np.empty(start[1], np.int64)
    for row in range(start[1]):
        ids[row], detections[row] = identity[row] + 1, max(source[row] - first, NONE)
    return ids, boxes[: start[1]].copy(), detections


def checked_frame(boxes: ArrayLike, scores: ArrayLike | None) -> tuple[Floats, Floats]:
    boxes = np.ascontiguousarray(boxes, np.float64)
    if boxes.shape[1:] != (4,):
        if boxes.size:
            raise InputError(BAD_BOXES)
        boxes = boxes.reshape(0, 4)
    scores = np.ones(len(boxes)) if scores is None else np.ascontiguousarray(scores, np.float64)
    if scores.shape != (len(boxes),):
        raise InputError(f"each of the {len(boxes)} boxes needs one score")
    return boxes, scores


def check_sound(boxes: Floats, scores: Floats) -> None:
    if not _is_sound(boxes, scores):
        raise InputError(BAD_BOXES + ", and scores must be finite")


@kernel
def _is_sound(boxes: Floats, scores: Floats) -> bool:
    """In NumPy this would cost more than the tracking."""
    sound = True
    for row in range(len(boxes)):
        for k in range(4):
            sound &= np.isfinite(boxes[row, k]) and (k < 2 or boxes[row, k] > 0)
        sound &= np.isfinite(scores[row])
    return sound


def checked_vectors(embeddings: ArrayLike | None, count: int) -> Vectors:
    vectors = np.ascontiguousarray([] if embeddings is None else embeddings, np.float32)
    if not count and vectors.ndim != 2:
        return vectors.reshape(0, 0)
    if vectors.ndim != 2 or len(vectors) != count or not np.isfinite(vectors).all():
        raise InputError(f"this tracker needs one finite embedding for each of the {count} boxes")
    return vectors


def check_dimensions(vectors: Vectors, known: int) -> None:
    """`known` is the length of the stream's earlier embeddings, or 0 if there were none."""
    if known not in (0, vectors.shape[1]):
        raise InputError(f"embeddings had {known} values, and now {vectors.shape[1]}")


def unit_vectors(embeddings: ArrayLike | None, count: int) -> Vectors:
    if embeddings is None and count:
        raise InputError("this tracker needs embeddings: give update() the image with frame=, or embeddings=")
    vectors = checked_vectors(embeddings, count)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-30)


def checked_motion(given: ArrayLike) -> Floats:
    motion = np.array(given, np.float64)
    if motion.shape != (2, 3) or not np.isfinite(motion).all() or not motion[:, 0].any():
        raise InputError("camera motion must be a finite 2x3 similarity, such as [[1, 0, dx], [0, 1, dy]]")
    return motion.ravel()


def checked_classes(given: ArrayLike, count: int) -> Ints:
    classes = np.asarray(given)
    if classes.shape != (count,) or classes.dtype.kind not in "iuf" or (classes % 1 != 0).any():
        raise InputError(f"each of the {count} boxes needs one whole number as its class")
    return classes.astype(np.int64, order="C", copy=False)
