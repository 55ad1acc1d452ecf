"""DeepStream's KITTI files: a file for each frame, of label, perhaps an id, corners among zeros, and a score."""

import re
from dataclasses import replace
from math import isnan

import numpy as np

from vmtune.errors import InputError
from vmtune.formats.columns import read_columns, table_from_records
from vmtune.formats.frame_files import FrameFiles
from vmtune.formats.rows import Kind, Rows, no_rows
from vmtune.formats.table import to_number

NAME = "deepstream"
STREAM = re.compile(r"[0-9]{2}_[0-9]{3}_")
"""The numbers of the app and of the stream, which stand before the frame's in a file's name."""
HEADER = ["frame", "class", "id", "x_min", "y_min", "x_max", "y_max", "score"]
KITTI_NUMBERS = 14
"""Truncation, occlusion, angle, four corners and seven 3D values."""
UNTRACKED = 2**64 - 1


def is_deepstream(files: FrameFiles) -> bool:
    if not files.lines:
        return bool(STREAM.fullmatch(files.prefix))
    label, numbers = _split(files.lines[0])
    if label:
        return len(numbers) >= KITTI_NUMBERS
    # A model that has no label file leaves the label blank.
    return bool(STREAM.fullmatch(files.prefix)) and "0.0 0 0.0" in files.lines[0]


def read_deepstream(files: FrameFiles, kind: Kind) -> Rows:
    rows, records = no_rows(files.origin, NAME), []
    for row, (line, frame) in enumerate(zip(files.lines, files.frames)):
        label, numbers = _split(line)
        if len(numbers) < KITTI_NUMBERS:
            raise InputError(
                f"{files.place(row)}: {len(numbers)} fields after the label, where KITTI has {KITTI_NUMBERS} or more"
            )
        identity = _id(numbers.pop(0)) if _has_id(numbers) else None
        score = numbers[KITTI_NUMBERS] if numbers[KITTI_NUMBERS:] and kind is not Kind.LABELS else None
        records.append([frame, label, identity, *map(to_number, numbers[3:7]), score])
    if records:
        rows = read_columns(table_from_records(records, HEADER, files.origin, files.place), kind)
    if records and kind is not Kind.DETECTIONS and np.all(rows.ids == -1):
        raise InputError(
            f"{files.origin}: no row has an id, so these are detections; "
            "DeepStream writes its tracks to kitti-track-output-dir"
        )
    first = 0 if STREAM.fullmatch(files.prefix) else None
    return replace(rows.listing(files.listed), format=NAME, first_frame=first)


def _split(line: str) -> tuple[str, list[str]]:
    """Split a row after its label, which may be several words."""
    fields = line.split()
    words = next((at for at, field in enumerate(fields) if not isnan(to_number(field))), len(fields))
    return " ".join(fields[:words]), fields[words:]


def _has_id(numbers: list[str]) -> bool:
    """With one number more than KITTI's, a row has a score, or else an id that moves the corners along."""
    if len(numbers) != KITTI_NUMBERS + 1:
        return len(numbers) > KITTI_NUMBERS
    angle, _, top, _, bottom = map(to_number, numbers[3:8])
    return angle == 0 and bottom > max(top, 0)


def _id(text: str) -> int | str:
    """With useUniqueID, an id's upper bits are random, and the topmost does not fit a signed number."""
    if not (text.isdecimal() and len(text) <= len(str(UNTRACKED))):
        return text
    return -1 if int(text) == UNTRACKED else int(text) % 2**63
