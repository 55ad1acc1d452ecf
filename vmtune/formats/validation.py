"""The one validation in which every reader ends: from rows to detections and tracks."""

from dataclasses import replace

import numpy as np

from vmtune.arrays import Ints
from vmtune.errors import InputError, doubt, notice
from vmtune.formats.limits import MAX_BOXES, MAX_FRAMES, MAX_IN_A_FRAME, MAX_PIXELS, refuse_past
from vmtune.formats.rows import Kind, Rows
from vmtune.formats.timestamps import in_seconds, look_like_times
from vmtune.scene import Detections, Tracks, number_ids

MANY_OUTSIDE = 0.2
UNIT = 1.1
"""A box in shares of the image may reach a little past its edge."""


def on_frames_from_one(rows: Rows, kind: Kind, stated: int | None) -> Rows:
    refuse_past(MAX_BOXES, len(rows), "boxes", rows.origin)
    if stated is None and rows.first_frame is None and not rows.is_timed and look_like_times(rows.frames):
        rows = replace(rows, frames=in_seconds(rows.frames, "frame", rows.origin), is_timed=True)
    if rows.is_timed:  # they are numbered once the scene's other times are known
        return rows
    frames, option = rows.frames, kind.option("first-frame")
    rows.refuse(frames != np.floor(frames), "the frame is not a whole number")
    rows.refuse(frames < 0, "the frame is negative")
    first = rows.first_frame if stated is None else stated
    if first is None:
        first = 0 if rows.lists_frame_0 or (frames == 0).any() else 1
        if first == 0:
            notice(f"{rows.origin}: it has a frame 0, so every frame is moved up by one")
    rows.refuse(frames < first, f"the frame is before the first, {first}; see {option}")
    frames = frames + (1 - first)
    rows.refuse(frames > MAX_FRAMES, f"the frame is past the limit of {MAX_FRAMES:,}; {option} shifts frames")
    if len(rows) > MAX_IN_A_FRAME:
        counts = np.bincount(frames.astype(np.int64))
        refuse_past(MAX_IN_A_FRAME, int(counts.max()), f"boxes in frame {counts.argmax()}", rows.origin)
    last = None if rows.last_listed is None else rows.last_listed + 1 - first
    refuse_past(MAX_FRAMES, last or 0, "frames", rows.origin)
    return replace(rows, frames=frames, first_frame=first, last_listed=last)


def in_pixels(rows: Rows, kind: Kind, stated: str | None, size: tuple[int, int] | None) -> Rows:
    if not len(rows):
        return rows
    form, boxes, option = stated or rows.form, rows.boxes, kind.option("boxes")
    largest = max(boxes.max(), -boxes.min())
    if largest > MAX_PIXELS:
        rows.refuse(
            np.abs(boxes).max(axis=1) > MAX_PIXELS, f"the box is past the limit of {MAX_PIXELS:,} pixels"
        )
    if form.endswith("n"):
        if size is None:
            raise InputError(
                f"{rows.origin}: boxes are in shares of the image, so give its size with --size WxH"
            )
        boxes = boxes * np.tile(size, 2)
    elif not stated and largest <= UNIT:
        raise InputError(
            f"{rows.origin}: every box lies within 0..1, but pixels are expected; give {option} {form}n and --size"
        )
    elif not stated and form == "xywh":
        if 0 < boxes[:, 3].max() <= 1:
            raise InputError(
                f"{rows.origin}: no box is more than a pixel tall, as if the score stood in column 6; "
                "add a header that names the columns, such as frame,x1,y1,x2,y2,score"
            )
        _refuse_corners(rows, option, size)
    if form.startswith("xyxy"):
        boxes = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    elif form.startswith("cxcywh"):
        boxes = np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, 2:]])
    return replace(rows, boxes=boxes, form="xywh")


def _refuse_corners(rows: Rows, option: str, size: tuple[int, int] | None) -> None:
    left, top, width, height = rows.boxes.T
    # Corners of a box with no area are equal, and a few such boxes must not hide the rest.
    if not ((width >= left).all() and (height >= top).all()):
        return
    message = f"{rows.origin}: the boxes look like two corners, not left, top, width, height; "
    message += f"give {option} xyxy if they are, and {option} xywh if not"
    if size and ((left + width > size[0]) | (top + height > size[1])).mean() > MANY_OUTSIDE:
        raise InputError(message)
    doubt(message)


def to_detections(rows: Rows, length: int) -> Detections:
    has_area = (rows.boxes[:, 2] > 0) & (rows.boxes[:, 3] > 0)
    if not has_area.all():
        notice(f"{rows.origin}: dropped {(~has_area).sum():,} boxes with no width or height")
    rows = rows.where(has_area)
    return Detections.from_rows(
        frame_indices(rows),
        length,
        boxes=rows.boxes,
        scores=np.ones(len(rows)) if rows.scores is None else rows.scores,
        classes=rows.classes,
        class_names=rows.scheme.names,
        embeddings=rows.embeddings,
    )


def to_tracks(rows: Rows, length: int) -> Tracks:
    unconfirmed = ids_of(rows) == -1
    if unconfirmed.any():
        if unconfirmed.all():
            raise InputError(
                f"{rows.origin}: every row has id -1 or none, so these are detections, not tracks"
            )
        notice(f"{rows.origin}: dropped {unconfirmed.sum():,} unconfirmed rows, with id -1")
    rows = rows.where(~unconfirmed)
    refuse_bad_ids(rows)
    return Tracks.from_rows(
        frame_indices(rows),
        length,
        boxes=rows.boxes,
        classes=rows.classes,
        class_names=rows.scheme.names,
        **number_ids(ids_of(rows)),
    )


def frame_indices(rows: Rows) -> Ints:
    return rows.frames.astype(np.int64) - 1


def ids_of(rows: Rows) -> Ints:
    if rows.ids is None:
        raise InputError(f"{rows.origin}: a column of ids is needed, named id, track_id or tracker_id")
    return rows.ids


def refuse_past_length(rows: Rows, length: int, source: str) -> None:
    late = rows.frames > length
    if late.any():
        moved = "" if rows.first_frame == 1 else ", counted from 1,"
        rows.refuse(late, f"frame {rows.frames[late][0]:.0f}{moved} is past the {length} frames of {source}")


def refuse_bad_ids(rows: Rows) -> None:
    ids = ids_of(rows)
    if (negative := ids < 0).any():
        rows.refuse(
            negative, f"id {ids[negative][0]} names no object; in CVAT, draw tracks rather than shapes"
        )
    order = np.lexsort((ids, rows.frames))
    repeated = np.zeros(len(ids), bool)
    repeated[order[1:]] = (np.diff(rows.frames[order]) == 0) & (np.diff(ids[order]) == 0)
    if repeated.any():
        frame = rows.frames[repeated][0] - 1 + (rows.first_frame or 0)
        rows.refuse(
            repeated,
            f"id {ids[repeated][0]} is in frame {frame:.0f} twice; if ids are per class, choose one with --class, "
            "or else the file may have been appended to twice",
        )
