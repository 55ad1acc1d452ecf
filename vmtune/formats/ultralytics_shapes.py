"""Ultralytics' rows of masks, rotated boxes and poses, as its plain rows of class, box, score and id.

A mask or a rotated box is a class and a polygon. A pose is a class, a box, and keypoints of two or three values.
Either may end in a score, an id or both, and nothing in the row says which.
"""

from dataclasses import dataclass

import numpy as np

from vmtune.arrays import Flags, Floats, Ints
from vmtune.errors import InputError, notice
from vmtune.formats.frame_files import FrameFiles
from vmtune.formats.rows import Kind
from vmtune.formats.table import to_number

MASKS, POSE = "ultralytics-masks", "ultralytics-pose"
POSES = {POSE: None, f"{POSE}2": 2, f"{POSE}3": 3}
"""How many values each name gives a keypoint."""
SHAPE_FORMATS = (MASKS, "ultralytics-obb", *POSES)
BOX_FIELDS = 5
SAMPLE = 1000
MOST = 0.8
"""The share of rows that must have a shape's geometry for the folder to be taken as that shape."""
NEAR = 0.75
"""A keypoint lies within so many of its box's sides from the centre, which allows for some outside it."""


@dataclass(frozen=True)
class ShapeRows:
    classes: Floats
    boxes: Floats
    """Centres and sizes. They are NaN for a polygon of fewer than three points."""
    scores: Floats | None
    ids: Floats


@dataclass(frozen=True)
class _Fields:
    """The numbers of all rows, end to end."""

    files: FrameFiles
    values: Floats
    starts: Ints
    widths: Ints

    def refuse(self, bad: Flags, problem: str) -> None:
        if bad.any():
            raise InputError(f"{self.files.place(int(bad.argmax()))}: {problem}")


