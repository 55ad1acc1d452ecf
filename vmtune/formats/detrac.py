"""UA-DETRAC's XML: targets in frames, and regions that are ignored throughout."""

from dataclasses import replace
from typing import Any

from vmtune.formats.classes import DETRAC
from vmtune.formats.columns import read_columns, table_from_records
from vmtune.formats.rows import BoxFile, Format, Kind, Rows, no_rows
from vmtune.formats.strict_xml import is_xml, parse_xml
from vmtune.formats.table import to_number

SIDES = ["left", "top", "width", "height"]


def _read_sequence(file: BoxFile, kind: Kind) -> Rows:
    root, origin = parse_xml(file, "sequence"), file.origin
    targets = [
        [frame.get("num"), target.get("id"), *_read(target.find("box"), SIDES), _vehicle_type(target)]
        for frame in root.iterfind("frame")
        for target in frame.iterfind("target_list/target")
    ]
    if not targets:
        return no_rows(origin, "detrac")
    table = table_from_records(
        targets,
        ["frame", "id", *SIDES, "class"],
        origin,
        lambda row: f"{origin}, frame {targets[row][0]}, target {targets[row][1]}",
    )
    rows = read_columns(table, kind)
    regions = [_read(box, SIDES) for box in root.iterfind("ignored_region/box")]
    ignored = table_from_records(regions, SIDES, origin, lambda row: f"{origin}, ignored region {row + 1}")
    return replace(
        rows.listing([to_number(frame.get("num", "")) for frame in root.iterfind("frame")]),
        format="detrac",
        scheme=replace(DETRAC, names={**DETRAC.names, **rows.scheme.names}),
        regions=ignored.block(range(4)) if regions else None,
    )


def _read(element: Any, names: list[str]) -> list[str | None]:
    return [None if element is None else element.get(name) for name in names]


def _vehicle_type(target: Any) -> str:
    return _read(target.find("attribute"), ["vehicle_type"])[0] or "others"


FORMAT = Format("detrac", is_xml, _read_sequence)
