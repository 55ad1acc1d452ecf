"""A two-component Gaussian mixture of one-dimensional values, by expectation-maximisation."""

from typing import NamedTuple

import numpy as np

from vmtune.arrays import Floats
from vmtune.kernels.jit import inline, inner, kernel

VARIANCE_FLOOR = 1e-6
MAX_STEPS = 30
TOLERANCE = 1e-2  # on how far the means move in a step, in standard deviations of the values


class Mixture(NamedTuple):
    low_mean: float
    high_mean: float
    low_variance: float
    high_variance: float
    high_share: float


@kernel
def fit_mixture(values: Floats, steps: int, tolerance: float) -> Mixture:
    return mixture_of(values, steps, tolerance)


@inner
def mixture_of(values: Floats, steps: int, tolerance: float) -> Mixture:
    """Starts with the means one standard deviation either side of the values' own."""
    mean, variance = moments(values)
    deviation, start_variance = np.sqrt(variance), variance / 2 + VARIANCE_FLOOR
    fit = Mixture(mean - deviation, mean + deviation, start_variance, start_variance, 0.5)
    for _ in range(steps):
        before, fit = fit, _improved(fit, values, mean, variance)
        moved = abs(fit.low_mean - before.low_mean) + abs(fit.high_mean - before.high_mean)
        if moved <= tolerance * deviation:
            break
    return fit


@inline
def moments(values: Floats) -> tuple[float, float]:
    total = squares = 0.0
    for value in values:
        total += value
        squares += value**2
    mean = total / len(values)
    return mean, max(0.0, squares / len(values) - mean**2)


@inline
def _improved(fit: Mixture, values: Floats, mean: float, variance: float) -> Mixture:
    prior = np.log((1 - fit.high_share) / fit.high_share) + np.log(fit.high_variance / fit.low_variance) / 2
    low_scale, high_scale = 0.5 / fit.low_variance, 0.5 / fit.high_variance
    weight = total = squares = 0.0
    for value in values:
        odds = prior + high_scale * (value - fit.high_mean) ** 2 - low_scale * (value - fit.low_mean) ** 2
        high = 1 / (1 + np.exp(min(odds, 50.0)))
        weight += high
        total += high * value
        squares += high * value**2
    share = min(max(weight / len(values), 1e-9), 1 - 1e-9)
    high_mean, high_square = total / len(values) / share, squares / len(values) / share
    # What the high component does not explain of the first two moments is the low one's.
    low_mean = (mean - share * high_mean) / (1 - share)
    low_square = (variance + mean**2 - share * high_square) / (1 - share)
    low_variance = max(0.0, low_square - low_mean**2) + VARIANCE_FLOOR
    high_variance = max(0.0, high_square - high_mean**2) + VARIANCE_FLOOR
    return Mixture(low_mean, high_mean, low_variance, high_variance, share)
