"""Other libraries' detections as a live tracker's input, and its tracks in their form.

A library is imported only once the caller has passed its objects.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from vmtune.arrays import NONE, Floats, Ints
from vmtune.errors import InputError
from vmtune.scene.overlap import ious
from vmtune.trackers.core.live import Shown, checked_classes, checked_frame

SUPERVISION, ULTRALYTICS, PLAIN = "supervision", "ultralytics", "plain"
CLASS_NAME = "class_name"
SAME_BOX = 0.5
"""Where a tracker does not tell which detection a track took, it is the one that overlaps it by this much."""


class FrameTracks(Shown):
    frame: int | None
    """The frame that they belong to, counted from 1. It is None while a delay still holds back the first."""


class Found(NamedTuple):
    """One frame's detections. Boxes are left, top, width and height."""

    boxes: Floats
    scores: Floats | None
    classes: Ints | None
    names: Mapping[int, str] = {}
    kind: str = PLAIN
    original: Any = None
    """The library's object. A frame that a delay held back over a restart has none."""

    def checked(self) -> Found:
        boxes, _ = checked_frame(self.boxes, self.scores)
        return self._replace(
            boxes=boxes,
            scores=None if self.scores is None else np.array(self.scores),
            classes=None if self.classes is None else checked_classes(self.classes, len(boxes)),
        )


class Tracked(NamedTuple):
    """One frame's tracks, with what their detections said of them."""

    frame: int | None
    ids: Ints
    boxes: Floats
    rows: Ints
    """Each track's row among the detections, or -1 where its box is a prediction."""
    scores: Floats | None
    """A prediction has 0."""
    classes: Ints | None
    """A prediction has the class that its track was last shown with."""
    tracked_classes: Ints | None
    """As `Shown.classes`."""


def found_in(given: Any) -> Found | None:
    """Read a library's detections, or give None for plain boxes."""
    if isinstance(given, Found):
        return given
    if hasattr(given, "orig_img"):
        return of_boxes(given.boxes)._replace(names=given.names, kind=ULTRALYTICS, original=given)
    if hasattr(given, "tracker_id"):
        names, classes = given.data.get(CLASS_NAME), given.class_id
        named = {} if names is None or classes is None else dict(zip(classes.tolist(), map(str, names)))
        return Found(
            _from_corners(given.xyxy), given.confidence, classes, named, SUPERVISION, given
        ).checked()
    if isinstance(given, list) and given and hasattr(given[0], "orig_img"):
        raise InputError("update() takes one frame's result, not a list of them: give it results[0]")
    return None


def of_boxes(boxes: Any) -> Found:
    """Read Ultralytics' `Boxes`, on any device."""
    if boxes is None or hasattr(boxes, "xywhr"):
        raise InputError("vmtune tracks upright boxes, which a classifier or a model of rotated boxes lacks")
    own = boxes.cpu().numpy()
    return Found(_from_corners(own.xyxy), own.conf.astype(np.float64), own.cls.astype(np.int64))


def as_rows(tracked: Tracked) -> Floats:
    """Ultralytics' columns: the corners, id, score and class."""
    assert tracked.scores is not None and tracked.classes is not None
    return np.column_stack([_corners(tracked.boxes), tracked.ids, tracked.scores, tracked.classes])


class Describer:
    """Gives a stream's tracks the scores and classes of their detections."""

    def __init__(self, *, names_detections: bool) -> None:
        self._names_detections = names_detections
        self.names: dict[int, str] = {}
        """Of all the classes so far, since a predicted box may be of one that its frame lacks."""
        self.last_classes: dict[int, int] = {}
        """Of the tracks that were shown in the last frame."""

    def in_form_of(self, found: Found, tracks: FrameTracks, size: tuple[int, int] | None) -> Any:
        """`size` is that of the stream's frames."""
        self.names |= found.names
        rows = tracks.detections
        if not self._names_detections and len(found.boxes) and len(rows) and (rows == NONE).all():
            rows = _overlapped(tracks.boxes, found.boxes)
        scores = None if found.scores is None else _taken(found.scores, rows)
        classes = None if found.classes is None else self._classes(tracks, found.classes, rows)
        tracked = Tracked(tracks.frame, tracks.ids, tracks.boxes, rows, scores, classes, tracks.classes)
        if found.kind == SUPERVISION:
            return _as_detections(found.original, tracked, self.names)
        if found.kind == ULTRALYTICS:
            return _as_result(found.original, tracked, self.names, size or (1, 1))
        return tracked

    def _classes(self, tracks: FrameTracks, detected: Ints, rows: Ints) -> Ints:
        ids, classes = tracks.ids.tolist(), _taken(detected, rows)
        for row in np.flatnonzero(rows == NONE).tolist():
            usual = next(iter(self.names), 0) if tracks.classes is None else tracks.classes[row]
            classes[row] = self.last_classes.get(ids[row], usual)
        self.last_classes = dict(zip(ids, classes.tolist()))
        return classes


def _overlapped(tracks: Floats, detections: Floats) -> Ints:
    """For each track, the detection that overlaps it most, if no other track overlaps that one more."""
    overlap = ious(tracks, detections)
    best, own = overlap.argmax(axis=1), np.arange(len(tracks))
    return np.where((overlap.argmax(axis=0)[best] == own) & (overlap[own, best] >= SAME_BOX), best, NONE)


def _as_detections(original: Any, tracked: Tracked, names: Mapping[int, str]) -> Any:
    from supervision import Detections

    own = Detections.empty() if original is None else original
    data = {key: _taken(values, tracked.rows) for key, values in own.data.items()}
    if names and tracked.classes is not None:
        data[CLASS_NAME] = np.array([names.get(number, "") for number in tracked.classes.tolist()], str)
    return replace(
        own,
        xyxy=_corners(tracked.boxes),
        mask=None if own.mask is None else _taken(np.asarray(own.mask), tracked.rows),
        confidence=tracked.scores,
        class_id=tracked.classes,
        tracker_id=tracked.ids,
        data=data,
    )


def _as_result(original: Any, tracked: Tracked, names: Mapping[int, str], size: tuple[int, int]) -> Any:
    import torch
    from ultralytics.engine.results import Results

    if original is None:
        original = Results(np.zeros((*size[::-1], 3), np.uint8), path="", names=dict(names))
    device = getattr(getattr(original.boxes, "data", None), "device", "cpu")
    as_tensor = partial(torch.as_tensor, device=device)
    parts = {
        name: as_tensor(_taken(part.cpu().numpy().data, tracked.rows))
        for name in ("masks", "keypoints")
        if (part := getattr(original, name)) is not None
    }
    boxes = as_tensor(as_rows(tracked).astype(np.float32))
    return Results(
        original.orig_img,
        path=original.path,
        names=original.names,
        boxes=boxes,
        speed=original.speed,
        **parts,
    )


def _taken(values: Any, rows: Ints) -> Any:
    """Take these rows. A prediction's is blank: zeros, empty text, or None among objects."""
    if isinstance(values, list):
        return [None if row == NONE else values[row] for row in rows.tolist()]
    shape = len(rows), *values.shape[1:]
    taken = np.full(shape, None) if values.dtype == object else np.zeros(shape, values.dtype)
    taken[rows != NONE] = values[rows[rows != NONE]]
    return taken


def _from_corners(corners: Any) -> Floats:
    boxes = np.array(corners, np.float64)
    # Rounding gives back the very width that a corner was made from. Its last digit can decide a sampled pixel.
    boxes[:, 2:] = (boxes[:, 2:] - boxes[:, :2]).round(9)
    return boxes


def _corners(boxes: Floats) -> Floats:
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])
