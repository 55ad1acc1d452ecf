"""Where the lines and zones of event rules lie, and whether that is on the image."""

import numpy as np

from vmtune.arrays import Floats
from vmtune.errors import InputError, doubt
from vmtune.events.rules import Crossing, Point, Rules

USUAL_SIZES = (
    *((640, 360), (640, 480), (800, 600), (960, 540), (1024, 768), (1280, 720), (1280, 960)),
    *((1600, 1200), (1920, 1080), (2560, 1440), (2688, 1520), (3840, 2160)),
)
EDGE = 0.02
"""The share of the image by which a point may miss its edge."""
FAR = 0.1
"""A point lies far off the image from this share of its size."""


def check_placement(rules: Rules, size: tuple[int, int], origin: object) -> None:
    """Refuse a rule that lies off the image, or that was plainly drawn on another. One may overhang the edge."""
    drawn = {name: np.array(rule.points) for name, rule in rules.events.items() if rule.points}
    if not drawn:
        return
    image, reach = "{}x{} image".format(*size), np.concatenate([*drawn.values()]).max(axis=0)
    other = _drawn_for(reach, size)
    for name, points in drawn.items():
        what = f"{origin}: the {'line' if isinstance(rules.events[name], Crossing) else 'zone'} of {name!r}"
        is_off = not len(_on_image(points, size))
        is_far = (np.abs(points / size - 0.5) > 0.5 + FAR).any()
        if np.abs(points).max() < 2:
            raise InputError(f"{what} is in shares of the {image}, but pixels are expected")
        if other and (is_off or is_far):
            raise InputError(
                f"{what} {'lies' if is_off else 'reaches'} off the {image}, as if drawn on {other[0]}x{other[1]}: "
                f"multiply x by {size[0] / other[0]:.4g} and y by {size[1] / other[1]:.4g}, or end it at the edge"
            )
        if is_off:
            is_swapped = (points[:, ::-1] <= size).all() and points.min() >= 0
            cause = (
                "are x and y swapped, or was it drawn at another size?"
                if is_swapped
                else "was it drawn at another size?"
            )
            raise InputError(f"{what} lies off the {image}, with points in pixels from the top left: {cause}")
        if is_far:
            doubt(f"{what} reaches far off the {image}; was it drawn at another size?")
    if reach.max() <= 100 < min(size) / 3:
        doubt(
            f"{origin}: every point lies within 100 pixels of the corner of the {image}; are they in percent?"
        )


def _drawn_for(reach: Floats, size: tuple[int, int]) -> tuple[int, int] | None:
    """Find a usual size at whose edge the rules end, beyond this image's."""
    beyond = reach > np.multiply(size, 1 + FAR)
    fitting = (
        usual
        for usual in USUAL_SIZES
        if (reach <= np.multiply(usual, 1 + EDGE)).all()
        and (beyond & (reach >= np.multiply(usual, 1 - EDGE))).any()
    )
    return min(fitting, key=lambda usual: abs(usual[0] / usual[1] - size[0] / size[1]), default=None)


def _on_image(points: Floats, size: tuple[int, int]) -> Floats:
    """Clip a line or a polygon to the image, one edge at a time, after Sutherland and Hodgman."""
    for axis, edge, inward in ((0, 0, 1), (0, size[0], -1), (1, 0, 1), (1, size[1], -1)):
        depths, kept = inward * (points[:, axis] - edge), []
        for at, (point, depth) in enumerate(zip(points, depths)):
            if depth * depths[at - 1] < 0:
                kept.append(point + (points[at - 1] - point) * depth / (depth - depths[at - 1]))
            if depth >= 0:
                kept.append(point)
        points = np.reshape(kept, (-1, 2))
    return points


def middle_of(points: list[Point], size: tuple[int, int]) -> Floats:
    """The middle of the part of a line or a zone that lies on the image."""
    shown = _on_image(np.array(points), size) if points else np.empty((0, 2))
    return (shown.min(axis=0) + shown.max(axis=0)) / 2 if len(shown) else np.divide(size, 2)
