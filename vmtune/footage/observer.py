"""What the pass over a video computes, for the frames of a live loop, which come one at a time."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from vmtune.arrays import Floats, Pixels, Vectors
from vmtune.errors import InputError
from vmtune.footage.analysis import Embedder
from vmtune.footage.camera import CameraEstimator, View, in_box_pixels
from vmtune.footage.decoding import Picture
from vmtune.formats.embeddings import unit_vectors


class Observer:
    """One BGR frame with its boxes, which are in the pixels of an image of `box_size`, or else of the frame."""

    def __init__(self, frame: ArrayLike, box_size: tuple[int, int] | None) -> None:
        self.image = checked_image(frame)
        self.size = self.image.shape[1], self.image.shape[0]
        self._box_size = box_size
        self._scale = np.divide(self.size, box_size or self.size)

    def at_box_size(self) -> Pixels:
        """Resizing keeps the order of the channels."""
        is_same = self._box_size in (None, self.size)
        return self.image if is_same else Picture.of(self.image).resized(self._box_size).rgb

    def embeddings(self, embedder: Embedder, boxes: Floats) -> Vectors:
        embedder.see(self.image, self._in_image(boxes))
        return unit_vectors(embedder.collect(), len(boxes), "the embedder")

    def camera_motion(self, last: View | None, boxes: Floats) -> tuple[Floats, View | None]:
        """Return the motion since the `last` view, which is of a frame of this size, and this frame's view."""
        camera = _camera_for(self.size)
        view = camera.view(self.image)
        return in_box_pixels(camera.between(last, view, self._in_image(boxes)), self.size, self._scale), view

    def _in_image(self, boxes: Floats) -> Floats:
        return boxes * np.tile(self._scale, 2)


_camera_for = lru_cache(maxsize=16)(CameraEstimator)


def checked_image(frame: ArrayLike) -> Pixels:
    """A grey image is repeated in each channel, and a fourth channel is left out."""
    image = np.asarray(frame)
    is_image = image.ndim == 2 or (image.ndim == 3 and image.shape[2] in (1, 3, 4))
    if not is_image or image.dtype != np.uint8 or not image.size:
        raise InputError(
            f"frame= is {image.dtype} of shape {image.shape}, but must be a BGR image as OpenCV gives it: "
            "uint8 of shape (height, width, 3)"
        )
    colours = np.atleast_3d(image)[..., :3]
    return np.ascontiguousarray(colours if colours.shape[2] == 3 else colours.repeat(3, axis=2))
