"""Dropping detections by size and by overlap."""

import numpy as np

from vmtune.arrays import Floats, Ints
from vmtune.kernels.geometry import area, box_at, corners, intersection
from vmtune.kernels.jit import inline, kernel
from vmtune.kernels.neighbours import Sides, about_touching, empty_sides, place, placed, widest_frame
from vmtune.trackers.core.state import ClipArrays


def filtered(clip: ClipArrays, min_height: float, max_overlap: float) -> ClipArrays:
    """The clip with NaN as the score of each dropped box."""
    if min_height <= 0 and max_overlap >= 1:
        return clip
    scores = clip.scores.copy()
    _drop(clip.start, clip.boxes, scores, clip.classes, float(min_height), float(max_overlap))
    return clip._replace(scores=scores)


@kernel
def _drop(
    start: Ints, boxes: Floats, scores: Floats, classes: Ints, min_height: float, max_overlap: float
) -> None:
    widest = widest_frame(start)
    order, near, sides = np.empty(widest, np.int64), np.empty(widest, np.int64), empty_sides(widest)
    for frame in range(len(start) - 1):
        count = 0
        for row in range(start[frame], start[frame + 1]):
            if boxes[row, 3] < min_height:
                scores[row] = np.nan
            elif max_overlap < 1:
                _insert_by_score(order, count, scores, row)
                count += 1
        _suppress(boxes, scores, classes, order[:count], max_overlap, sides, near)


@inline
def _insert_by_score(order: Ints, slot: int, scores: Floats, row: int) -> None:
    while slot > 0 and scores[order[slot - 1]] < scores[row]:
        order[slot] = order[slot - 1]
        slot -= 1
    order[slot] = row


@inline
def _suppress(
    boxes: Floats, scores: Floats, classes: Ints, order: Ints, max_overlap: float, sides: Sides, near: Ints
) -> None:
    """Strongest first, a box stays unless one that has stayed, of its class, covers too much of it."""
    kept = 0
    for row in order:
        own, covered = corners(box_at(boxes, row)), False
        for other in near[: about_touching(sides, kept, own, near)]:
            if not len(classes) or classes[row] == classes[order[other]]:
                covered |= intersection(own, placed(sides, other)) > max_overlap * area(own)
        if covered:
            scores[row] = np.nan
        else:
            order[kept] = row
            place(sides, kept, own)
            kept += 1
