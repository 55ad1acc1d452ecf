"""Several Kalman filters follow each tracklet, and the scene's own errors say how far to trust each."""

import numpy as np

from vmtune.arrays import Four, Record
from vmtune.kernels.jit import inline, inner
from vmtune.linking.measures import averaged, corners_of, distance, length, log, overlap_of, resize, shape_at
from vmtune.linking.state import MODELS

LAST, STILL, AGILE, SMOOTH, STEADY = range(MODELS)
# Variances for one frame, in units of the detector's own.
WANDER = (1e4, 0.05, 1.0, 0.3, 0.1)
SWERVE = (0.0, 0.0, 1.0, 0.02, 0.0003)
FIRST_SPEED = (0.0, 0.0, 30.0, 3.0, 0.3)
NEAR, FAR = 0, 1
PRIOR_SAMPLES = 3.0
STRAIGHT_SECONDS = 6.0
"""Velocities fade, so that a slight one does not carry a parked object away."""


@inner
def weigh_models(clock: Record, known: Record) -> None:
    """Give each model its share of a prediction, for one frame ahead and for the horizon."""
    for reach, errors in ((NEAR, known.step_error), (FAR, known.drift)):
        for axis in range(4):
            total, least = 0.0, np.inf
            for model in range(MODELS):
                least = min(least, errors[model, axis])
            for model in range(MODELS):
                clock.weights[reach, model, axis] = (least / errors[model, axis]) ** 8
                total += clock.weights[reach, model, axis]
            for model in range(MODELS):
                clock.weights[reach, model, axis] /= total
            clock.errors[reach, axis] = least


@inline
def carried_for(clock: Record, gap: int, axis: int) -> float:
    """The frames for which a rate is taken to hold."""
    if axis >= 2:
        return min(gap, clock.horizon)
    return gap / (1 + (gap - 1) / (STRAIGHT_SECONDS * clock.fps))


@inline
def ahead(clock: Record, gap: int, axis: int) -> float:
    """The same, as far as this scene's objects keep their course."""
    return carried_for(clock, gap, axis) * (
        1 - 0.8 * (clock.weights[FAR, LAST, axis] + clock.weights[FAR, STILL, axis])
    )


@inline
def by_model(clock: Record, tracklet: Record, model: int, gap: int) -> Four:
    value, rate = tracklet.value[model], tracklet.rate[model]
    moves, grows = carried_for(clock, gap, 0), carried_for(clock, gap, 2)
    return (
        value[0] + moves * rate[0],
        value[1] + moves * rate[1],
        value[2] + grows * rate[2],
        value[3] + grows * rate[3],
    )


@inline
def _blended(clock: Record, tracklet: Record, gap: int, axis: int) -> float:
    far, carried, total = min(max(gap - 1, 0) / (clock.horizon - 1), 1.0), carried_for(clock, gap, axis), 0.0
    for model in range(MODELS):
        weight = (1 - far) * clock.weights[NEAR, model, axis] + far * clock.weights[FAR, model, axis]
        total += weight * (tracklet.value[model, axis] + carried * tracklet.rate[model, axis])
    return total


@inner
def predicted(clock: Record, tracklet: Record, gap: int) -> Four:
    return (
        _blended(clock, tracklet, gap, 0),
        _blended(clock, tracklet, gap, 1),
        _blended(clock, tracklet, gap, 2),
        _blended(clock, tracklet, gap, 3),
    )


@inline
def expected_error(clock: Record, gap: int, axis: int) -> float:
    near, far = clock.errors[NEAR, axis], clock.errors[FAR, axis]
    share = max(gap - 1, 0) / (clock.horizon - 1)
    return near + max(far - near, 0.0) * min(share, np.sqrt(share))


@inline
def expected_distance(clock: Record, gap: int) -> float:
    return length(expected_error(clock, gap, 0), expected_error(clock, gap, 1))


@inline
def leeway(clock: Record, unit: float, gap: int) -> float:
    """The distance in pixels that costs a candidate 1."""
    return unit * (1 + 2 * expected_distance(clock, gap))


@inline
def mismatch(clock: Record, tracklet: Record, expected: Four, shape: Four, gap: int) -> float:
    """A rough cost, by which the candidates worth a network's time are picked."""
    apart = min(
        distance(expected, shape), 0.2 * tracklet.unit + distance(shape_at(tracklet.value[LAST]), shape)
    )
    return apart / leeway(clock, tracklet.unit, gap) + resize(expected, shape)


