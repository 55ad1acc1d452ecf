"""Dropping detections by size and by overlap."""

import numpy as np

from vmtune.arrays import Floats, Ints
from vmtune.kernels.geometry import area, box_at, corners, intersection, touch
from vmtune.kernels.jit import inline, kernel
from vmtune.trackers.state import Clip


def filtered(clip: Clip, min_height: float, max_overlap: float) -> Clip:
    """The clip with NaN as the score of each dropped box."""
    if min_height <= 0 and max_overlap >= 1:
        return clip
    scores, order = clip.scores.copy(), np.empty(len(clip.scores), np.int64)
    _drop(clip.start, clip.boxes, scores, clip.classes, float(min_height), float(max_overlap), order)
    return clip._replace(scores=scores)


@kernel
def _drop(
    start: Ints,
    boxes: Floats,
    scores: Floats,
    classes: Ints,
    min_height: float,
    max_overlap: float,
    order: Ints,
) -> None:
    for frame in range(len(start) - 1):
        count = 0
        for row in range(start[frame], start[frame + 1]):
            if boxes[row, 3] < min_height:
                scores[row] = np.nan
            elif max_overlap < 1:
                _insert_by_score(order, count, scores, row)
                count += 1
        _suppress(boxes, scores, classes, order, count, max_overlap)


@inline
def _insert_by_score(order: Ints, place: int, scores: Floats, row: int) -> None:
    while place > 0 and scores[order[place - 1]] < scores[row]:
        order[place] = order[place - 1]
        place -= 1
    order[place] = row


@inline
def _suppress(
    boxes: Floats, scores: Floats, classes: Ints, order: Ints, count: int, max_overlap: float
) -> None:
    """Strongest first, a box stays unless one that has stayed, of its class, covers too much of it."""
    kept = 0
    for place in range(count):
        row = order[place]
        own, covered = corners(box_at(boxes, row)), False
        for k in range(kept):
            other = corners(box_at(boxes, order[k]))
            if touch(own, other) and (not len(classes) or classes[row] == classes[order[k]]):
                covered |= intersection(own, other) > max_overlap * area(own)
        if covered:
            scores[row] = np.nan
        else:
            order[kept] = row
            kept += 1
