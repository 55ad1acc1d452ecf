"""Any tracker frame by frame: its results are numbered, and it is held to what it was tuned for."""

from collections import deque

import numpy as np
from numpy.typing import ArrayLike

from vmtune.arrays import NONE, Ints
from vmtune.scene.stepping import merged
from vmtune.trackers.core.conditions import Conditions, ScoreRange
from vmtune.trackers.core.live import Live, Shown, checked_classes, checked_frame

WATCHED_BOXES = 1000
"""The scale shows in the first boxes. After those, a frame costs nothing more."""


class FrameTracks(Shown):
    frame: int | None
    """The frame that they belong to, counted from 1. It is None while a delay still holds back the first."""


class Stream:
    def __init__(self, live: Live, tuned_for: Conditions | None, *, reads_scores: bool) -> None:
        self._live, self._tuned_for = live, tuned_for or Conditions()
        self._watches, self._boxes = reads_scores and bool(self._tuned_for.scores), 0
        self._seen, self._frame = ScoreRange(np.inf, -np.inf), -live.delay
        self._rows_of_class: deque[Ints | None] = deque([None] * live.delay)

    @property
    def delay(self) -> int:
        """The frames by which results lag."""
        return self._live.delay

    def update(
        self,
        boxes: ArrayLike,
        scores: ArrayLike | None = None,
        embeddings: ArrayLike | None = None,
        classes: ArrayLike | None = None,
        camera_motion: ArrayLike | None = None,
    ) -> FrameTracks:
        """Advance one frame. Call it for empty frames too, so that tracks age.

        Args:
            boxes: A row of left, top, width and height for each detection.
            scores: One for each box, on the scale that the settings are for.
            embeddings: A row for each box, for a tracker that uses appearance.
            classes: A whole number for each box, where there are several classes.
            camera_motion: The 2x3 similarity from the last frame to this one, for `follow_camera`.
        """
        rows = None
        if classes is not None and self._tuned_for.kept_numbers:
            boxes, scores = checked_frame(boxes, scores)
            classes = checked_classes(classes, len(boxes))
            rows = np.flatnonzero(np.isin(classes, self._tuned_for.kept_numbers))
            if np.shape(embeddings)[:1] == (len(boxes),):  # type: ignore[arg-type]
                embeddings = np.asarray(embeddings)[rows]
            boxes, scores, classes = boxes[rows], scores[rows], classes[rows]
        if classes is not None and self._tuned_for.merged_classes:
            classes = merged(checked_classes(classes, np.size(classes)), self._tuned_for.merged_classes)
        if self._watches:
            self._check_scale(checked_frame(boxes, scores)[1])
        shown = self._live.update(boxes, scores, embeddings, classes, camera_motion)
        self._rows_of_class.append(rows)
        return self._numbered(shown)

    def flush(self) -> list[FrameTracks]:
        """At the end of the stream, give the frames that a delay still holds back."""
        return [tracks for tracks in map(self._numbered, self._live.flush()) if tracks.frame]

    def _numbered(self, shown: Shown) -> FrameTracks:
        rows, (ids, boxes, detections) = self._rows_of_class.popleft(), shown
        tracks = FrameTracks(ids, boxes, detections if rows is None else np.append(rows, NONE)[detections])
        self._frame += 1
        tracks.frame = self._frame if self._frame > 0 else None
        return tracks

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
