"""A scene as a tracker steps through it, and the way from its tracks back to the scene's own frames."""

from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from vmtune.arrays import NONE, Flags, Floats, Ints
from vmtune.scene.boxes import Tracks, centres, runs_of, spread
from vmtune.scene.scene import Scene

PAUSE_SECONDS = 130.0
"""Of the footage that is left out after a stretch, so much stays as empty frames. No search lets a track outlive it."""
_STEPPED: WeakKeyDictionary[Scene, tuple[Scene, Ints]] = WeakKeyDictionary()


def stepped(scene: Scene) -> Scene:
    """It has only the frames that the detector saw, at their own rate, and merged classes have one number."""
    return _stepped(scene)[0] if _skips_frames(scene) or scene.merged_classes else scene


def restored(tracks: Tracks, scene: Scene, *, looks_ahead: bool = False) -> Tracks:
    """Take tracks of `stepped(scene)` back to the scene."""
    tracks = with_own_classes(tracks, scene)
    if not _skips_frames(scene):
        return tracks
    carried = Carried.of(tracks, scene, looks_ahead=looks_ahead)
    source = (
        None if tracks.source is None else np.where(carried.is_stepped, tracks.source[carried.rows], NONE)
    )
    return replace(carried.applied_to(tracks), source=source)


def on_stepped_frames[Rows: Tracks](tracks: Rows, scene: Scene) -> Rows:
    return tracks.on_frames(_stepped(scene)[1]) if _skips_frames(scene) else tracks


def merged(classes: Ints, groups: tuple[tuple[int, ...], ...]) -> Ints:
    for group in groups:
        classes = np.where(np.isin(classes, group), group[0], classes)
    return classes


def with_own_classes[Rows: Tracks](tracks: Rows, scene: Scene) -> Rows:
    """Each track of merged classes gets the one that most of its detections have."""
    classes, source = scene.detections.classes, tracks.source
    if not scene.merged_classes or classes is None or source is None or tracks.classes is None:
        return tracks
    own = tracks.classes.copy()
    for group in map(np.array, scene.merged_classes):
        rows = np.flatnonzero(tracks.classes == group[0])
        votes = [
            np.bincount(tracks.identity[rows], (source[rows] != NONE) & (classes[source[rows]] == number))
            for number in group
        ]
        own[rows] = group[np.argmax(votes, axis=0)[tracks.identity[rows]]]
    return replace(tracks, classes=own)


class Carried(NamedTuple):
    """A row for each track in each frame, up to the next that the detector saw."""

    start: Ints
    boxes: Floats
    rows: Ints
    """The row of the stepped tracks that it comes from."""
    is_stepped: Flags

    @staticmethod
    def of(tracks: Tracks, scene: Scene, *, looks_ahead: bool) -> Carried:
        """A box goes on at its last speed or, with a look ahead, moves straight to its next place."""
        if not _skips_frames(scene):
            return Carried(tracks.start, tracks.boxes, np.arange(len(tracks)), np.ones(len(tracks), bool))
        frames = _stepped(scene)[1]
        spans = np.minimum(np.diff(frames, append=scene.length), np.ceil(2 * scene.stride)).astype(np.int64)
        step, ahead = spread(spans)
        if scene.used is not None:
            step, ahead = (column[scene.used[frames[step] + ahead]] for column in (step, ahead))
        counts, start = np.diff(tracks.start)[step], np.zeros(scene.length + 1, np.int64)
        start[frames[step] + ahead + 1] = counts
        place, row = spread(counts)
        rows, ahead = tracks.start[step[place]] + row, ahead[place]
        boxes = tracks.boxes[rows]
        if ahead.any():
            boxes += (ahead[:, None] * _rates(tracks, frames, looks_ahead)[rows]).round(3)
        return Carried(np.cumsum(start), boxes, rows, ahead == 0)

    def applied_to[Rows: Tracks](self, tracks: Rows) -> Rows:
        return replace(tracks.taken(self.rows, self.start), boxes=self.boxes)


def _rates(tracks: Tracks, frames: Ints, looks_ahead: bool) -> Floats:
    """Each box's change in a frame. Only a look ahead changes its size, of which the last change is mostly noise."""
    order = np.argsort(tracks.identity, kind="stable")
    goes_on = (np.diff(tracks.identity[order]) == 0) & (np.diff(tracks.frames[order]) == 1)
    before, after, rates = order[:-1][goes_on], order[1:][goes_on], np.zeros((len(tracks), 4))
    apart = (frames[tracks.frames[after]] - frames[tracks.frames[before]])[:, None]
    rates[after, :2] = (centres(tracks.boxes[after]) - centres(tracks.boxes[before])) / apart
    if looks_ahead:
        rates[before] = (tracks.boxes[after] - tracks.boxes[before]) / apart
    return rates


def _skips_frames(scene: Scene) -> bool:
    return scene.detected is not None or scene.used is not None


def _stepped(scene: Scene) -> tuple[Scene, Ints]:
    if scene not in _STEPPED:
        frames, found = _stepped_frames(scene), scene.detections
        classes = None if found.classes is None else merged(found.classes, scene.merged_classes)
        motion = scene.camera_motion
        _STEPPED[scene] = (
            replace(
                scene.on_frames(frames),
                detections=replace(found, classes=classes).on_frames(frames),
                fps=scene.fps / scene.stride,
                camera_motion=None if motion is None else _composed(motion, frames),
                stride=1.0,
                detected=None,
                used=None,
                merged_classes=(),
            ),
            frames,
        )
    return _STEPPED[scene]


def _stepped_frames(scene: Scene) -> Ints:
    """A clip without any has its first frame, so that no scene is empty."""
    is_stepped = np.ones(scene.length, bool) if scene.used is None else scene.used.copy()
    for _, stop in runs_of(is_stepped)[:-1]:
        is_stepped[stop : stop + round(PAUSE_SECONDS * scene.fps)] = True
    frames = np.flatnonzero(is_stepped if scene.detected is None else is_stepped & scene.detected)
    return frames if len(frames) else np.zeros(1, np.int64)


def _composed(motion: Floats, frames: Ints) -> Floats:
    """The camera's motion from each of these frames to the next."""
    whole, steps = motion[frames], np.diff(frames, prepend=frames[0]).clip(None, 100)
    for back in range(1, steps.max()):
        rows = np.flatnonzero(steps > back)
        earlier = whole[rows, :, :2] @ motion[frames[rows] - back]
        earlier[:, :, 2] += whole[rows, :, 2]
        whole[rows] = earlier
    return whole
