"""A two-component Gaussian mixture of one-dimensional values, by expectation-maximisation."""

from typing import NamedTuple

import numpy as np

from vmtune.arrays import Floats
from vmtune.kernels.jit import inline, inner, kernel, summation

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
    weight, total, squares = _high_sums(fit, prior, values)
    share = min(max(weight / len(values), 1e-9), 1 - 1e-9)
    high_mean, high_square = total / len(values) / share, squares / len(values) / share
    # What the high component does not explain of the first two moments is the low one's.
    low_mean = (mean - share * high_mean) / (1 - share)
    low_square = (variance + mean**2 - share * high_square) / (1 - share)
    low_variance = max(0.0, low_square - low_mean**2) + VARIANCE_FLOOR
    high_variance = max(0.0, high_square - high_mean**2) + VARIANCE_FLOOR
    return Mixture(low_mean, high_mean, low_variance, high_variance, share)


@summation
def _high_sums(fit: Mixture, prior: float, values: Floats) -> tuple[float, float, float]:
    weight = total = squares = 0.0
    for index in range(len(values)):
        value = values[index]
        high = _high_chance(fit, prior, value)
        weight += high
        total += high * value
        squares += high * (value * value)
    return weight, total, squares


@inline
def _high_chance(fit: Mixture, prior: float, value: float) -> float:
    """`prior` is the log odds of the low component, before the value is known."""
    low, high = value - fit.low_mean, value - fit.high_mean
    odds = prior + 0.5 / fit.high_variance * high * high - 0.5 / fit.low_variance * low * low
    return 1 / (1 + _exp(min(max(odds, -50.0), 50.0)))


@inline
def _exp(power: float) -> float:
    """Taylor's series for a 256th of the power, squared eight times. A loop over `np.exp` gets no vector code."""
    result = 1.0
    for order in range(7, 0, -1):
        result = 1 + result * (power * (1 / (256 * order)))
    for _ in range(8):
        result *= result
    return result
