"""Label Studio's JSON and JSON-MIN for video: regions with key frames, in per cent of the image."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from vmtune.errors import InputError, notice
from vmtune.formats.bounds import rotated_bounds
from vmtune.formats.columns import read_columns, table_from_records
from vmtune.formats.key_frames import Interpolation
from vmtune.formats.limits import MAX_FRAMES, refuse_past
from vmtune.formats.rows import BoxFile, Format, Kind, Rows
from vmtune.formats.strict_json import is_json, objects_in, parse_json
from vmtune.formats.table import to_number

NAME = "label-studio"
MARKS = re.compile(rb'"(?:from_name"|lead_time"|drafts"|sequence"\s*:\s*\[\s*\{)')
KEY = ["frame", "x", "y", "width", "height", "rotation"]
DEFAULT_FPS = 24


class Annotation(NamedTuple):
    task: str
    fields: dict[str, Any]
    regions: list[dict[str, Any]]


def _is_label_studio(file: BoxFile) -> bool:
    return is_json(file) and MARKS.search(file.data) is not None


def _read(file: BoxFile, kind: Kind) -> Rows:
    origin = file.origin
    regions = _chosen(objects_in(parse_json(file.data, origin)), origin, kind).regions
    keys = [(number, key) for number, region in enumerate(regions) for key in region["sequence"]]

    def place(row: int) -> str:
        number, key = keys[row]
        return f"{origin}, region {number + 1}, frame {key.get('frame') if isinstance(key, dict) else '?'}"

    records = []
    for row, (number, key) in enumerate(keys):
        if not isinstance(key, dict):
            raise InputError(f"{place(row)}: a key frame must be an object with {', '.join(KEY[:5])}")
        score = None if kind is Kind.LABELS else key.get("score", regions[number].get("score"))
        records.append([*map(key.get, KEY), number + 1, score, _label(regions[number])])
    table = table_from_records(records, [*KEY, "id", "score", "class"], origin, place)
    rows = read_columns(table, kind)
    # Label Studio counts from 1, but the scripts that make its predictions may not.
    first = 0 if (rows.frames == 0).any() else 1
    count = _frames_count(regions, origin)
    listed = range(first, first + count)
    enabled = np.array([str(key.get("enabled", True)).lower() not in ("false", "0") for _, key in keys])
    between = Interpolation.of(rows, np.array([number for number, _ in keys]), enabled, end=listed.stop - 1)
    degrees = table.numbers(KEY.index("rotation"), empty=0) % 360
    turns = (degrees[between.after] - degrees[between.before] + 180) % 360 - 180  # the shorter way round
    rows, radians = between.rows(), np.radians(degrees[between.before] + turns * between.weights)
    # An angle holds in pixels. Without a size, boxes in shares of the image are refused later.
    size = np.tile(file.size or (1, 1), 2)
    boxes = rotated_bounds(rows.boxes * size, radians, pivot=0) / size if radians.any() else rows.boxes
    rows = replace(rows, format=NAME, boxes=boxes / 100, form="xywhn")
    return rows.listing(range(first, max(listed.stop, rows.last_frame + 1))) if count else rows


def _chosen(tasks: list[dict[str, Any]], origin: str, kind: Kind) -> Annotation:
    """Return the one annotation to read. Detections and tracks are the predictions, where there are any."""
    found = [] if kind is Kind.LABELS else _annotations(tasks, "predictions")
    what = "prediction" if found else "annotation"
    found = found or _annotations(tasks, "annotations")
    kept = [one for one in found if not one.fields.get("was_cancelled")]
    if not kept:
        cause = (
            "every annotation with boxes was cancelled or skipped"
            if found
            else "no submitted annotation has a VideoRectangle; drafts are not read, nor predictions as labels"
        )
        raise InputError(f"{origin}: {cause}")
    if len(names := list(dict.fromkeys(one.task for one in kept))) > 1:
        raise InputError(
            f"{origin}: {len(names)} tasks have boxes, as tasks {names[0]} and {names[1]}; "
            "in Label Studio, select one video's task and export that"
        )
    chosen = max(reversed(kept), key=lambda one: (bool(one.fields.get("ground_truth")), _date(one)))
    if len(kept) > 1 or what == "prediction":
        why = "the ground truth" if chosen.fields.get("ground_truth") else "the latest"
        notice(f"{origin}: of the task's {what}s, {len(kept)} in all, {why} is read")
    return chosen


def _date(annotation: Annotation) -> str:
    return str(annotation.fields.get("updated_at") or annotation.fields.get("created_at") or "")


def _annotations(tasks: list[dict[str, Any]], key: str) -> list[Annotation]:
    """List those that have boxes. In JSON-MIN and in cloud storage, an annotation stands in its task's place."""
    found = []
    for place, task in enumerate(tasks, 1):
        is_bare = key == "annotations" and key not in task
        for fields in [task] if is_bare else objects_in(task.get(key)):
            owner = task.get("task", task.get("id", place))
            name = owner.get("id") if isinstance(owner, dict) else owner
            found.append(Annotation(str(name), fields, _regions(fields)))
    return [one for one in found if one.regions]


def _regions(annotation: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the regions with key frames. Each control, such as the box's and the label's, may hold a part."""
    parts: dict[str, dict[str, Any]] = {}
    if "result" in annotation:
        for place, result in enumerate(objects_in(annotation["result"])):
            for value in objects_in(result.get("value")):
                region = parts.setdefault(
                    str(result.get("id") or f"#{place}"), {"score": result.get("score")}
                )
                region.update(value)
    else:
        for control in annotation.values():
            for place, value in enumerate(objects_in(control)):
                parts.setdefault(f"{place} {value.get('sequence')}", {}).update(value)
    return [part for part in parts.values() if isinstance(part.get("sequence"), list) and part["sequence"]]


def _label(region: dict[str, Any]) -> Any:
    labels = region.get("labels") or None
    return labels[0] if isinstance(labels, list) else labels


def _frames_count(regions: list[dict[str, Any]], origin: str) -> int:
    """Return the video's length as Label Studio counted it, or 0 if it is not stated."""
    count, duration = (
        max((value for region in regions if (value := to_number(str(region.get(key)))) > 0), default=0)
        for key in ("framesCount", "duration")
    )
    refuse_past(MAX_FRAMES, count, "frames in framesCount", origin)
    if duration and abs(count - DEFAULT_FPS * duration) <= 1:
        notice(
            f"{origin}: Label Studio counted {DEFAULT_FPS} frames a second, which is its default; "
            "if the video has another rate, these frame numbers are not the video's"
        )
    return round(count)


FORMAT = Format(NAME, _is_label_studio, _read)
