"""Ultralytics' `save_txt`: a file for each frame, of class, centre, size, then perhaps a score and an id."""

import numpy as np

from vmtune.arrays import Ints
from vmtune.errors import InputError, notice
from vmtune.formats.classes import class_column, not_classes
from vmtune.formats.frame_files import FrameFiles
from vmtune.formats.rows import Kind, Rows, no_rows
from vmtune.formats.table import Table
from vmtune.formats.text import parse_rows
from vmtune.formats.ultralytics_shapes import MASKS, POSE, SHAPE_FORMATS, read_shapes

FORMATS = ("ultralytics", "ultralytics-scores", "ultralytics-ids", *SHAPE_FORMATS)
FIELDS = 7
"""A plain row's class, box, score and id."""
FEW = 0.2
"""Up to this share of a folder's masks may be too small to have a polygon."""


def read_ultralytics(files: FrameFiles, kind: Kind, format: str | None) -> Rows:
    if not files.lines:
        return no_rows(files.origin, "ultralytics")
    widths = np.array([len(line.split()) for line in files.lines])
    are_shapes = format in SHAPE_FORMATS or (widths > FIELDS).mean() > 1 - FEW
    table, has_scores = (_shapes if are_shapes else _boxes)(files, widths, kind, format)
    boxes = table.values[:, 1:5] if are_shapes else table.block(range(1, 5))
    table.refuse(np.abs(boxes).max(axis=1) > 2, "the box is not in shares of the image's size")
    table.refuse(not_classes(table.numbers(0)), "the first field is no class number")
    rows = Rows(
        origin=files.origin,
        place=files.place,
        format="ultralytics",
        frames=np.array(files.frames),
        ids=None if kind is Kind.DETECTIONS else table.ids(6 if has_scores else 5),
        boxes=boxes,
        form="cxcywhn",
        scores=table.numbers(5) if has_scores else None,
        classes=class_column(table, 0)[0],
    )
    if (is_empty := np.isnan(boxes[:, 0])).any():
        notice(f"{files.origin}: dropped {is_empty.sum():,} rows whose polygon has fewer than three points")
    return rows.where(~is_empty).listing(files.listed)


def _shapes(files: FrameFiles, widths: Ints, kind: Kind, format: str | None) -> tuple[Table, bool]:
    """Return masks, rotated boxes or poses as a table of plain rows, and whether they have scores."""
    found = read_shapes(files, widths, kind, format)
    scores = [] if found.scores is None else [found.scores]
    values = np.column_stack([found.classes, found.boxes, *scores, found.ids])
    return Table(files.origin, files.place, values), bool(scores)


def _boxes(files: FrameFiles, widths: Ints, kind: Kind, format: str | None) -> tuple[Table, bool]:
    """Return the table of plain rows, and whether they have scores."""
    option = kind.option("format")
    other_shapes = f"if all rows are masks or poses, give {option} {MASKS} or {POSE}"
    if (odd := (widths < 5) | (widths > FIELDS)).any():
        raise InputError(
            f"{files.place(int(odd.argmax()))}: {widths[odd][0]} fields, where a box has 5 to 7; {other_shapes}"
        )
    # A tracker gives no id in some frames, so rows differ in length.
    padded = [line + " -1" * (FIELDS - width) for line, width in zip(files.lines, widths.tolist())]
    table = parse_rows(padded, None, files.origin, files.place)
    sixth, seventh = table.numbers(5), table.numbers(6)
    table.refuse(seventh != np.floor(seventh), f"the seventh field is no id; {other_shapes}")
    has_scores = widths.max() == 7 or (widths.max() == 6 and format != "ultralytics-ids")
    if widths.max() == 6 and format in (None, "ultralytics"):
        is_whole = (sixth == np.floor(sixth)).all()
        has_scores = not is_whole or (kind is Kind.DETECTIONS and sixth.max() <= 1)
        meaning, other = ("a score", "ids") if has_scores else ("an id", "scores")
        notice(f"{files.origin}: field 6 is read as {meaning}; {option} ultralytics-{other} overrides that")
    if has_scores:
        table.refuse(widths == 5, "no score, though other rows have one")
    return table, has_scores
