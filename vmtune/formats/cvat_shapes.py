"""The upright box around each kind of shape in CVAT's XML."""

from collections.abc import Sequence
from math import cos, hypot, isfinite, nan, radians, sin
from typing import Any

from vmtune.formats.table import to_number

POINT_SHAPES = ("polygon", "polyline", "points", "skeleton")
SHAPES = ("box", "ellipse", "mask", "cuboid", *POINT_SHAPES)
_CUBOID_CORNERS = [corner + face for face in "12" for corner in ("tl", "bl", "tr", "br")]


def is_outside(shape: Any) -> bool:
    """Tell whether the object is out of view. A skeleton says so of each of its points."""
    if shape.tag == "skeleton" and "outside" not in shape.attrib:
        return all(map(is_outside, shape.iterfind("points")))
    return shape.get("outside", "0").strip().lower() in ("1", "true")


def box_of(shape: Any) -> list[float]:
    """Return left, top, width, height and the degrees by which that box is yet to be turned. NaN marks a fault."""

    def read(*names: str) -> list[float]:
        return [to_number(shape.get(name, "")) for name in names]

    degrees = to_number(shape.get("rotation") or "0")
    if shape.tag == "box":
        left, top, right, bottom = read("xtl", "ytl", "xbr", "ybr")
        return [left, top, right - left, bottom - top, degrees]
    if shape.tag == "mask":
        return [*read("left", "top", "width", "height"), 0.0]
    if shape.tag == "ellipse":
        (x, y, rx, ry), angle = read("cx", "cy", "rx", "ry"), radians(degrees) if isfinite(degrees) else nan
        across, down = hypot(rx * cos(angle), ry * sin(angle)), hypot(rx * sin(angle), ry * cos(angle))
        return _around([x - across, y - down, x + across, y + down])
    if shape.tag == "cuboid":
        return _around(read(*(axis + corner for corner in _CUBOID_CORNERS for axis in "xy")))
    parts = shape.findall("points") if shape.tag == "skeleton" else [shape]
    seen = [part for part in parts if not is_outside(part)] or parts
    points = [point.partition(",") for part in seen for point in part.get("points", "").split(";")]
    return _around([to_number(value) for x, _, y in points for value in (x, y)])


def _around(coordinates: Sequence[float]) -> list[float]:
    if not coordinates or not all(map(isfinite, coordinates)):
        return [nan, nan, nan, nan, 0.0]
    xs, ys = coordinates[::2], coordinates[1::2]
    return [min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys), 0.0]
