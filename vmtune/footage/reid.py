"""Embeddings from an ONNX Re-ID model."""

import numpy as np

from vmtune.arrays import Floats, Pixels, Vectors
from vmtune.errors import InputError
from vmtune.footage.models import Network, optional
from vmtune.footage.options import Reid

FREE_BATCH = 16


def pixel_bounds(boxes: Floats, size: tuple[int, int]) -> list[list[int]]:
    """Return the left, top, right and bottom of the part of each box that is in the image."""
    corners = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])
    return np.rint(corners.clip(0, [*size, *size])).astype(int).tolist()


class OnnxEmbedder:
    """Crops wait for a full batch, whichever frames they come from."""

    def __init__(self, reid: Reid) -> None:
        self._network, self._image = Network(reid.model, reid.size), optional("PIL.Image")
        self._batch, self._flip = self._network.batch or FREE_BATCH, reid.order == "rgb"
        self._scale, self._offset = 1 / (255 * np.array(reid.std)), -np.divide(reid.mean, reid.std)
        self._waiting: list[Pixels] = []
        self._has_crop: list[bool] = []
        width, height = self._network.size
        self._done = [self._embed([np.zeros((height, width, 3), np.uint8)])[:0]]
        self._network.announce()

    def see(self, image: Pixels, boxes: Floats) -> None:
        for left, top, right, bottom in pixel_bounds(boxes, (image.shape[1], image.shape[0])):
            self._has_crop.append(right > left and bottom > top)
            if self._has_crop[-1]:
                crop = self._image.fromarray(image[top:bottom, left:right])
                self._waiting.append(np.asarray(crop.resize(self._network.size, self._image.BILINEAR)))
            if len(self._waiting) == self._batch:
                self._flush()

    def collect(self) -> Vectors:
        """Return a row for each box seen since the last call, with zeros if it is wholly off the image."""
        self._flush()
        rows = np.zeros((len(self._has_crop), self._done[0].shape[1]), np.float32)
        rows[np.array(self._has_crop, bool)] = np.concatenate(self._done)
        self._has_crop, self._done = [], self._done[:1]
        return rows

    def _flush(self) -> None:
        if self._waiting:
            self._done.append(self._embed(self._waiting))
            self._waiting = []

    def _embed(self, crops: list[Pixels]) -> Vectors:
        images = np.stack(crops)
        output = self._network.run(images[..., ::-1] if self._flip else images, self._scale, self._offset)[0]
        if (
            output.shape[:1] != (self._network.batch or len(crops),)
            or sum(n > 1 for n in output.shape[1:]) != 1
        ):
            raise InputError(
                f"{self._network.name}: its output is {list(output.shape)}, not one vector for each image, "
                "so it is no Re-ID model"
            )
        return output.reshape(len(output), -1)[: len(crops)]
