"""From a file, a folder, an archive or an array to rows: telling the format, and calling its reader."""

import io
import os
import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from vmtune.errors import InputError
from vmtune.formats import deepstream
from vmtune.formats.class_files import read_class_file
from vmtune.formats.classes import Scheme
from vmtune.formats.columns import box_columns, read_columns, refuse_repeated, table_of
from vmtune.formats.embeddings import open_matrix, read_matrix
from vmtune.formats.frame_files import read_frame_files
from vmtune.formats.headers import in_mot_order, without_other_columns
from vmtune.formats.kitti import is_kitti, read_kitti
from vmtune.formats.limits import MAX_BYTES, read_bytes, refuse_past
from vmtune.formats.mot import read_mot
from vmtune.formats.piles import refuse_piled_frames
from vmtune.formats.registry import FILE_FORMATS, FOLDER_FORMATS, GUESSED, Reading
from vmtune.formats.rows import BoxFile, Kind, Rows, no_rows
from vmtune.formats.table import Table
from vmtune.formats.text import lines_of, read_table
from vmtune.formats.ultralytics import read_ultralytics
from vmtune.formats.validation import in_pixels, on_frames_from_one

type BoxSource = Any
"""A path, a matrix of MOT columns, or a data frame."""
CVAT_NAMES = "labels.txt"
CVAT_EXPORTS = ("annotations.xml", "annotations/*.json")
"""Where CVAT puts its own XML and its COCO, beside the images."""
_DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError)


def read_rows(
    source: BoxSource,
    kind: Kind,
    reading: Reading = GUESSED,
    *,
    size: tuple[int, int] | None = None,
    annotations: Path | None = None,
    mot20: bool = False,
) -> Rows:
    """Read rows in the source's order, with frames from 1 and boxes as left, top, width and height in pixels."""
    if isinstance(source, str | os.PathLike):
        rows = _read_path(Path(source), kind, reading.format, annotations, size, mot20)
    elif isinstance(source, np.ndarray) and source.dtype.kind in "iuf":
        rows = read_matrix(source, f"the {kind}", kind, reading.format)
    else:
        rows = _read_table(table_of(source, f"the {kind}"), kind, reading.format, [], mot20)
    rows = in_pixels(rows, kind, reading.boxes, size)
    refuse_piled_frames(rows)  # before the limit on a frame's boxes, which would hide the cause
    return on_frames_from_one(rows, kind, reading.first_frame)


def _read_path(
    path: Path,
    kind: Kind,
    format: str | None,
    annotations: Path | None,
    size: tuple[int, int] | None,
    mot20: bool,
) -> Rows:
    if path.is_dir():
        if (inside := box_file_in(path, kind)) is None:
            return _read_folder(path / "labels" if (path / "labels").is_dir() else path, kind, format)
        path = inside
    if format in FOLDER_FORMATS:
        raise InputError(f"{path}: for {format}, name the folder that holds the files, one for each frame")
    if path.suffix.lower() == ".npy" or (format or "").startswith("npy"):
        return read_matrix(open_matrix(path), str(path), kind, format)
    data, origin, names = read_bytes(path), str(path), b""
    if data.startswith(b"PK"):
        data, origin, names = _unpack(data, origin)
    elif (beside := cvat_names_of(path, is_labels=kind is Kind.LABELS or format == "cvat")) is not None:
        names = read_bytes(beside)
    file = BoxFile(data, origin, annotations, size)
    for own in FILE_FORMATS:
        # A tool's name, such as cvat, also stands for its other formats.
        if format == own.name or (own.name.startswith(format or "") and own.recognises(file)):
            return own.read(file, kind)
    mot20 |= any(name.upper().startswith("MOT20") for name in path.absolute().parts[-3:])
    table, stated = read_table(data, origin), read_class_file(path, data)
    return _read_table(table, kind, format, _class_names(names, origin), mot20, stated)


def box_file_in(folder: Path, kind: Kind) -> Path | None:
    """Return the one file of boxes in a scene folder or an unpacked export, if it has such a file."""
    usual = ("det/det.txt", "det.txt") if kind is Kind.DETECTIONS else ("gt/gt.txt", "gt.txt")
    found = ([path for path in folder.glob(name) if path.is_file()] for name in (*usual, *CVAT_EXPORTS))
    return next((paths[0] for paths in found if len(paths) == 1), None)


def _read_folder(folder: Path, kind: Kind, format: str | None) -> Rows:
    files = read_frame_files(folder)
    if format == deepstream.NAME or (format in (None, "kitti") and deepstream.is_deepstream(files)):
        return deepstream.read_deepstream(files, kind)
    return read_ultralytics(files, kind, format)


def cvat_names_of(path: Path, *, is_labels: bool) -> Path | None:
    """Return the labels.txt beside a file of labels, or beside a gt.txt that is read in another role."""
    beside = path.parent / CVAT_NAMES
    return beside if (is_labels or path.name == "gt.txt") and path != beside and beside.is_file() else None


def _read_table(
    table: Table, kind: Kind, format: str | None, names: list[str], mot20: bool, stated: Scheme | None = None
) -> Rows:
    if not len(table):
        return no_rows(table.origin, format or "mot")
    if format == "kitti" or (not format and is_kitti(table)):
        return read_kitti(table, kind)
    form, columns = box_columns(table.header) or ("xywh", None)
    if columns is None and table.header and not table.header[0].strip():
        raise InputError(
            f"{table.origin}: column 1 has no name, like a data frame's index; save it with index=False"
        )
    refuse_repeated(table.header, table.origin)
    if format == "supervision" or not in_mot_order(table.header):
        rows = read_columns(table, kind)
        return replace(rows, scheme=stated) if stated and not rows.scheme.names else rows
    table = table if format else without_other_columns(table, kind)
    return replace(read_mot(table, kind, format, names, mot20=mot20, stated=stated), form=form)


def _class_names(data: bytes, origin: str) -> list[str]:
    """Return the lines of CVAT's labels.txt, or none if a file of that name holds boxes."""
    names = [line.strip() for line in lines_of(data, f"the {CVAT_NAMES} beside {origin}")]
    return [] if any(len(re.findall(r"[0-9]+", name)) >= 6 for name in names[:3]) else names


def _unpack(data: bytes, origin: str) -> tuple[bytes, str, bytes]:
    """Return the archive's box file, its name, and its class names. Nothing is written to disk."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {
                PurePosixPath(m.filename.replace("\\", "/")): m for m in archive.infolist() if not m.is_dir()
            }
            visible = [name for name in members if not name.name.startswith(".")]
            matches = ([name for name in visible if name.match(own)] for own in ("gt.txt", *CVAT_EXPORTS))
            found = next(filter(None, matches), visible)
            if len(found) != 1:
                raise InputError(
                    f"{origin}: an archive must hold one gt.txt, one of CVAT's annotation files, "
                    "or a single file; unpack this one"
                )
            parts = [members.get(name) for name in (found[0], found[0].parent / CVAT_NAMES)]
            refuse_past(MAX_BYTES, sum(part.file_size for part in parts if part), "bytes unpacked", origin)
            boxes, names = (_member(archive, part, origin) if part else b"" for part in parts)
    except InputError:
        raise
    except _DAMAGED_ZIP as error:
        raise InputError(f"{origin}: the archive cannot be read: {error}") from None
    return boxes, f"{origin}/{found[0]}", names


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, origin: str) -> bytes:
    # Only these methods can be unpacked a bounded piece at a time, whatever size the archive claims.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"{origin}: compressed by a method other than deflate; unpack it first")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)
