"""Cutting long stretches without boxes out of a scene, and putting them back into its tracks."""

from dataclasses import replace

import numpy as np

from vmtune.arrays import Ints
from vmtune.scene.boxes import Tracks
from vmtune.scene.scene import Scene

LONGEST_EMPTY = 10_000
"""No track waits for so many frames, so a longer empty stretch gives the same tracks and only costs time."""


def kept_frames(scene: Scene, warmup_frames: int = 0) -> Ints:
    """The frames that are left once each empty stretch after the warm-up is cut to `LONGEST_EMPTY`."""
    boxes = [rows for rows in (scene.detections, scene.labels) if rows is not None]
    used = np.unique(np.concatenate([[warmup_frames], *(rows.frames for rows in boxes)]))
    stops = np.minimum(used + 1 + LONGEST_EMPTY, np.append(used[1:], scene.length))
    return np.unique(np.concatenate([np.arange(warmup_frames), *map(np.arange, used, stops)]))


def with_short_gaps(scene: Scene, warmup_frames: int) -> Scene:
    """The frames that stay keep their times."""
    if scene.length <= LONGEST_EMPTY or len(kept := kept_frames(scene, warmup_frames)) == scene.length:
        return scene
    return scene.on_frames(kept)


def with_gaps_restored(tracks: Tracks, kept: Ints, length: int) -> Tracks:
    if tracks.length == length:
        return tracks
    # The system gives zeros for nothing, so a long empty opening costs no time.
    start, frames = np.zeros(length + 1, np.int64), kept[tracks.frames]
    if len(frames):
        start[frames[0] + 1 :] = np.repeat(np.arange(1, len(frames) + 1), np.diff(frames, append=length))
    return replace(tracks, start=start)