def read_shapes(files: FrameFiles, widths: Ints, kind: Kind, format: str | None) -> ShapeRows:
    cells = (cell for line in files.lines for cell in line.split())
    values, ends = np.fromiter(map(to_number, cells), float, widths.sum()), widths.cumsum()
    fields = _Fields(files, values, ends - widths, widths)
    fields.refuse(
        ~np.logical_and.reduceat(np.abs(values) < 2**53, fields.starts), "a field is text, NaN or too large"
    )
    if format in POSES or (format not in SHAPE_FORMATS and _is_pose(fields, kind)):
        fields.refuse(widths < BOX_FIELDS + 2, "too few fields for a class, a box and a keypoint")
        size = POSES.get(format or POSE) or _keypoint_size(_sample(fields))
        shapes = (
            f"boxes with keypoints of {size} values ({kind.option('format')} {POSE}{5 - size} overrides that)"
        )
        has_id, has_scores = _endings(fields, BOX_FIELDS, size)
        boxes = values[fields.starts[:, None] + np.arange(1, BOX_FIELDS)]
    else:
        shapes, (has_id, has_scores) = "the bounds of polygons", _endings(fields, 1, 2)
        boxes = _bounds(fields, (widths - 1 - has_id - has_scores) // 2)
    ending = ", then a score" * has_scores + ", then an id" * bool(has_id.any())
    notice(f"{files.origin}: rows are read as {shapes}{ending}")
    scores = values[ends - 1 - has_id] if has_scores else None
    return ShapeRows(values[fields.starts], boxes, scores, np.where(has_id, values[ends - 1], -1))


def _endings(fields: _Fields, start: int, size: int) -> tuple[Flags, bool]:
    """Tell which rows end in an id and whether all have a score, by what whole points of this size leave over."""
    last, spare = fields.values[fields.starts + fields.widths - 1], (fields.widths - start) % size
    has_id = np.zeros(len(last), bool)
    # A tracker gives no id in some frames. A keypoint's third value may be whole too, but leaves nothing over.
    for count in range(size == 3, size):
        own = last[spare == count]
        if len(own) and (own % 1 == 0).all() and (own.max() > 1 or own.min() == 1):
            has_id |= spare == count
    spare = (spare - has_id) % size
    usual = np.bincount(spare).argmax()
    fields.refuse(
        (spare != usual) | (spare > 1), "its fields do not end in a score and an id as other rows' do"
    )
    return has_id, bool(usual)


def _bounds(fields: _Fields, points: Ints) -> Floats:
    boxes = np.full((len(points), 4), np.nan)
    for count in np.unique(points[points >= 3]):
        starts = fields.starts[points == count]
        polygons = fields.values[starts[:, None] + 1 + np.arange(2 * count)].reshape(-1, count, 2)
        low, high = polygons.min(axis=1), polygons.max(axis=1)
        boxes[points == count] = np.hstack([(low + high) / 2, high - low])
    return boxes


def _is_pose(fields: _Fields, kind: Kind) -> bool:
    """Poses and rotated boxes have one length, but for an id. Rows that do are told apart by their geometry."""
    if np.mean(np.abs(fields.widths - np.median(fields.widths)) <= 1) < 0.99:
        return False
    sample = _sample(fields)
    if 9 <= sample.shape[1] <= 11 and _are_parallelograms(sample[:, 1:9].reshape(-1, 4, 2)).mean() > MOST:
        return False
    is_pose = max(_are_poses(sample, size).mean() for size in (2, 3)) > MOST
    if is_pose == (_are_outlines(sample).mean() > MOST):
        option = kind.option("format")
        raise InputError(
            f"{fields.files.origin}: rows of {sample.shape[1]} fields may be polygons, or boxes with keypoints; "
            f"give {option} {MASKS} or {option} {POSE}"
        )
    return bool(is_pose)


def _sample(fields: _Fields) -> Floats:
    """Return some rows of the usual length, from all through the folder."""
    usual = int(np.bincount(fields.widths).argmax())
    starts = fields.starts[fields.widths == usual]
    return fields.values[starts[:: len(starts) // SAMPLE + 1, None] + np.arange(usual)]


def _are_parallelograms(corners: Floats) -> Flags:
    """A rectangle in shares of an image that is not square is a parallelogram."""
    gaps = corners[:, 0] + corners[:, 2] - corners[:, 1] - corners[:, 3]
    return (np.abs(gaps) <= 0.02 * np.ptp(corners, axis=1) + 2e-4).all(axis=1)


def _points(sample: Floats, start: int, size: int) -> Floats:
    """Return the points from this field on, less a last pair that may be a score and an id."""
    count = (sample.shape[1] - start) // size
    points = sample[:, start : start + count * size].reshape(len(sample), count, size)[..., :2]
    return points[:, :-1] if size == 2 and count > 1 and (points[:, -1, 1] % 1 == 0).all() else points


def _offsets(sample: Floats, size: int) -> Floats:
    """Return how many box sides each keypoint lies from the centre, or NaN for an unseen one, written as zeros."""
    points = _points(sample, BOX_FIELDS, size)
    if not points.size:
        return np.full((len(sample), 1), np.nan)
    offsets = (np.abs(points - sample[:, None, 1:3]) / sample[:, None, 3:5].clip(1e-6)).max(axis=2)
    return np.where(points.any(axis=2), offsets, np.nan)


def _keypoint_size(sample: Floats) -> int:
    """Tell whether keypoints have a third value, their visibility. The wrong size scatters them off the box."""
    pairs, triples = (_offsets(sample, size) for size in (2, 3))
    near = [(offsets <= NEAR).sum() / max(int((offsets >= 0).sum()), 1) for offsets in (pairs, triples)]
    # One keypoint and a score look just like one with a visibility, which is the more usual.
    return 2 if pairs.shape[1] > 1 and near[0] > max(near[1] - 0.05, 0) else 3


def _are_poses(sample: Floats, size: int) -> Flags:
    """A pose's box is in the image, and its keypoints lie about the box without all crowding at its centre."""
    offsets = _offsets(sample, size)
    in_image = (np.abs(sample[:, 1:3] - 0.5) + sample[:, 3:5] / 2 <= 0.6).all(axis=1)
    seen, near, spread = (mask.sum(axis=1) for mask in (offsets >= 0, offsets <= NEAR, offsets >= 0.15))
    return in_image & (near >= MOST * seen) & (seen > 0) & (2 * spread >= seen - 2)


def _are_outlines(sample: Floats) -> Flags:
    """An outline goes once round its bounds, and its second point, which is a pose's size, lies by the others."""
    points = _points(sample, 1, 2)
    others = np.delete(points, 1, axis=1)
    low, high = others.min(axis=1), others.max(axis=1)
    is_close = (np.abs(points[:, 1] - (low + high) / 2) <= 1.5 * (high - low)).all(axis=1)
    path = np.abs(points - np.roll(points, 1, axis=1)).sum(axis=(1, 2))
    return is_close & (path <= 3 * np.ptp(points, axis=1).sum(axis=1))
