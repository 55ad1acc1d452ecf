"""The two kinds of example, each with the slope of its loss."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vmtune.arrays import Flags, Floats, Ints, Vectors

Batch = tuple[Ints, Callable[[Vectors], Floats]]
"""Rows of the features, and the slope of their loss for a network's outputs."""


class Choices(NamedTuple):
    """Decisions among candidates, whose rows are adjacent, or for none of them. The loss is the softmax's."""

    features: Vectors
    is_right: Flags
    sizes: Ints
    none_is_right: Flags
    weights: Floats

    outputs = 1

    def sampled(self, interest: Floats, count: int, random: Generator) -> Choices:
        """Keep the interesting decisions more often, and weigh the others up to make good for it."""
        chance = np.minimum(interest * count / (interest.sum() + 1e-9), 1)
        kept = random.random(len(chance)) < chance
        rows, weights = np.repeat(kept, self.sizes), 1 / chance[kept]
        weights *= min(count, len(chance)) / (weights.sum() + 1e-9)
        return Choices(
            self.features[rows], self.is_right[rows], self.sizes[kept], self.none_is_right[kept], weights
        )

    def batches(self, random: Generator, size: int) -> Iterator[Batch]:
        first_rows = np.cumsum(self.sizes) - self.sizes
        while True:
            groups = random.integers(len(first_rows), size=size)
            counts = self.sizes[groups]
            starts = np.cumsum(counts) - counts
            rows = np.arange(counts.sum()) + np.repeat(first_rows[groups] - starts, counts)
            yield rows, partial(self._slope, groups, starts, rows)

    def _slope(self, groups: Ints, starts: Ints, rows: Ints, outputs: Vectors) -> Floats:
        odds, counts = np.exp(outputs[:, 0].clip(-30, 30).astype(float)), self.sizes[groups]
        right, weights = odds * self.is_right[rows], self.weights[groups] / len(groups)
        of_all = weights / (np.add.reduceat(odds, starts) + 1)
        of_right = weights / (np.add.reduceat(right, starts) + self.none_is_right[groups])
        return (odds * of_all.repeat(counts) - right * of_right.repeat(counts))[:, None]


class Placings(NamedTuple):
    """Boxes that are to be moved onto their labels, in box sizes. The loss is about the distance left."""

    features: Vectors
    moves: Floats
    """For each box, three moves of its shape. The network says how much of each to make."""
    targets: Floats

    outputs = 12

    def batches(self, random: Generator, size: int) -> Iterator[Batch]:
        while True:
            rows = random.integers(len(self.features), size=size)
            yield rows, partial(self._slope, rows)

    def _slope(self, rows: Ints, outputs: Vectors) -> Floats:
        moves = self.moves[rows]
        left = (outputs.reshape(moves.shape) * moves).sum(axis=1) - self.targets[rows]
        pull = np.tanh(left / 0.02) / (1 + (left / 0.4) ** 2) * [2, 2, 1, 1]
        return ((pull[:, None] * moves).reshape(outputs.shape) + 1e-3 * outputs) / len(rows)


def joined(parts: list[Choices] | list[Placings]) -> Choices | Placings:
    return type(parts[0])(*map(np.concatenate, zip(*parts)))
