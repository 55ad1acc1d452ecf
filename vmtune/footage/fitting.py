"""Fitting a frame into a detector's input, and taking its boxes back to the frame."""

from dataclasses import dataclass

import numpy as np

from vmtune.arrays import Floats, Ints, Pixels, Vectors

PADDING = 114


@dataclass(frozen=True)
class Fit:
    """Where the frame lies in the model's input. Each pair is across and down, in the input's pixels."""

    canvas: Ints
    size: Ints
    corner: Ints
    scale: Floats
    """The input's pixels for one of the frame's."""

    @staticmethod
    def centred(frame: Ints, canvas: Ints, stride: int | None = None) -> Fit:
        """A letterbox. With a `stride`, it is padded only up to the next multiple of that."""
        ratio = (canvas / frame).min()
        size = np.rint(ratio * frame).astype(int).clip(1)
        canvas = size + (canvas - size) % stride if stride else canvas
        return Fit(canvas, size, (canvas - size) // 2, size / frame)

    @staticmethod
    def top_left(frame: Ints, canvas: Ints) -> Fit:
        ratio = (canvas / frame).min()
        return Fit(canvas, (ratio * frame).astype(int).clip(1), np.zeros(2, int), np.full(2, ratio))

    @staticmethod
    def stretched(frame: Ints, canvas: Ints) -> Fit:
        return Fit(canvas, canvas, np.zeros(2, int), canvas / frame)

    @staticmethod
    def scaled(frame: Ints, shorter: int, longer: int) -> Fit:
        """Keep the frame's shape, with no padding and with its sides at most these."""
        ratio = min(shorter / frame.min(), longer / frame.max())
        return Fit.stretched(frame, np.rint(ratio * frame).astype(int).clip(1))

    def place(self, image: Pixels) -> Pixels:
        canvas = np.full((self.canvas[1], self.canvas[0], 3), PADDING, np.uint8)
        (left, top), (width, height) = self.corner, self.size
        canvas[top : top + height, left : left + width] = resize_bilinear(image, width, height)
        return canvas

    def to_frame(self, boxes: Floats) -> Floats:
        return (boxes - [*self.corner, 0, 0]) / np.tile(self.scale, 2)


def resize_bilinear(image: Pixels, width: int, height: int) -> Pixels:
    """Resize as OpenCV's INTER_LINEAR does, on which detectors are trained. Pillow would blur as it shrinks."""
    above, below, down = _neighbours(image.shape[0], height)
    left, right, across = _neighbours(image.shape[1], width)
    # Whole rows of interleaved channels are far quicker for NumPy than an innermost axis of three.
    columns = [(3 * side[:, None] + np.arange(3)).ravel() for side in (left, right)]
    lines = image.reshape(len(image), -1)
    upper, lower = (
        _blend(rows.take(columns[0], axis=1), rows.take(columns[1], axis=1), across.repeat(3))
        for rows in (lines[above], lines[below])
    )
    return (_blend(upper, lower, down[:, None]) + 0.5).astype(np.uint8).reshape(height, width, 3)


def _neighbours(old: int, new: int) -> tuple[Ints, Ints, Vectors]:
    """Return the two old pixels around each new pixel's centre, and the weight of the second."""
    places = ((np.arange(new) + 0.5) * old / new - 0.5).clip(0, old - 1)
    first = places.astype(np.int64)
    return first, np.minimum(first + 1, old - 1), (places - first).astype(np.float32)


def _blend(first: Pixels | Vectors, second: Pixels | Vectors, weight: Vectors) -> Vectors:
    return (first * (1 - weight) + second * weight).astype(np.float32, copy=False)