@inner
def describe_fit(
    features: Record, clock: Record, known: Record, tracklet: Record, expected: Four, shape: Four, gap: int
) -> None:
    last, box, unit = shape_at(tracklet.value[LAST]), corners_of(shape), tracklet.unit
    aim = corners_of(expected)
    features.iou, features.iou_last = overlap_of(aim, box), overlap_of(corners_of(last), box)
    features.distance = log(0.02 + distance(expected, shape) / unit)
    features.distance_last = log(0.02 + distance(last, shape) / unit)
    features.strides = log((0.05 + distance(last, shape) / unit / gap) / (0.05 + known.stride))
    features.off_x = log(1 + abs(shape[0] - expected[0]) / unit / expected_error(clock, gap, 0))
    features.off_y = log(1 + abs(shape[1] - expected[1]) / unit / expected_error(clock, gap, 1))
    features.off_width = log(1 + abs(shape[2] - expected[2]) / expected_error(clock, gap, 2))
    features.off_height = log(1 + abs(shape[3] - expected[3]) / expected_error(clock, gap, 3))
    # A box grows at one side when a limb moves or a part is hidden, and its other sides stay.
    across, down = unit * expected_error(clock, gap, 0), unit * expected_error(clock, gap, 1)
    features.off_top, features.off_bottom = (
        log(1 + abs(box[1] - aim[1]) / down),
        log(1 + abs(box[3] - aim[3]) / down),
    )
    features.off_side = log(1 + min(abs(box[0] - aim[0]), abs(box[2] - aim[2])) / across)
    describe_scene(features, clock, known)


@inline
def describe_scene(features: Record, clock: Record, known: Record) -> None:
    features.scene_error, features.scene_stride = log(expected_distance(clock, 1)), log(0.01 + known.stride)


@inline
def speed_of(tracklet: Record, model: int) -> float:
    """In box sizes a frame."""
    return length(tracklet.rate[model, 0], tracklet.rate[model, 1]) / tracklet.unit


@inner
def start(tracklet: Record, shape: Four) -> None:
    for model in range(MODELS):
        for axis in range(4):
            tracklet.value[model, axis], tracklet.rate[model, axis] = shape[axis], 0.0
        covariance = tracklet.covariance[model]
        covariance[0], covariance[1], covariance[2] = 1.0, 0.0, FIRST_SPEED[model]


@inner
def inherit(tracklet: Record, earlier: Record) -> None:
    for model in range(MODELS):
        for axis in range(4):
            tracklet.value[model, axis] = earlier.value[model, axis]
            tracklet.rate[model, axis] = earlier.rate[model, axis]
            tracklet.probe[model, axis] = earlier.probe[model, axis]
        for entry in range(3):
            tracklet.covariance[model, entry] = earlier.covariance[model, entry]
    tracklet.probe_due = earlier.probe_due


@inner
def correct(clock: Record, tracklet: Record, shape: Four, gap: int, noise: float) -> None:
    """`noise` is the box's variance, where 1 is the detector's usual."""
    for model in range(MODELS):
        covariance, swerve = tracklet.covariance[model], SWERVE[model]
        place, both, speed = covariance[0], covariance[1], covariance[2]
        place += gap * (2 * both + gap * speed + WANDER[model] + swerve * gap * gap / 3)
        both += gap * (speed + swerve * gap / 2)
        speed += swerve * gap
        trust, expected = 1 / (place + noise), by_model(clock, tracklet, model, gap)
        for axis in range(4):
            error = shape[axis] - expected[axis]
            tracklet.value[model, axis] = expected[axis] + error * place * trust
            tracklet.rate[model, axis] += error * both * trust
        covariance[0], covariance[1] = place * noise * trust, both * noise * trust
        covariance[2] = speed - both * both * trust


@inner
def learn_errors(clock: Record, known: Record, tracklet: Record, shape: Four, gap: int) -> None:
    """Measure every model against a sure link: one frame ahead, and from a horizon ago."""
    is_step, is_due = gap == 1, tracklet.probe_due == clock.frame
    known.steps += is_step
    known.probes += is_due
    for model in range(MODELS):
        expected = by_model(clock, tracklet, model, 1)
        for axis in range(4):
            scale = 1 / tracklet.unit if axis < 2 else 1.0
            if is_step:
                error = abs(shape[axis] - expected[axis]) * scale
                known.step_error[model, axis] = _tamed(known.step_error[model, axis], error, known.steps)
            if is_due:
                error = abs(shape[axis] - tracklet.probe[model, axis]) * scale
                known.drift[model, axis] = _tamed(known.drift[model, axis], error, known.probes)


@inline
def _tamed(mean: float, error: float, count: float) -> float:
    return averaged(mean, min(error, 6 * mean) + 1e-3, count + PRIOR_SAMPLES)


@inner
def send_probe(clock: Record, tracklet: Record) -> None:
    """Note where each model expects the object a horizon from now."""
    tracklet.probe_due = clock.frame + clock.horizon
    for model in range(MODELS):
        expected = by_model(clock, tracklet, model, clock.horizon)
        for axis in range(4):
            tracklet.probe[model, axis] = expected[axis]
