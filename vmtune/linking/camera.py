"""The camera's shift: what the footage shows, if there is any, and then the movement that the boxes share."""

import numpy as np

from vmtune.arrays import Floats, Record, Vectors
from vmtune.kernels.geometry import moved
from vmtune.kernels.jit import inline, inner
from vmtune.kernels.neighbours import place
from vmtune.linking.measures import averaged, distance, length, resize, shape_at
from vmtune.linking.motion import LAST, expected_distance
from vmtune.linking.reach import around, find_near
from vmtune.linking.state import State

PAN_GAIN, PAN_KEPT = 0.3, 0.9
FIRST_STRIDE = 4.0
NEAR = 1.5
"""In box sizes."""
LEAST_SHARED = 0.1
"""Of the errors' variance. Objects do not swerve together, but a camera swerves them all."""


@inner
def carry_on(clock: Record, known: Record, motion: Floats) -> None:
    """Move the camera as far as is known before the boxes are seen."""
    if len(motion):
        x, y = moved(motion, known.right / 2, known.bottom / 2)
        clock.camera[0] += x - known.right / 2
        clock.camera[1] += y - known.bottom / 2
    for axis in range(2):
        clock.pan[axis] *= PAN_KEPT
        clock.camera[axis] += clock.pan[axis]


@inner
def take_out_shift(state: State, count: int) -> None:
    """Compare each tracklet with its nearest box, whether or not they will be linked."""
    clock, known, offsets, found = state.clock[0], state.calibration[0], state.offsets, 0
    for row in range(count):
        shape = shape_at(state.sightings[row].shape)
        place(state.areas.sides, row, around(shape, shape, 0.0))
    for slot in state.order[: clock.live]:
        tracklet = state.tracklets[slot]
        if tracklet.last != clock.frame - 1 or tracklet.last_strength < 0.3:
            continue
        nearest, least = _nearest_box(state, tracklet, count)
        expected, shape = shape_at(tracklet.expected), shape_at(state.sightings[nearest].shape)
        stride = distance(shape_at(tracklet.value[LAST]), shape) / tracklet.unit
        known.strides += 1
        # A lone object's first step has no rival to be mistaken for, and may be the only sign that things are fast.
        most = FIRST_STRIDE if known.strides == clock.live == count == 1 else 0.3 + 3 * known.stride
        known.stride = averaged(known.stride, min(stride, most), known.strides + 1)
        if tracklet.boxes + tracklet.past_boxes >= 3 and least < NEAR:
            offsets[found, 0], offsets[found, 1] = shape[0] - expected[0], shape[1] - expected[1]
            offsets[found, 2] = tracklet.unit * expected_distance(clock, 1)
            found += 1
    if found < 2:
        return
    _learn_sharing(known, offsets, found)
    shared = min(max(known.together / (known.apart + 1e-9) - LEAST_SHARED, 0.0), 0.9)
    if shared > 0:
        x, y = _common_offset(offsets, found)
        trust = found * shared / (1 + (found - 1) * shared)
        for axis, shift in enumerate((trust * x, trust * y)):
            clock.camera[axis] += shift
            clock.pan[axis] += PAN_GAIN * shift
            for row in range(count):
                state.sightings[row].shape[axis] -= shift


@inline
def _nearest_box(state: State, tracklet: Record, count: int) -> tuple[int, float]:
    expected, nearest, least, reach = shape_at(tracklet.expected), 0, np.inf, NEAR
    while True:
        near = find_near(state.areas, count, around(expected, expected, reach * tracklet.unit))
        for row in state.areas.near[:near]:
            shape = shape_at(state.sightings[row].shape)
            cost = distance(expected, shape) / tracklet.unit + 2 * resize(expected, shape)
            if cost < least:
                nearest, least = row, cost
        if least < reach or near == count or reach == np.inf:
            return nearest, least
        reach *= 3


@inline
def _learn_sharing(known: Record, offsets: Vectors, count: int) -> None:
    """The correlation between different objects' errors in one frame, with outliers tamed."""
    x = y = squares = 0.0
    for i in range(count):
        scale = 1 / (2 * offsets[i, 2] + length(offsets[i, 0], offsets[i, 1]))
        x, y = x + offsets[i, 0] * scale, y + offsets[i, 1] * scale
        squares += (length(offsets[i, 0], offsets[i, 1]) * scale) ** 2
    known.shared = min(known.shared + 1, 60.0)
    known.together = averaged(
        known.together, (x * x + y * y - squares) / (count * (count - 1)), known.shared + 3
    )
    known.apart = averaged(known.apart, squares / count, known.shared)


@inline
def _common_offset(offsets: Vectors, count: int) -> tuple[float, float]:
    """A weighted mean in which far offsets count for little."""
    x = y = 0.0
    for _ in range(4):
        total = sum_x = sum_y = 0.0
        for i in range(count):
            weight = 1 / (4 * offsets[i, 2] ** 2 + (offsets[i, 0] - x) ** 2 + (offsets[i, 1] - y) ** 2)
            total, sum_x, sum_y = (
                total + weight,
                sum_x + weight * offsets[i, 0],
                sum_y + weight * offsets[i, 1],
            )
        x, y = sum_x / total, sum_y / total
    return x, y
