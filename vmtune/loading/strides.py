"""Boxes of a detector that skipped frames, whether it numbered them all or only those that it kept."""

from dataclasses import replace

import numpy as np

from vmtune.errors import notice
from vmtune.formats.rows import Rows
from vmtune.formats.validation import frame_indices
from vmtune.scene import Boxes, Scene, Tracks, number_ids
from vmtune.scene.alignment import fit_of, is_clearly_better
from vmtune.scene.sampling import Sampling, detector_sampling, sampling_of
from vmtune.scene.stepping import on_stepped_frames, restored

LONGEST_STRIDE = 60
LEAST_FRAMES = 10


def in_own_frames(rows: Rows, truth: Rows | None, length: int | None, stated: int | None) -> Rows:
    """Spread out frames that were numbered 1, 2, 3 although only every so many were kept.

    Unless it is stated, labels must fit better that way, or else the boxes must end just where it says.
    """
    last, filled = int(rows.last_listed or rows.last_frame), np.unique(frame_indices(rows))
    length = length or (truth.last_frame if truth else None)
    stride = stated or round((length or 0) / last)
    is_past_end = length is not None and (last - 1) * stride >= length
    if not 1 < stride <= (stated or LONGEST_STRIDE) or is_past_end or sampling_of(filled, last):
        return rows
    # Ultralytics keeps the last frame of each stride, and most loops the first.
    first = (stride - 1) * (rows.format == "ultralytics")
    if truth:
        seen, labels = boxes_of(rows), boxes_of(truth)
        fits = np.nan_to_num([fit_of(seen, labels, pace=stride, first=own) for own in range(stride)])
        first = int(fits.argmax()) if fits.any() else first
        is_likely = len(filled) >= LEAST_FRAMES and is_clearly_better(fits[first], fit_of(seen, labels))
    else:
        is_likely = len(filled) >= LEAST_FRAMES and abs((length or 0) / stride - last) < 1.5
    if not (stated or is_likely):
        return rows
    first = min(first, (length or last * stride) - 1 - (last - 1) * stride)
    notice(
        f"{rows.origin}: its frames 1, 2, 3 are taken as the footage's {first + 1}, {first + 1 + stride}, "
        f"{first + 1 + 2 * stride}, as from a detector with a stride"
        + "; --stride 1 overrides that"
        * (not stated)
    )
    return replace(rows, frames=(rows.frames - 1) * stride + first + 1, last_listed=None)


def with_stride(scene: Scene, stated: int | None) -> Scene:
    """A stated stride also thins boxes that stand in every frame."""
    found = scene.detections
    if stated == 1 or not (sampling := _sampling(found, stated)):
        return scene
    if not stated:
        notice(
            f"{scene.name}: the detector saw {sampling}, so trackers step on those, and their boxes are "
            "carried through the others; --stride 1 overrides that"
        )
    detections = found.where(sampling.frames[found.frames])
    return replace(scene, detections=detections, stride=sampling.stride, detected=sampling.frames)


def carried_through(tracks: Tracks, scene: Scene, origin: str, stated: int | None) -> Tracks:
    """Tracks that stand only in the frames of a stride are carried as vmtune's own are, if the stride is known."""
    sampling = None if stated == 1 else sampling_of(tracks.filled_frames, tracks.length)
    if sampling is None or (scene.labels and sampling.frames[scene.labels.filled_frames].all()):
        return tracks
    if scene.detected is None and not stated:
        notice(
            f"{origin}: the tracks stand in {sampling}, and are missed in the others; --stride carries them"
        )
        return tracks
    notice(f"{origin}: the tracks stand in {sampling}, and are carried through the others")
    own = replace(scene, stride=sampling.stride, detected=sampling.frames, merged_classes=())
    return restored(on_stepped_frames(tracks, own), own)


def _sampling(found: Boxes, stated: int | None) -> Sampling | None:
    if not stated:
        return detector_sampling(found)
    phases = np.bincount(found.filled_frames % stated, minlength=stated)
    return Sampling.every(
        stated, int(phases.argmax()) if phases.min() < phases.max() / 2 else 0, found.length
    )


def boxes_of(rows: Rows, length: int = 0) -> Tracks:
    """All the rows, of whatever class and role."""
    ids = number_ids(np.arange(len(rows)) if rows.ids is None else rows.ids)
    return Tracks.from_rows(frame_indices(rows), length or rows.last_frame, boxes=rows.boxes, **ids)
