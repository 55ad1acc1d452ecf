"""The Kalman filter under a camera that turns, which couples x with y and the width with the height.

Each of those two pairs has three 2x2 covariances: of its values, of its values with its velocities, and of its
velocities. Their diagonals stay where `kalman` keeps them, and the other entries are in the field `CROSS`.
"""

from vmtune.arrays import Floats, Four, Record
from vmtune.kernels.jit import inline

CROSS = ("cross", "f8", 8)
VALUES, UPPER, LOWER, VELOCITIES = 0, 1, 2, 3  # places in `cross`; the second pair's come four later
PAIRS = (0, 2)


@inline
def start(track: Record) -> None:
    for k in range(8):
        track.cross[k] = 0.0


@inline
def predict(track: Record) -> None:
    """It completes `kalman.predict`. The noise is diagonal, and so adds nothing here."""
    cross = track.cross
    for first in (0, 4):
        cross[first + VALUES] += cross[first + UPPER] + cross[first + LOWER] + cross[first + VELOCITIES]
        cross[first + UPPER] += cross[first + VELOCITIES]
        cross[first + LOWER] += cross[first + VELOCITIES]


@inline
def correct(track: Record, measured: Four, noise: Four) -> None:
    for k in PAIRS:
        values, mixed, velocities = _covariances(track, k)
        precision = _inverse((values[0] + noise[k], values[1], values[2], values[3] + noise[k + 1]))
        value_gain, velocity_gain = _product(values, precision), _product(_transposed(mixed), precision)
        first, second = measured[k] - track.value[k], measured[k + 1] - track.value[k + 1]
        for row in range(2):
            track.value[k + row] += value_gain[2 * row] * first + value_gain[2 * row + 1] * second
            track.velocity[k + row] += velocity_gain[2 * row] * first + velocity_gain[2 * row + 1] * second
        _store(
            track,
            k,
            _difference(values, _product(value_gain, values)),
            _difference(mixed, _product(value_gain, mixed)),
            _difference(velocities, _product(velocity_gain, mixed)),
        )


@inline
def warp(track: Record, motion: Floats, with_sizes: bool) -> None:
    """Apply the six values of a 2x3 warp to a filter of the centre, the width and the height."""
    for k in range(0, 4 if with_sizes else 2, 2):
        m = motion[0], motion[1], motion[3], motion[4]
        if k:  # a turn makes no side negative
            m = abs(m[0]), abs(m[1]), abs(m[2]), abs(m[3])
        value, velocity = track.value, track.velocity
        value[k], velocity[k], value[k + 1], velocity[k + 1] = _product(
            m, (value[k], velocity[k], value[k + 1], velocity[k + 1])
        )
        values, mixed, velocities = _covariances(track, k)
        _store(track, k, _mapped(m, values), _mapped(m, mixed), _mapped(m, velocities))
    track.value[0] += motion[2]
    track.value[1] += motion[5]


@inline
def _covariances(track: Record, k: int) -> tuple[Four, Four, Four]:
    """A matrix is its four entries, row by row."""
    values, velocities = track.cross[2 * k + VALUES], track.cross[2 * k + VELOCITIES]
    return (
        (track.value_variance[k], values, values, track.value_variance[k + 1]),
        (
            track.covariance[k],
            track.cross[2 * k + UPPER],
            track.cross[2 * k + LOWER],
            track.covariance[k + 1],
        ),
        (track.velocity_variance[k], velocities, velocities, track.velocity_variance[k + 1]),
    )


@inline
def _store(track: Record, k: int, values: Four, mixed: Four, velocities: Four) -> None:
    cross = track.cross
    track.value_variance[k], cross[2 * k + VALUES], _, track.value_variance[k + 1] = values
    track.covariance[k], cross[2 * k + UPPER], cross[2 * k + LOWER], track.covariance[k + 1] = mixed
    track.velocity_variance[k], cross[2 * k + VELOCITIES], _, track.velocity_variance[k + 1] = velocities


@inline
def _product(a: Four, b: Four) -> Four:
    return (
        a[0] * b[0] + a[1] * b[2],
        a[0] * b[1] + a[1] * b[3],
        a[2] * b[0] + a[3] * b[2],
        a[2] * b[1] + a[3] * b[3],
    )


@inline
def _mapped(m: Four, covariance: Four) -> Four:
    return _product(_product(m, covariance), _transposed(m))


@inline
def _transposed(a: Four) -> Four:
    return a[0], a[2], a[1], a[3]


@inline
def _difference(a: Four, b: Four) -> Four:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]


@inline
def _inverse(a: Four) -> Four:
    scale = 1 / (a[0] * a[3] - a[1] * a[2])
    return a[3] * scale, -a[1] * scale, -a[2] * scale, a[0] * scale
