"""Fitting one network to examples."""

from itertools import pairwise

import numpy as np
from numpy.random import Generator

from studies.linking.losses import Choices, Placings
from vmtune.arrays import Record, Vectors
from vmtune.linking.features import columns_of
from vmtune.linking.network import Network

BATCH, RATE, DECAY = 256, 0.008, 0.15
BLUR, SCENE_BLUR = 0.08, 0.6
"""Noise on the features, in their spreads. Without it a network knows each video by its statistics."""


def linear_network(features: Record, bias: float, **weights: float) -> Network:
    """A start by hand, whose mistakes the first fitted network learns from."""
    names = columns_of(features)
    first, second = np.zeros((len(names) + 1, 1), np.float32), np.eye(2, 1, dtype=np.float32)
    last, lift = np.zeros((2, 1), np.float32), 50  # keeps the one unit in use above its kink
    first[:, 0] = [*(weights.get(name, 0) for name in names), lift]
    last[0], last[1] = 1, bias - lift
    return Network(np.float32([[-10], [10]]).repeat(len(names), axis=1), first, second, last)


def still_network(features: Record, outputs: int) -> Network:
    """All of its outputs are 0."""
    return linear_network(features, 0)._replace(last=np.zeros((2, outputs), np.float32))


def trained(
    examples: Choices | Placings, random: Generator, steps: int, width: int, names: list[str]
) -> Network:
    """AdamW, with a rate that falls to nothing."""
    limits = np.quantile(examples.features[::19], [0.0005, 0.9995], axis=0).astype(np.float32)
    features = examples.features.clip(*limits)
    mean, spread = features[::7].mean(axis=0), features[::7].std(axis=0) + np.float32(0.02)
    features -= mean
    features /= spread
    sizes = (features.shape[1], width, width, examples.outputs)
    layers = [random.normal(0, a**-0.5, (a + 1, b)).astype(np.float32) for a, b in pairwise(sizes)]
    layers[-1] *= 0.1
    moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
    blur = [SCENE_BLUR if name.startswith("scene") else BLUR for name in names]
    noise = (random.normal(size=(50 * BATCH, len(names))) * blur).astype(np.float32)
    for step, (rows, slope_of) in zip(range(1, steps + 1), examples.batches(random, BATCH)):
        first = random.integers(len(noise) - len(rows))
        inputs = [features[rows] + noise[first : first + len(rows)]]
        for layer in layers[:-1]:
            inputs.append(np.maximum(inputs[-1] @ layer[:-1] + layer[-1], 0))
        slope = slope_of(inputs[-1] @ layers[-1][:-1] + layers[-1][-1]).astype(np.float32)
        slope[np.abs(slope) < 1e-12] = 0  # subnormal numbers would slow the products several times
        rate = RATE * min(step / 50, 1 - step / (steps + 1))
        for layer, given, moment in reversed(list(zip(layers, inputs, moments))):
            gradient = np.vstack([given.T @ slope, slope.sum(axis=0)])
            slope = (slope @ layer[:-1].T) * (given > 0) if layer is not layers[0] else slope
            _descend(layer, gradient, moment, step, rate)
    layers[0][:-1] /= spread[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    return Network(limits, *layers)


def _descend(layer: Vectors, gradient: Vectors, moment: Vectors, step: int, rate: float) -> None:
    moment[0] += 0.1 * (gradient - moment[0])
    moment[1] += max(0.005, 1 / step) * (gradient**2 - moment[1])
    layer -= rate * (moment[0] / (np.sqrt(moment[1]) + 1e-7) + DECAY * layer)
