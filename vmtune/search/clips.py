"""Stretches of scenes, and the tasks that workers run on them."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from vmtune.arrays import NONE
from vmtune.linking.frames import Selection, kept_by
from vmtune.metrics import Counts
from vmtune.objectives.goal import ClipCounts
from vmtune.objectives.measure import EstimatedLabels, Measure, ScoredClip
from vmtune.scene import Scene, Tracks, number_ids
from vmtune.trackers import Tracker, TrackerFailure

Outcome = ClipCounts | TrackerFailure
type Examination[Found] = Callable[[Tracker, Scene, EstimatedLabels | None], Found]
"""It is given a clip without its warm-up, which may lie in a test block, and any estimated labels of that."""


class Clip(NamedTuple):
    """Frames `first` to `stop - 1` of one of a run's scenes."""

    scene: int
    first: int
    stop: int
    warmup_frames: int = 0
    """The frames before `first` that are tracked but not scored, so that no setting pays for starting cold."""
    is_completed: bool = False
    """Whether the reference fills in the frames that nobody labelled."""

    def cut_from(self, scene: Scene) -> Scene:
        """The result begins with the warm-up."""
        is_whole = self.first == 0 and self.stop == scene.length
        return scene if is_whole else scene.clip(self.first - self.warmup_frames, self.stop)

    def overlaps(self, other: Clip) -> bool:
        return self.scene == other.scene and self.first < other.stop and other.first < self.stop


def longest_first(clips: Iterable[Clip]) -> list[Clip]:
    """Each clip once, in the order that leaves cores idle for the shortest time at the end."""
    return sorted(dict.fromkeys(clips), key=lambda clip: clip.first - clip.stop)


def estimate_labels(scene: Scene, warmup_frames: int, with_hypotheses: bool) -> EstimatedLabels:
    return EstimatedLabels.of(_as_seen(scene, warmup_frames, with_labels=False), with_hypotheses)


def prepare(measure: Measure, scene: Scene, warmup_frames: int, estimated: EstimatedLabels | None) -> Any:
    seen = _as_seen(scene, 0 if measure.sees_warmup else warmup_frames, with_labels=measure.needs_labels)
    return measure.prepare(ScoredClip(seen, warmup_frames, estimated))


def examine[Found](
    task: Examination[Found],
    tracker: Tracker,
    scene: Scene,
    warmup_frames: int,
    estimated: EstimatedLabels | None,
) -> Found:
    return task(tracker, _as_seen(scene, warmup_frames, with_labels=True), estimated)


def track_and_count(
    trackers: list[Tracker],
    measures: Sequence[Measure],
    failure_as_empty: bool,
    frames: int,
    scene: Scene,
    clip: Clip,
    *prepared: Any,
) -> list[Outcome]:
    """`frames` is the clip's share of the footage, and `prepared` has what `prepare` gave for each measure."""
    omitted, warmup = clip.warmup_frames + clip.stop - clip.first - scene.length, clip.warmup_frames

    def outcome_of(*counts: Counts) -> ClipCounts:
        whole = (own.with_empty_frames(omitted) for own in counts)
        return ClipCounts(frames, {measure.family: own for measure, own in zip(measures, whole)})

    def alone(tracker: Tracker) -> Outcome:
        try:
            tracks = tracker.track(scene)
        except TrackerFailure as failure:
            if not failure_as_empty:
                return failure.with_traceback(None)
            none = np.empty(0, np.int64)
            tracks = Tracks.from_rows(none, scene.length, boxes=np.empty((0, 4)), **number_ids(none))
        scored = _after_warmup(tracks, scene, warmup)
        seen = (tracks if measure.sees_warmup else scored for measure in measures)
        return outcome_of(*(measure.count(*both) for measure, *both in zip(measures, prepared, seen)))

    def together(selections: Sequence[Selection]) -> Iterable[Outcome]:
        """The pass's boxes are paired with the labels once, for all the selections from it."""
        tracks, kept = kept_by(selections)
        kept = np.ascontiguousarray(kept[:, tracks.start[warmup] :])
        scored = _after_warmup(tracks, scene, warmup)
        return map(outcome_of, measures[0].count_selections(prepared[0], scored, kept))

    if len(measures) > 1 or not measures[0].takes_selections(prepared[0]):
        return [*map(alone, trackers)]
    outcomes: list[Outcome] = []
    selected = ((tracker, tracker.selection_on(scene)) for tracker in trackers)
    for shared, group in groupby(selected, lambda pair: pair[1] and id(pair[1].linked)):
        own, selections = zip(*group)
        outcomes += together(selections) if shared else map(alone, own)
    return outcomes


def track_and_digest(trackers: list[Tracker], scene: Scene) -> list[bytes | None]:
    """Equal digests mean equal tracks. A tracker that fails has none."""

    def digest(tracker: Tracker) -> bytes | None:
        try:
            tracks = tracker.track(scene)
        except TrackerFailure:
            return None
        columns = tracks.start, tracks.boxes, tracks.ids[tracks.identity]
        return hashlib.sha256(b"".join(column.tobytes() for column in columns)).digest()

    return [*map(digest, trackers)]


def _as_seen(scene: Scene, skipped: int, *, with_labels: bool) -> Scene:
    scene = scene.clip(skipped, scene.length) if skipped else scene
    return scene if with_labels or scene.labels is None else replace(scene, labels=None)


def _after_warmup(tracks: Tracks, scene: Scene, frames: int) -> Tracks:
    if not frames:
        return tracks
    kept = tracks.clip(frames, tracks.length)
    source = None if kept.source is None else np.maximum(kept.source - scene.detections.start[frames], NONE)
    return replace(kept, source=source).renumbered()
