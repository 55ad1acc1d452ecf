"""COCO's JSON: a list of results, or an annotation file. Its ids name images, which stand for frames."""

import json
import re
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from vmtune.errors import InputError, notice
from vmtune.formats.classes import Scheme
from vmtune.formats.columns import read_columns, table_from_records
from vmtune.formats.limits import read_bytes
from vmtune.formats.rows import Kind, Rows, no_rows

HEADER = ["frame", "id", "left", "top", "width", "height", "score", "class"]


def read_coco(data: bytes, origin: str, kind: Kind, annotations: Path | None) -> Rows:
    content = _parse(data, origin)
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
        index, index_origin = _parse(read_bytes(annotations), str(annotations)), str(annotations)
        if not (isinstance(index, dict) and "images" in index):
            raise InputError(f"{annotations}: a COCO annotation file lists images, and this one does not")
    frames = _frames({entry["image_id"] for entry in entries}, index, origin, index_origin)
    records = [
        [
            frames[entry["image_id"]],
            entry.get("track_id", entry.get("instance_id")),
            *entry["bbox"],
            int(not (entry.get("iscrowd") or entry.get("ignore")))
            if kind is Kind.LABELS
            else entry.get("score"),
            entry.get("category_id"),
        ]
        for entry in entries
    ]
    rows = read_columns(table_from_records(records, HEADER, origin, place), kind)
    categories = _objects(index.get("categories", []), index_origin, "categories")
    names = {c["id"]: str(c["name"]) for c in categories if isinstance(c.get("id"), int) and "name" in c}
    return replace(rows, format="coco", scheme=Scheme(names) if names else rows.scheme)


def _parse(data: bytes, origin: str) -> Any:
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{origin}: not valid JSON: {error}") from None


def _objects(value: Any, origin: str, what: str) -> list[dict[str, Any]]:
    if not (isinstance(value, list) and all(isinstance(entry, dict) for entry in value)):
        raise InputError(f"{origin}: not COCO's JSON, in which {what} are a list of objects")
    return value


def _frames(used: set[Any], index: dict[str, Any], origin: str, index_origin: str) -> dict[Any, Any]:
    """The frame of each image id."""
    if "images" in index:
        images = {str(image.get("id")): image for image in _objects(index["images"], index_origin, "images")}
        if missing := sorted(set(map(str, used)) - images.keys()):
            raise InputError(f"{origin}: image_id {missing[0]} is not among the images of {index_origin}")
        names = {key: _frame_or_name(images[str(key)]) for key in used}
    else:
        notice(f"{origin}: the number in image_id is taken as the frame; --annotations maps images to frames")
        names = {key: key for key in used}
    frames = {
        key: _last_number(name, origin) if isinstance(name, str) else name for key, name in names.items()
    }
    if len(set(map(str, frames.values()))) < len(set(map(str, used))):
        raise InputError(f"{origin}: two images have the same frame number; give each video its own file")
    return frames


def _frame_or_name(image: dict[str, Any]) -> Any:
    return next(image[key] for key in ("frame_id", "frame_index", "file_name", "id") if key in image)


def _last_number(name: str, origin: str) -> float:
    if not (numbers := re.findall(r"[0-9]+", re.sub(r"\.[A-Za-z]\w*$", "", PurePosixPath(name).name))):
        raise InputError(f"{origin}: the image {name!r} has no frame number in its name")
    return float(numbers[-1])
