"""How objects move in this scene, and a Kalman filter that runs along pieces in either direction."""

from typing import NamedTuple

import numpy as np

from vmtune.arrays import Floats, Ints
from vmtune.kernels.jit import kernel
from vmtune.quality.reference.pieces import Pieces

BRIEF, LONG = 0.12, 0.6  # seconds over which the detector's noise, and the objects' turns, are measured
PRIOR_SAMPLES = 20
MEDIAN_SQUARE = 0.455  # of a standard normal


class Dynamics(NamedTuple):
    """Variances for each value of a shape. Those of the centre are in box sizes."""

    noise: Floats
    speed: Floats  # of a velocity, for each second
    turn: Floats  # added to that of a velocity in each second

    @staticmethod
    def of(pieces: Pieces, frames: Ints, shape: Floats, fps: float) -> "Dynamics":
        def spread(seconds: float, weights: tuple[int, int, int], usual: Floats) -> tuple[Floats, float]:
            lag = max(1, round(seconds * fps))
            entries = pieces.triples(frames, lag)
            change = sum(weight * shape[at] for weight, at in zip(weights, entries)) / scale_of(
                shape[entries[1]]
            )
            squares = np.vstack([change**2, np.tile(usual * MEDIAN_SQUARE, (PRIOR_SAMPLES, 1))])
            return (
                np.median(squares, axis=0) / MEDIAN_SQUARE + np.quantile(squares, 0.9, axis=0) / 2.7
            ) / 2, lag / fps

        noise = spread(BRIEF, (1, -2, 1), 6 * USUAL.noise)[0] / 6 + 1e-5
        moved, lag = spread(BRIEF, (-1, 0, 1), USUAL.speed * (2 * max(BRIEF, 1 / fps)) ** 2)
        turned, long = spread(LONG, (1, -2, 1), 6 * USUAL.noise + USUAL.turn * LONG**3 / 1.5)
        speed = np.maximum(moved - 2 * noise, moved / 4) / (2 * lag) ** 2 + USUAL.speed / 4
        turn = TURN * np.maximum(turned - 6 * noise, turned / 4) * 1.5 / long**3
        return Dynamics(noise, speed, turn + 1e-5)


TURN = np.array([0.5, 0.5, 0.05, 0.2])
USUAL = Dynamics(
    np.square([0.06, 0.025, 0.08, 0.04]), np.square([2.5, 0.3, 0.1, 0.1]), np.square([0.7, 0.15, 0.1, 0.1])
)


class Belief(NamedTuple):
    """About each value of some shapes, and its velocity."""

    value: Floats
    velocity: Floats
    value_variance: Floats
    covariance: Floats
    velocity_variance: Floats

    def take(self, rows: Ints) -> "Belief":
        return Belief(*(part[rows] for part in self))

    def after(self, seconds: Floats, turn: Floats) -> "Belief":
        """The belief so much later, or earlier."""
        t = seconds[:, None]
        added = turn * np.abs(t)
        return Belief(
            self.value + self.velocity * t,
            self.velocity,
            self.value_variance + t * (2 * self.covariance + t * (self.velocity_variance + added / 3)),
            self.covariance + t * (self.velocity_variance + added / 2),
            self.velocity_variance + added,
        )


def scale_of(shape: Floats) -> Floats:
    """The unit of each value of a shape: the box's size for its centre, and 1 for the logarithms."""
    return np.hstack([np.exp(shape[:, 2:]), np.ones((len(shape), 2))])


def beliefs(
    pieces: Pieces, times: Floats, shape: Floats, noise: Floats, dynamics: Dynamics, at: Ints, direction: int
) -> Belief:
    """What each piece's boxes up to the entries `at` say, going forwards (1) or backwards (-1)."""
    slots = np.full(len(times), -1)
    slots[at] = np.arange(len(at))
    out = np.empty((5, len(at), 4))
    _filter(pieces.start, times, shape, scale_of(shape) ** 2, noise, dynamics, direction, slots, out)
    return Belief(*out)


@kernel
def _filter(
    start: Ints,
    times: Floats,
    shape: Floats,
    units: Floats,
    noise: Floats,
    dynamics: Dynamics,
    direction: int,
    slots: Ints,
    out: Floats,
) -> None:
    for piece in range(len(start) - 1):
        first = start[piece] if direction > 0 else start[piece + 1] - 1
        for k in range(4):
            value, velocity = shape[first, k], 0.0
            pp, pv, vv = (
                dynamics.noise[k] * noise[first] * units[first, k],
                0.0,
                dynamics.speed[k] * units[first, k],
            )
            for step in range(start[piece + 1] - start[piece]):
                entry = first + direction * step
                if step:
                    t = times[entry] - times[entry - direction]
                    added = dynamics.turn[k] * units[entry, k] * abs(t)
                    value += velocity * t
                    pp, pv, vv = (
                        pp + t * (2 * pv + t * (vv + added / 3)),
                        pv + t * (vv + added / 2),
                        vv + added,
                    )
                    total = pp + dynamics.noise[k] * noise[entry] * units[entry, k]
                    surprise = shape[entry, k] - value
                    value, velocity = value + pp / total * surprise, velocity + pv / total * surprise
                    pp, pv, vv = pp - pp * pp / total, pv - pp * pv / total, vv - pv * pv / total
                if slots[entry] >= 0:
                    for part, known in enumerate((value, velocity, pp, pv, vv)):
                        out[part, slots[entry], k] = known


def disagreement(a: Belief, b: Belief, slack: Floats) -> tuple[Floats, Floats, Floats]:
    """Between two beliefs about one moment: the squared Mahalanobis distance of the values, the further
    one of the velocities, and the variance of the first."""
    pp, pv, vv = (
        a.value_variance + b.value_variance + slack,
        a.covariance + b.covariance,
        a.velocity_variance + b.velocity_variance,
    )
    apart = b.value - a.value
    return apart**2 / pp, (b.velocity - a.velocity - pv / pp * apart) ** 2 / (vv - pv**2 / pp), pp


def blended(a: Belief, b: Belief) -> Floats:
    """The values that two independent beliefs about one moment give together."""
    pp, pv, vv = (
        a.value_variance + b.value_variance,
        a.covariance + b.covariance,
        a.velocity_variance + b.velocity_variance,
    )
    apart, faster = b.value - a.value, b.velocity - a.velocity
    pull = a.value_variance * (vv * apart - pv * faster) + a.covariance * (pp * faster - pv * apart)
    return a.value + pull / (pp * vv - pv**2)
