"""COCO's JSON: a list of results, or an annotation file. Its ids name images, which stand for frames."""

from collections import Counter
from dataclasses import replace
from math import isfinite
from typing import Any

import numpy as np

from vmtune.errors import InputError, notice
from vmtune.formats.bounds import rotated_bounds
from vmtune.formats.classes import Scheme
from vmtune.formats.columns import read_columns, table_from_records
from vmtune.formats.image_names import cvat_first_frame, split_name
from vmtune.formats.limits import read_bytes
from vmtune.formats.rows import BoxFile, Format, Kind, Rows, no_rows
from vmtune.formats.strict_json import is_json, parse_json
from vmtune.formats.table import to_number

HEADER = ["frame", "id", "left", "top", "width", "height", "score", "class", "rotation"]


def _read(file: BoxFile, kind: Kind) -> Rows:
    data, origin, annotations, _ = file
    content = parse_json(data, origin)
    entries = _objects(
        content.get("annotations") if isinstance(content, dict) else content, origin, "results"
    )
    if not entries:
        return no_rows(origin, "coco")

    def place(row: int) -> str:
        return f"{origin}, entry {row + 1}"

    for row, entry in enumerate(entries):
        box = entry.get("bbox")
        if not (
            isinstance(box, list) and len(box) == 4 and isinstance(entry.get("image_id"), int | float | str)
        ):
            raise InputError(f"{place(row)}: a COCO result needs an image_id and a bbox of 4 numbers")
    index, index_origin = content if isinstance(content, dict) else {}, origin
    if annotations and "images" not in index:
        index, index_origin = parse_json(read_bytes(annotations), str(annotations)), str(annotations)
        if not (isinstance(index, dict) and "images" in index):
            raise InputError(f"{annotations}: a COCO annotation file lists images, and this one does not")
    frames, listed = _frames({entry["image_id"] for entry in entries}, index, origin, index_origin)
    records = [
        [
            frames[entry["image_id"]],
            _track_id(entry),
            *entry["bbox"],
            int(not _is_left_out(entry)) if kind is Kind.LABELS else entry.get("score"),
            entry.get("category_id"),
            _attributes(entry).get("rotation") or 0.0,
        ]
        for entry in entries
    ]
    table = table_from_records(records, HEADER, origin, place)
    rows = read_columns(table, kind)
    if (degrees := table.numbers(HEADER.index("rotation"))).any():
        rows = replace(rows, boxes=rotated_bounds(rows.boxes, np.radians(degrees)))
    if "occluded" in _attributes(entries[0]):  # CVAT gives every shape this attribute
        images = [image.get("file_name") for image in index.get("images", [])]
        rows = replace(rows, first_frame=cvat_first_frame(images, origin))
    rows = _with_unique_ids(
        rows.where(np.array([_attributes(e).get("outside") is not True for e in entries]))
    )
    categories = _objects(index.get("categories", []), index_origin, "categories")
    _refuse_repeated_ids(categories, "categories", index_origin)
    named = {_key(own.get("id")): str(own.get("name") or "").strip() for own in categories}
    names = {int(key): name for key, name in named.items() if name and key.isdecimal() and len(key) < 10}
    return replace(rows.listing(listed), format="coco", scheme=Scheme(names) if names else rows.scheme)


def _key(value: Any) -> str:
    """Return an id as text, so that 3, 3.0 and "3" are one id."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _attributes(entry: dict[str, Any]) -> dict[str, Any]:
    """CVAT puts what COCO has no field for among the attributes."""
    return entry["attributes"] if isinstance(entry.get("attributes"), dict) else {}


def _is_left_out(entry: dict[str, Any]) -> bool:
    # CVAT sets iscrowd on every mask, since COCO keeps run-length encoding for crowds.
    is_tracked_mask = "track_id" in _attributes(entry) and isinstance(entry.get("segmentation"), dict)
    keys = ("ignore",) if is_tracked_mask else ("iscrowd", "ignore")
    return any(entry.get(key) not in (None, "", 0, "0", "false") for key in keys)


def _track_id(entry: dict[str, Any]) -> Any:
    return entry.get("track_id", entry.get("instance_id", _attributes(entry).get("track_id")))


def _with_unique_ids(rows: Rows) -> Rows:
    """Number the tracks afresh if each category counts its own, so that two in a frame share an id."""
    if rows.ids is None or rows.classes is None or not (known := rows.ids >= 0).any():
        return rows
    boxes = np.column_stack([rows.frames, rows.ids, rows.classes])[known]
    if len(np.unique(boxes[:, :2], axis=0)) == len(np.unique(boxes, axis=0)):
        return rows
    notice(f"{rows.origin}: each category counts its own track ids, so the tracks are numbered afresh")
    _, tracks = np.unique(np.column_stack([rows.classes, rows.ids]), axis=0, return_inverse=True)
    return replace(rows, ids=np.where(known, tracks + 1, rows.ids))


def _refuse_repeated_ids(entries: list[dict[str, Any]], what: str, origin: str) -> None:
    for key, count in Counter(_key(entry["id"]) for entry in entries if "id" in entry).most_common(1):
        if count > 1:
            raise InputError(f"{origin}: two {what} have the id {key}; give each its own")


def _objects(value: Any, origin: str, what: str) -> list[dict[str, Any]]:
    if not (isinstance(value, list) and all(isinstance(entry, dict) for entry in value)):
        raise InputError(f"{origin}: not COCO's JSON, in which {what} are a list of objects")
    return value


def _frames(
    used: set[Any], index: dict[str, Any], origin: str, index_origin: str
) -> tuple[dict[Any, float], list[float]]:
    """Return the frame of each image id that has boxes, and the frames of all the images of their video."""
    if "images" in index:
        listed = _objects(index["images"], index_origin, "images")
        _refuse_repeated_ids(listed, "images", index_origin)
        images = {_key(image["id"]): image for image in listed if "id" in image}
        if missing := sorted(set(map(_key, used)) - images.keys()):
            raise InputError(f"{origin}: image_id {missing[0]} is not among the images of {index_origin}")
    else:
        notice(f"{origin}: the number in image_id is taken as the frame; --annotations maps images to frames")
        images = {_key(key): {"id": key} for key in used}
    places = {key: _video_and_frame(image) for key, image in images.items()}
    frames = {key: places[_key(key)][1] for key in used}
    if unnumbered := sorted(_key(key) for key, frame in frames.items() if not isfinite(frame)):
        name = images[unnumbered[0]].get("file_name", unnumbered[0])
        raise InputError(f"{origin}: the image {name!r} has no frame number in its name")
    if len(set(frames.values())) < len(set(map(_key, used))):
        raise InputError(f"{origin}: two images have the same frame number; give each video its own file")
    videos = {places[_key(key)][0] for key in used}
    if len({video_id for video_id, _ in videos}) > 1:
        raise InputError(f"{origin}: the boxes are of several videos; give each video its own file")
    listed_frames = [frame for video, frame in places.values() if video in videos and isfinite(frame)]
    return frames, listed_frames if "images" in index else []


def _video_and_frame(image: dict[str, Any]) -> tuple[tuple[str, str], float]:
    """Tell an image's video by its id, or else by the rest of the image's name. A missing frame is NaN."""
    frame = next(image[key] for key in ("frame_id", "frame_index", "file_name", "id") if key in image)
    video = (
        str(image.get("video_id")),
        "" if "video_id" in image else split_name(image.get("file_name", ""))[0],
    )
    return video, to_number(str(frame)) if isinstance(frame, int | float) else split_name(frame)[1]


FORMAT = Format("coco", is_json, _read)
