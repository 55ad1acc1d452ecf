"""The built-in descriptor: histograms of brightness and of colour in a box's stripes, less its background."""

from typing import Any

import numpy as np

from vmtune.arrays import Floats, Pixels, Vectors
from vmtune.footage.decoding import Picture
from vmtune.kernels.jit import kernel

ACROSS, DOWN, MARGIN = 12, 36, 4
"""Pixels sampled in a box, and columns of them on each side of it."""
STRIPES, LEVELS, HUES = 6, 16, 7
BINS = LEVELS + HUES * HUES
LEVEL_WEIGHT = 2.0
POWER = 2 / 3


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
STRIPE_OF = _places((ROWS * STRIPES - 0.5) / (STRIPES - 1), STRIPES)


class ColourEmbedder:
    def __init__(self) -> None:
        self._counts = [np.zeros((0, 2, STRIPES, BINS), np.float32)]

    def see(self, picture: Picture, boxes: Floats) -> None:
        if len(boxes):
            self._counts.append(np.zeros((len(boxes), 2, STRIPES, BINS), np.float32))
            luma, blue, red = picture.planes
            count_colours(luma, blue, red, np.ascontiguousarray(boxes), self._counts[-1])

    def collect(self) -> Vectors:
        """A row for each box seen since the last call: zeros where none of it is in the image."""
        counts, self._counts = np.concatenate(self._counts), self._counts[:1]
        counts[..., :LEVELS] *= LEVEL_WEIGHT
        shares = counts / (counts.sum(axis=-1, keepdims=True) + 1e-6)
        own = (counts[:, 0] * shares[:, 0] / (shares.sum(axis=1) + 1e-6)) ** POWER
        return (own - own.mean(axis=-1, keepdims=True)).reshape(-1, STRIPES * BINS)


@kernel
def count_colours(luma: Pixels, blue: Pixels, red: Pixels, boxes: Floats, counts: Any) -> None:
    """`counts[box, 0]` is of the box, and `counts[box, 1]` of the margins beside it."""
    for box in range(len(boxes)):
        for row in range(DOWN):
            down = boxes[box, 1] + boxes[box, 3] * ROWS[row]
            for column in range(len(COLUMNS)):
                across = boxes[box, 0] + boxes[box, 2] * COLUMNS[column]
                if not (0 <= across < luma.shape[1] and 0 <= down < luma.shape[0]):
                    continue
                x, y, beside = int(across), int(down), int(abs(COLUMNS[column] - 0.5) > 0.5)
                level, u, v = LEVEL_OF[luma[y, x]], HUE_OF[blue[y // 2, x // 2]], HUE_OF[red[y // 2, x // 2]]
                for stripe in range(int(STRIPE_OF[row]), int(STRIPE_OF[row]) + 2):
                    weight = COLUMN_WEIGHTS[column] * (1 - abs(STRIPE_OF[row] - stripe))
                    for step in range(2):
                        i, j = int(level) + step, int(u) + step
                        counts[box, beside, stripe, i] += weight * (1 - abs(level - i))
                        part, first = weight * (1 - abs(u - j)), LEVELS + HUES * j + int(v)
                        counts[box, beside, stripe, first] += part * (1 - (v - int(v)))
                        counts[box, beside, stripe, first + 1] += part * (v - int(v))
