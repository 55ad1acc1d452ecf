"""Any tracker frame by frame: it takes detections and images, and is held to what it was tuned for."""

from collections import deque
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from vmtune.arrays import NONE, Ints
from vmtune.errors import InputError
from vmtune.footage.analysis import Embedder, open_embedder
from vmtune.footage.camera import View
from vmtune.footage.observer import Observer
from vmtune.footage.options import COLOUR, Reid, identity
from vmtune.loading.embedders import embedder_for_frames
from vmtune.scene.profile import LEVELS, Profile
from vmtune.scene.stepping import merged
from vmtune.trackers.core.checkpoint import reading_checkpoint, refuse_other_settings, write_checkpoint
from vmtune.trackers.core.conditions import Conditions, ScoreRange
from vmtune.trackers.core.exchange import ULTRALYTICS, Describer, Found, FrameTracks, found_in
from vmtune.trackers.core.live import (
    Arrays,
    Live,
    Shown,
    check_sound,
    checked_classes,
    checked_frame,
)

WATCHED_BOXES = 1000
"""The scale shows in the first boxes. After those, a frame costs nothing more."""
UNSEEN_FOOTAGE = Profile(
    fps=30.0,
    lowest_score=0.0,
    median_score=0.5,
    highest_score=1.0,
    score_quantiles=LEVELS,
    median_height=1.0,
    negative_distance=1.0,
    camera_moves=True,
    object_seconds=0.0,
)
"""Defaults are fitted to this once frames come: scores in 0..1, embeddings, and a camera that may move."""

type Size = tuple[int, int]


