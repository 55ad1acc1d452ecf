"""Which frames somebody labelled. In the others, a track is neither right nor wrong."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vmtune.arrays import Flags, Ints
from vmtune.scene.boxes import Boxes, Detections, Tracks, runs_of
from vmtune.scene.overlap import boxes_in, ious, thinned
from vmtune.scene.sampling import LEAST_FRAMES, sampling_of

SHORTEST_GAP = 0.25
"""Seconds. A shorter time without labels is taken to have no objects."""
FOLLOWED_SECONDS = 0.6
SURE_SURVIVORS = 2
LEAST_SECONDS, SURE_SECONDS = 1.0, 10.0
"""Of strong boxes beyond the usual false ones, with and without an object that outlives its labels."""


class _Usual(NamedTuple):
    """Strong boxes in a labelled frame."""

    on_labels: float
    elsewhere: float


def labelled_frames(labels: Tracks, fps: float, witness: Callable[[], Boxes | None]) -> Flags | None:
    """`labels` has every class. `witness` gives the detections or tracks, and is asked only if there is a gap."""
    filled = labels.filled_frames
    sampling = sampling_of(filled, labels.length, least=2 if _share_objects(labels, filled) else LEAST_FRAMES)
    stride, labelled = sampling or (1.0, np.ones(labels.length, bool))
    gaps = runs_of(np.diff(labels.start) == 0)
    gaps = [(first, stop) for first, stop in gaps if stop - first >= max(SHORTEST_GAP * fps, 2 * stride, 3)]
    if gaps and (seen := witness()) and _hides_objects(gaps, labels, seen, fps, stride):
        for first, stop in gaps:
            labelled[first:stop] = False
    return None if labelled.all() else labelled


def _share_objects(labels: Tracks, filled: Ints) -> bool:
    """Whether several objects are in both of the first two frames. If those are apart, chance is no cause."""
    objects = [labels.identity[labels.rows_of(frame)] for frame in filled[:2]]
    return len(objects) > 1 and len(np.intersect1d(objects[0], objects[1])) > 1


def _hides_objects(
    gaps: list[tuple[int, int]], labels: Boxes, seen: Boxes, fps: float, stride: float
) -> bool:
    """One gap that does shows that labelling stopped, and then no gap can be trusted."""
    seen = replace(seen, start=np.pad(seen.start, (0, max(labels.length - seen.length, 0)), "edge"))
    looked = sampling_of(seen.filled_frames, seen.length)
    strong, usual = _strong_boxes(labels, seen, looked.frames if looked else np.ones(seen.length, bool))
    pace = looked.stride if looked else 1.0
    labelled_seconds = usual.on_labels * len(labels.filled_frames) * stride / fps
    for first, stop in sorted(gaps, key=lambda gap: gap[0] - gap[1])[:20]:
        excess = pace * (strong.start[stop] - strong.start[first]) / (stop - first) - usual.elsewhere
        seconds, reach = (
            excess * (stop - first) / fps,
            min(round(stride + FOLLOWED_SECONDS * fps), stop - first),
        )
        survivors = max(
            _survivors(labels, strong, first - 1, reach), _survivors(labels, strong, stop, -reach)
        )
        if (
            survivors >= SURE_SURVIVORS
            or (
                survivors
                and seconds >= LEAST_SECONDS
                and (excess > usual.on_labels / 2 or seconds > labelled_seconds)
            )
            or (seconds >= max(SURE_SECONDS, labelled_seconds / 2) and excess > 3 * usual.elsewhere)
        ):
            return True
    return False


def _strong_boxes(labels: Boxes, seen: Boxes, is_looked_at: Flags) -> tuple[Boxes, _Usual]:
    """Boxes are strong from a score that most of those on labels reach."""
    frames = thinned(_nearest(np.flatnonzero(is_looked_at), labels.filled_frames), 60)
    scores = seen.scores if isinstance(seen, Detections) else np.ones(len(seen))
    on_labels, elsewhere = [np.empty(0)], [np.empty(0)]
    for labelled, looked in frames:
        is_on = ious(boxes_in(seen, looked), boxes_in(labels, labelled)).max(axis=1) > 0.3
        own = scores[seen.rows_of(looked)][: len(is_on)]
        on_labels, elsewhere = [*on_labels, own[is_on]], [*elsewhere, own[~is_on]]
    right, wrong = np.concatenate(on_labels), np.concatenate(elsewhere)
    least = np.quantile(right, 0.2) if len(right) else np.inf
    strong = Boxes(start=seen.start, boxes=seen.boxes).where(scores >= least)
    return strong, _Usual((right >= least).sum() / len(frames), (wrong >= least).sum() / len(frames))


def _nearest(looked: Ints, frames: Ints) -> Ints:
    """Pair each frame with the next one that was looked at."""
    return np.column_stack([frames, looked[np.searchsorted(looked, frames).clip(None, len(looked) - 1)]])


def _survivors(labels: Boxes, seen: Boxes, edge: int, reach: int) -> int:
    """Count the labels in the frame at a gap's edge that the boxes follow to near the end of `reach` frames."""
    if not 0 <= edge < labels.length:
        return 0
    boxes, way = boxes_in(labels, edge).copy(), np.sign(reach)
    last_seen = np.zeros(len(boxes))
    for apart in range(abs(reach) + 1):
        if 0 <= edge + way * apart < seen.length and len(found := boxes_in(seen, edge + way * apart)):
            overlap = ious(boxes, found)
            goes_on = (overlap.max(axis=1) > 0.3) & (apart - last_seen <= abs(reach) / 2)
            boxes[goes_on], last_seen[goes_on] = found[overlap.argmax(axis=1)[goes_on]], apart
    return int((last_seen > 0.7 * abs(reach)).sum())
