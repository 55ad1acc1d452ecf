"""Dropping short tracks and filling gaps."""

from dataclasses import replace

import numpy as np

from vmtune.arrays import NONE
from vmtune.scene import Tracks
from vmtune.scene.boxes import spread


def without_short(tracks: Tracks, min_length: int) -> Tracks:
    long = np.bincount(tracks.identity, minlength=len(tracks.ids)) >= min_length
    kept = tracks.where(long[tracks.identity])
    return replace(kept, identity=(np.cumsum(long) - 1)[kept.identity], ids=tracks.ids[long])


def filled(tracks: Tracks, max_gap: int) -> Tracks:
    order = np.argsort(tracks.identity, kind="stable")
    missing = np.diff(tracks.frames[order]) - 1
    gaps = np.flatnonzero((np.diff(tracks.identity[order]) == 0) & (missing > 0) & (missing <= max_gap))
    gap, place = spread(missing[gaps])
    before, after = order[gaps][gap], order[gaps + 1][gap]
    share = ((place + 1) / (missing[gaps][gap] + 1))[:, None]
    boxes = tracks.boxes[before] + share * (tracks.boxes[after] - tracks.boxes[before])
    return Tracks.from_rows(
        np.concatenate([tracks.frames, tracks.frames[before] + place + 1]),
        tracks.length,
        boxes=np.concatenate([tracks.boxes, boxes.round(3)]),
        identity=np.append(tracks.identity, tracks.identity[before]),
        classes=None if tracks.classes is None else np.append(tracks.classes, tracks.classes[before]),
        source=None if tracks.source is None else np.append(tracks.source, np.full(len(before), NONE)),
        ids=tracks.ids,
    )
