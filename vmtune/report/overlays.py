"""The lines and zones of event rules, as shapes to draw over a frame."""

import numpy as np

from vmtune.arrays import Floats
from vmtune.events.placement import middle_of
from vmtune.events.rules import Crossing, Rule, Rules, WrongWay
from vmtune.report.details import Overlay

ARROW, LINE_HEIGHT = 0.06, 0.036  # of the image's width
LETTER = 0.55 * LINE_HEIGHT


def overlays(rules: Rules, size: tuple[int, int]) -> list[Overlay]:
    drawn: list[Overlay] = []
    for name, rule in rules.events.items():
        middle, ways = middle_of(rule.points, size), _directions(rule)
        if isinstance(rule, Crossing):
            # Lines often meet at their middles, where their arrows would hide each other.
            middle = (middle + np.clip(min(rule.cross), 0, size)) / 2 if _is_shown(rule, size) else middle
        tips = [middle + ARROW * size[0] * way for way in ways]
        label = _label_place(name, tips[0] if tips else middle, ways[0] if ways else np.zeros(2), size, drawn)
        arrows = [_arrow(middle, tip) for tip in tips]
        drawn.append(Overlay(name=name, points=rule.points, arrows=arrows, label=label))
    return drawn


def _is_shown(rule: Crossing, size: tuple[int, int]) -> bool:
    return bool((np.clip(rule.cross, 0, size) == rule.cross).all())


def _directions(rule: Rule) -> list[Floats]:
    """The ways in which a track sets the event off, as unit vectors."""
    if isinstance(rule, WrongWay):
        return [-np.divide(rule.against, np.hypot(*rule.against))]
    if not isinstance(rule, Crossing):
        return []
    dx, dy = np.subtract(rule.cross[1], rule.cross[0])
    return [side * np.array([-dy, dx]) / np.hypot(dx, dy) for side in ([rule.side] if rule.side else [1, -1])]


def _arrow(tail: Floats, tip: Floats) -> list[tuple[float, float]]:
    back = (tail - tip) / 4
    aside = np.array([-back[1], back[0]]) * 0.7
    return np.round([tail, tip, tip + back + aside, tip, tip + back - aside], 1).tolist()


def _label_place(
    name: str, tip: Floats, way: Floats, size: tuple[int, int], drawn: list[Overlay]
) -> tuple[float, float]:
    """Put a name beyond its arrow, on the image, and clear of the names before it."""
    height = LINE_HEIGHT * size[0]
    half = np.array([min(LETTER * len(name), 1) * size[0], height]) / 2
    x, y = np.clip(tip + way * (half + height / 4), half, size - half).round(1).tolist()
    step = height if y < size[1] / 2 else -height
    while any(
        abs(x - own.label[0]) < half[0] + LETTER * len(own.name) * size[0] / 2
        and abs(y - own.label[1]) < 0.9 * height
        for own in drawn
    ):
        y += step
    return x, y
