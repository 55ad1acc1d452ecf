"""The built-in descriptor: histograms of brightness and of colour in a box's stripes, less its background."""

from typing import Any

import numpy as np

from vmtune.arrays import Floats, Pixels, Vectors
from vmtune.footage.pixels import yuv_at
from vmtune.kernels.jit import inline, kernel

ACROSS, DOWN, MARGIN = 12, 36, 4
"""Pixels sampled in a box, and columns of them on each side of it."""
STRIPES, LEVELS, HUES = 6, 16, 7
COARSE = 5
"""Bins on each axis of a joint histogram, which tells a dark red from a light one."""
APART = LEVELS + HUES * HUES
BINS = APART + COARSE**3
JOINT_WEIGHT = 0.7
LEVEL_WEIGHT = 2.0


def _places(shares: Floats, bins: int) -> Floats:
    """Where values fall among the bins. A sample is shared between the two that it lies between."""
    return shares.clip(0, 1 - 1e-9) * (bins - 1)


_VALUES = np.arange(256.0)
# Clothes are mostly dark and dull, so the bins are finest there.
LEVEL_OF = _places(((_VALUES - 16).clip(0) / 219) ** 0.6, LEVELS)
HUE_OF = _places(0.5 + 0.625 * (_VALUES - 128) / (np.abs(_VALUES - 128) + 7), HUES)
COLUMNS = (np.arange(-MARGIN, ACROSS + MARGIN) + 0.5) / ACROSS
COLUMN_WEIGHTS = np.where(np.abs(COLUMNS - 0.5) < 0.5, np.exp(-0.5 * ((COLUMNS - 0.5) / 0.22) ** 2), 1.0)
ROWS = (np.arange(DOWN) + 0.5) / DOWN
STRIPE_OF = (ROWS * STRIPES).astype(np.int64)
BLUR = (np.eye(STRIPES) * 6 + np.eye(STRIPES, k=1) + np.eye(STRIPES, k=-1)).astype(np.float32)
"""Neighbouring stripes share some counts, since boxes jitter."""


class ColourEmbedder:
    def __init__(self) -> None:
        self._counts = [np.zeros((0, 2, STRIPES, BINS), np.float32)]

    def see(self, image: Pixels, boxes: Floats) -> None:
        if len(boxes):
            self._counts.append(np.zeros((len(boxes), 2, STRIPES, BINS), np.float32))
            count_colours(image, np.ascontiguousarray(boxes), self._counts[-1])

    def collect(self) -> Vectors:
        """Return a row for each box seen since the last call, with zeros if it is wholly off the image."""
        counts, self._counts = np.concatenate(self._counts), self._counts[:1]
        counts[..., :LEVELS] *= LEVEL_WEIGHT
        counts = BLUR @ counts
        joint = counts[:, :, ::2, APART:] + counts[:, :, 1::2, APART:]  # in stripes twice as tall
        return np.hstack([_foreground(counts[..., :APART]), JOINT_WEIGHT * _foreground(joint)])


def _foreground(counts: Vectors) -> Vectors:
    """Unit vectors, in which a colour counts less the more of it lies beside the box."""
    shares = counts / (counts.sum(axis=-1, keepdims=True) + 1e-6)
    own = np.cbrt(counts[:, 0] * shares[:, 0] / (shares[:, 0] + shares[:, 1] + 1e-6)) ** 2
    rows = (own - own.mean(axis=-1, keepdims=True)).reshape(-1, own.shape[1] * own.shape[2])
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12)


@inline
def _add(counts: Vectors, first: int, bins: int, u: float, v: float, weight: float) -> None:
    """To a square histogram, shared among the four bins around a place."""
    at, down, across = first + bins * int(u) + int(v), u - int(u), v - int(v)
    counts[at] += weight * (1 - down) * (1 - across)
    counts[at + 1] += weight * (1 - down) * across
    counts[at + bins] += weight * down * (1 - across)
    counts[at + bins + 1] += weight * down * across


@kernel
def count_colours(image: Pixels, boxes: Floats, counts: Any) -> None:
    """`counts[box, 0]` is of the box, and `counts[box, 1]` of the margins beside it."""
    flat = counts.reshape(-1)
    for box in range(len(boxes)):
        for row in range(DOWN):
            down, stripe = boxes[box, 1] + boxes[box, 3] * ROWS[row], STRIPE_OF[row]
            for column in range(len(COLUMNS)):
                across = boxes[box, 0] + boxes[box, 2] * COLUMNS[column]
                if not (0 <= across < image.shape[1] and 0 <= down < image.shape[0]):
                    continue
                luma, blue, red = yuv_at(image, int(down), int(across))
                level, u, v = LEVEL_OF[luma], HUE_OF[blue], HUE_OF[red]
                beside = int(abs(COLUMNS[column] - 0.5) > 0.5)
                first, weight = ((2 * box + beside) * STRIPES + stripe) * BINS, COLUMN_WEIGHTS[column]
                flat[first + int(level)] += weight * (1 - (level - int(level)))
                flat[first + int(level) + 1] += weight * (level - int(level))
                _add(flat, first + LEVELS, HUES, u, v, weight)
                level, u, v = (
                    level * (COARSE - 1) / (LEVELS - 1),
                    u * (COARSE - 1) / (HUES - 1),
                    v * (COARSE - 1) / (HUES - 1),
                )
                at, above = first + APART + COARSE**2 * int(level), level - int(level)
                _add(flat, at, COARSE, u, v, weight * (1 - above))
                _add(flat, at + COARSE**2, COARSE, u, v, weight * above)
