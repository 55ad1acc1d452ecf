"""CVAT's own XML: "for video", with the shapes of each track, and "for images", with those of each image."""

import re
from dataclasses import replace
from functools import lru_cache
from math import isfinite
from typing import Any, NamedTuple

import numpy as np

from vmtune.arrays import Flags
from vmtune.errors import InputError, notice
from vmtune.formats.bounds import rotated_bounds
from vmtune.formats.columns import ID, find_column, read_columns, table_from_records
from vmtune.formats.cvat_shapes import POINT_SHAPES, SHAPES, box_of, is_outside
from vmtune.formats.image_names import cvat_first_frame, split_name
from vmtune.formats.key_frames import Interpolation
from vmtune.formats.limits import MAX_FRAMES, refuse_past
from vmtune.formats.rows import BoxFile, Format, Kind, Rows, no_rows
from vmtune.formats.strict_xml import is_xml, parse_xml
from vmtune.formats.table import to_number

NAME = "cvat-xml"
HEADER = ["frame", "id", "left", "top", "width", "height", "rotation", "score", "class"]
SCORE = "score confidence conf"


class Shape(NamedTuple):
    element: Any
    parent: str
    """Its track or its image, as a message names it."""
    frame: object
    id: str | None
    label: str | None


def _is_cvat(file: BoxFile) -> bool:
    return is_xml(file) and "<annotations" in file.opening


def _read(file: BoxFile, kind: Kind) -> Rows:
    root, origin = parse_xml(file, "annotations"), file.origin
    if len(tasks := root.findall("meta/project/tasks/task")) > 1:
        raise InputError(f"{origin}: a project of {len(tasks)} tasks; in CVAT, export each task on its own")
    is_video = root.find("track") is not None or root.find("image") is None
    rows = _read_video(root, origin, kind) if is_video else _read_images(root, origin, kind)
    if kind is not Kind.DETECTIONS and len(rows) and np.all(rows.ids == -1):
        raise InputError(
            f"{origin}: its shapes have no track ids, so they can only be detections; "
            "in CVAT, draw tracks rather than shapes, and export CVAT for video"
        )
    return rows


def _read_video(root: Any, origin: str, kind: Kind) -> Rows:
    listed, shapes, tracks = _task_frames(root, origin), [], []
    for number, track in enumerate(root.iterfind("track")):
        identity, label = track.get("id"), track.get("label")
        for element in (child for child in track if child.tag in SHAPES):
            shapes.append(Shape(element, f"track {identity}", element.get("frame"), identity, label))
            tracks.append(number)
    outside = np.array([is_outside(shape.element) for shape in shapes], bool)
    seen = [number for number, is_out in zip(tracks, outside) if not is_out]
    if len(set(seen)) == len(seen) and len({s.frame for s, out in zip(shapes, outside) if not out}) > 1:
        # CVAT exports each loose shape as a track of one frame, whose id names no object.
        shapes = [shape._replace(id=_attribute(shape.element, ID)) for shape in shapes]
    keys = _rows(shapes, origin, kind)
    if listed is not None:
        frames, step = keys.frames, listed.step
        keys.refuse(
            ~outside
            & ((frames < listed.start) | (frames >= listed.stop) | ((frames - listed.start) % step != 0)),
            f"<meta> lists only the frames from {listed.start} to {listed.stop - 1}, in steps of {step}",
        )
    if shapes:
        # CVAT exports every frame, but a file that was made for import may hold key frames alone.
        between = Interpolation.of(keys, np.array(tracks), ~outside, step=listed.step if listed else 1)
        if made := len(between.frames) - len(keys):
            notice(f"{origin}: interpolated {made:,} boxes between key frames, as CVAT does")
        keys = between.rows().where((~outside & _have_area(keys, shapes, outside))[between.before])
    return replace(keys if listed is None else keys.listing(listed), first_frame=0)


def _task_frames(root: Any, origin: str) -> range | None:
    """Return the video's frames that the job or task holds. CVAT numbers its shapes by these."""
    found = (root.find(f"meta/{path}") for path in ("job", "task", "project/tasks/task"))
    if (meta := next((element for element in found if element is not None), None)) is None:
        return None

    def whole(name: str, text: str | None, default: int) -> int:
        value = to_number(text) if text and text.strip() else float(default)
        if not (value >= 0 and value.is_integer()):
            raise InputError(f"{origin}: <{name}> is {text!r}, not a whole number from 0 up")
        refuse_past(MAX_FRAMES, value, f"as <{name}>", origin)
        return int(value)

    start, size, stop = (
        whole(name, meta.findtext(name), 0) for name in ("start_frame", "size", "stop_frame")
    )
    step = whole("frame_filter", re.sub(r"step\s*=", "", meta.findtext("frame_filter", "")), 1) or 1
    # Old versions state no stop_frame, or 0 for the video's end.
    stop = stop or start + (size - 1) * step
    refuse_past(MAX_FRAMES, stop + 1, "frames", origin)
    return range(start, stop + 1, step) or None


def _read_images(root: Any, origin: str, kind: Kind) -> Rows:
    images = root.findall("image")
    names = [image.get("name", "") for image in images]
    videos, frames = zip(*map(split_name, names))
    if all(map(isfinite, frames)) and len(set(videos)) == 1 and len(set(frames)) == len(frames):
        first = cvat_first_frame(names, origin)
    else:
        notice(f"{origin}: the images' names do not number one video's frames, so CVAT's order is taken")
        frames, first = tuple(to_number(image.get("id", "")) for image in images), 0
    shapes = [
        Shape(child, name, frame, child.get("track_id") or _attribute(child, ID), child.get("label"))
        for image, name, frame in zip(images, names, frames)
        for child in image
        if child.tag in SHAPES and not is_outside(child)
    ]
    rows = _rows(shapes, origin, kind)
    rows = rows.where(_have_area(rows, shapes, np.zeros(len(rows), bool)))
    return replace(rows.listing(frames), first_frame=first)


def _rows(shapes: list[Shape], origin: str, kind: Kind) -> Rows:
    if not shapes:
        return no_rows(origin, NAME)

    def place(row: int) -> str:
        return f"{origin}, {shapes[row].parent}, <{shapes[row].element.tag}> in frame {shapes[row].frame}"

    records = [
        [
            frame,
            identity,
            *box_of(element),
            None if kind is Kind.LABELS else _attribute(element, SCORE),
            label,
        ]
        for element, _, frame, identity, label in shapes
    ]
    table = table_from_records(records, HEADER, origin, place)
    rows, degrees = read_columns(table, kind), table.numbers(HEADER.index("rotation"))
    return replace(rows, format=NAME, boxes=rotated_bounds(rows.boxes, np.radians(degrees)))


def _have_area(rows: Rows, shapes: list[Shape], outside: Flags) -> Flags:
    """Mark all but the lone points and the straight lines, which have no box."""
    are_points = np.array([shape.element.tag in POINT_SHAPES for shape in shapes], bool)
    flat = are_points & ~outside & (rows.boxes[:, 2:] == 0).any(axis=1)
    if flat.any():
        notice(f"{rows.origin}: left out {flat.sum():,} points and lines that have no width or height")
    return ~flat


def _attribute(element: Any, spellings: str) -> str | None:
    """Return the value of the attribute that the user gave one of these names."""
    attributes = element.findall("attribute")
    found = _find(tuple(attribute.get("name", "") for attribute in attributes), spellings)
    return None if found is None else attributes[found].text


_find = lru_cache(find_column)
FORMAT = Format(NAME, _is_cvat, _read)
