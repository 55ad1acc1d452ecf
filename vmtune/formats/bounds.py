"""The upright boxes around other shapes."""

import numpy as np

from vmtune.arrays import Floats
from vmtune.formats.limits import MAX_PIXELS


def rotated_bounds(boxes: Floats, radians: Floats, pivot: float = 0.5) -> Floats:
    """Return the left, top, width and height around boxes that are turned clockwise on the screen.

    They turn about their centres, or with a `pivot` of 0 about their top left corners.
    """
    boxes = boxes.clip(-2 * MAX_PIXELS, 2 * MAX_PIXELS)  # they cannot overflow, and are still refused later
    cos, sin, (width, height) = np.cos(radians), np.sin(radians), boxes[:, 2:].T
    sides = np.column_stack([width * abs(cos) + height * abs(sin), width * abs(sin) + height * abs(cos)])
    diagonal = np.column_stack([width * cos - height * sin, width * sin + height * cos])
    shift = pivot * boxes[:, 2:] + (0.5 - pivot) * diagonal - sides / 2
    return np.hstack([boxes[:, :2] + shift, sides])