class Stream:
    """A running tracker, as `Tracker.live` gives it."""

    def __init__(self, tracker: Any, stated: Conditions, reid: Reid | None) -> None:
        """`tracker` is a `Tracker`, and `stated` has the stream's frame rate and size where they are known."""
        self._tracker, self._stated, self._reid = tracker, stated, reid
        self._tuned_for: Conditions = tracker.tuned_for or Conditions()
        self._box_size = stated.sizes[0] if stated.sizes else None
        self._start(None)

    def _start(self, first_size: Size | None) -> None:
        """The first frame tells what a scene's footage would, so the tracker starts again when it comes."""
        tracker, now = self._tracker, self._stated
        if first_size:
            now = now.model_copy(update={"sizes": now.sizes or (first_size,)})
            tracker = tracker if tracker.given_values() else tracker.fitted_to(UNSEEN_FOOTAGE)
        running = tracker.converted_to(now)
        if not first_size or running != self._running:
            rates = now.fps or self._tuned_for.fps
            self._live: Live = running.make_engine().live(rates[0] if len(rates) == 1 else None)
        self._running: Any = running
        self._first_size = self._size = first_size
        self._needs_embeddings = running.needs_embeddings
        self._uses_embeddings = running.needs_embeddings or running.gains_from_footage or running.uses_reid
        self._uses_motion = running.follows_camera or running.gains_from_footage
        self._watches, self._boxes = running.reads_scores and bool(self._tuned_for.scores), 0
        self._seen, self._frame = ScoreRange(np.inf, -np.inf), -self.delay
        # Each frame that a delay holds back has the rows that the tracker was given, and a library's detections.
        self._held: deque[tuple[Ints | None, Found | None]] = deque([(None, None)] * self.delay)
        self._view: View | None = None
        self._describer = Describer(names_detections=self._live.names_detections)

    @property
    def delay(self) -> int:
        """The frames by which results lag."""
        return self._live.delay

    @property
    def frame(self) -> int | None:
        """The frame of the last result, counted from 1, or None while there has been none."""
        return self._frame if self._frame > 0 else None

    @property
    def looks_at_frames(self) -> bool:
        """Whether the tracker itself reads pixels, so that embeddings and camera motion cannot stand in for them."""
        return type(self._live).look_at is not Live.look_at

    def update(
        self,
        boxes: Any,
        scores: ArrayLike | None = None,
        embeddings: ArrayLike | None = None,
        classes: ArrayLike | None = None,
        camera_motion: ArrayLike | None = None,
        *,
        frame: ArrayLike | None = None,
    ) -> Any:
        """Advance one frame. Call it for empty frames too, so that tracks age.

        Args:
            boxes: supervision's `Detections`, an Ultralytics result, or a row of left, top, width and height
                for each detection.
            scores: For plain boxes, one for each, on the scale that the settings are for.
            embeddings: A row for each box, in place of those that the frame gives.
            classes: For plain boxes, a whole number for each, where there are several classes.
            camera_motion: The 2x3 similarity from the last frame to this one, in place of the frames' own.
            frame: The BGR image, as OpenCV gives it. An Ultralytics result brings its own.

        Returns:
            The tracks of `delay` frames before, in the form of the detections: `Detections` with `tracker_id`,
            a result with `boxes.id`, or arrays of `ids`, `boxes` and `detections`.

        Example:
            >>> tracked = live.update(detections, frame=image)
            >>> tracked.tracker_id
        """
        rows, found = None, None if type(boxes) is np.ndarray else found_in(boxes)
        if found is not None:
            if scores is not None or classes is not None:
                raise InputError(
                    "these detections have their own scores and classes: give an image as frame=image"
                )
            boxes, scores, classes = found[:3]
            frame = found.original.orig_img if frame is None and found.kind == ULTRALYTICS else frame
        every_box = boxes
        if found is not None or (classes is not None and self._tuned_for.kept_numbers):
            boxes, scores = checked_frame(boxes, scores)
            # A detector clips some boxes to nothing, and a scene's loader drops those too.
            kept = np.ones(len(boxes), bool) if found is None else ~(boxes[:, 2:] <= 0).any(axis=1)
            if classes is not None:
                classes = checked_classes(classes, len(boxes))
                kept &= np.isin(classes, self._tuned_for.kept_numbers or classes)
                classes = classes[kept]
            if np.shape(embeddings)[:1] == (len(boxes),):  # type: ignore[arg-type]
                embeddings = np.asarray(embeddings)[kept]
            rows, boxes, scores = np.flatnonzero(kept), boxes[kept], scores[kept]
        if classes is not None and self._tuned_for.merged_classes:
            classes = merged(checked_classes(classes, np.size(classes)), self._tuned_for.merged_classes)
        observer = None if frame is None else Observer(frame, self._box_size)
        if observer and self._frame == -self.delay:
            self._start(observer.size)
        if self._watches:
            self._check_scale(checked_frame(boxes, scores)[1])
        if observer:
            shown = self._seeing(observer, every_box, boxes, scores, embeddings, classes, camera_motion)
        else:
            shown, self._view = self._live.update(boxes, scores, embeddings, classes, camera_motion), None
        self._held.append((rows, found))
        return self._result(shown, found)

    def flush(self) -> list[Any]:
        """At the end of the stream, give the frames that a delay still holds back."""
        return [result for result in map(self._result, self._live.flush()) if self.frame]

    def save(self, path: str | Path, *, force: bool = False) -> None:
        """Write all that the tracker remembers, so that it can go on after a restart.

        Args:
            path: The file to write. An earlier state there is replaced, in one step.
            force: Also replace any other file.

        Example:
            >>> live.save("gate.state")
        """
        arrays = {f"tracker.{name}": array for name, array in self._live.saved().items()}
        if self._view:
            arrays |= {"view.lines": self._view.lines, "view.tiles": self._view.tiles}
        header = {
            "settings": self._settings(),
            "frame": self._frame,
            "sizes": (self._first_size, self._size),
            "scores": (self._watches, self._boxes, [*map(float, self._seen)] if self._boxes else None),
            "names": [*self._describer.names.items()],
            "last_classes": [*self._describer.last_classes.items()],
            "held": [
                (_listed(rows), found and found.kind, *map(_listed, (found or ())[:3]))
                for rows, found in self._held
            ],
        }
        write_checkpoint(Path(path), header, arrays, force=force)

    def restore(self, path: str | Path) -> Self:
        """Go on from a saved state, with the ids and boxes that there would have been without a restart.

        Args:
            path: A file that `save` wrote, for the same settings and arguments of `live`.

        Returns:
            This tracker. If the file is refused, it stays as it was.

        Example:
            >>> live = vmtune.read_config("run/best.yaml").live().restore("gate.state")
        """
        fresh = copy(self)
        with reading_checkpoint(Path(path)) as (header, arrays):
            refuse_other_settings(Path(path), header["settings"], self._settings())
            fresh._take_up(header, arrays)
        vars(self).update(vars(fresh))
        return self

    def _take_up(self, header: dict[str, Any], arrays: Arrays) -> None:
        first_size, size = (own and tuple(own) for own in header["sizes"])
        self._running = None
        self._start(first_size)
        self._live.restore({name.removeprefix("tracker."): array for name, array in arrays.items()})
        self._frame, self._size = header["frame"], size
        self._watches, self._boxes, seen = header["scores"]
        self._seen = ScoreRange(*seen) if seen else self._seen
        self._describer.names.update(header["names"])
        self._describer.last_classes.update(header["last_classes"])
        self._held = deque(
            (
                None if rows is None else np.array(rows, np.int64),
                kind and Found(*columns)._replace(kind=kind).checked(),
            )
            for rows, kind, *columns in header["held"]
        )
        if "view.lines" in arrays:
            self._view = View(arrays["view.lines"], arrays["view.tiles"])

    def _settings(self) -> dict[str, Any]:
        """All that a state depends on, by name. A model is known by its content, so it may move."""
        tracker = self._tracker
        embedder = self._reid.record() if self._reid else self._tuned_for.embedder or Reid(COLOUR).record()
        return {
            **tracker.origin(),
            **tracker.parameter_values(),
            **{name: value.model_dump(mode="json") for name, value in tracker.learned_values().items()},
            "tuned_for": self._tuned_for.model_dump(mode="json", exclude={"embedder"}, exclude_defaults=True),
            "embedder": identity({"model": COLOUR} | embedder),
            "fps": next(iter(self._stated.fps or self._tuned_for.fps), None),
            "size": self._box_size,
        }

    def _seeing(
        self,
        observer: Observer,
        every_box: Any,
        boxes: Any,
        scores: Any,
        embeddings: Any,
        classes: Any,
        motion: Any,
    ) -> Shown:
        """Update with what the frame shows. Boxes of any class hide the background that tells the camera's motion."""
        boxes, scores = checked_frame(boxes, scores)
        check_sound(boxes, scores)
        view = None
        if motion is None and self._uses_motion:
            last = self._view if observer.size == self._size else None
            motion, view = observer.camera_motion(last, np.nan_to_num(checked_frame(every_box, None)[0]))
        if embeddings is None and len(boxes) and self._uses_embeddings and self._embedder:
            embeddings = observer.embeddings(self._embedder, boxes)
        if self.looks_at_frames:
            self._live.look_at(observer.at_box_size())
        shown = self._live.update(boxes, scores, embeddings, classes, motion)
        self._view, self._size = view, observer.size
        return shown

    @cached_property
    def _embedder(self) -> Embedder | None:
        reid = embedder_for_frames(self._tuned_for.embedder, self._reid, is_needed=self._needs_embeddings)
        if reid is None or (reid.model == COLOUR and self._running.uses_reid):
            return None
        return open_embedder(reid)

    def _result(self, shown: Shown, latest: Found | None = None) -> Any:
        (rows, found), (ids, boxes, detections) = self._held.popleft(), shown
        tracks = FrameTracks(ids, boxes, detections if rows is None else np.append(rows, NONE)[detections])
        self._frame += 1
        tracks.frame = self._frame if self._frame > 0 else None
        if shown.classes is not None:
            tracks.classes = shown.classes
        if (found := found if tracks.frame else latest) is None:
            return tracks
        return self._describer.in_form_of(found, tracks, self._size)

    def _check_scale(self, scores: np.ndarray) -> None:
        if not len(scores) or not np.isfinite(scores).all():  # the tracker names a bad score
            return
        self._boxes += len(scores)
        self._seen = ScoreRange(min(self._seen.low, scores.min()), max(self._seen.high, scores.max()))
        # The first seconds may all show one faint object, so low scores are judged only at the end.
        is_last = self._boxes >= WATCHED_BOXES
        now = Conditions(scores=(self._seen,), boxes=self._boxes if is_last else 0)
        if conflict := self._tuned_for.score_conflict(now):
            raise conflict
        self._watches = not is_last


def _listed(array: Any) -> Any:
    return None if array is None else array.tolist()
