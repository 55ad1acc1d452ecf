"""Detections from an ONNX model in one of the YOLO export layouts."""

from contextlib import suppress
from typing import Any

import numpy as np
import yaml

from vmtune.arrays import Floats, Ints
from vmtune.errors import InputError
from vmtune.footage.decoding import Picture
from vmtune.footage.models import Network, optional
from vmtune.footage.options import Detector
from vmtune.scene.overlap import ious

FREE_SIZE = 640, 640
PADDING = 114
STRIDES = 8, 16, 32
MOST_CANDIDATES = 5000
COLUMNS = 6
"""Left, top, width, height, score and class. An embedding may follow."""


class OnnxDetector:
    def __init__(self, detector: Detector) -> None:
        self._choice, self._network = detector, Network(detector.model, FREE_SIZE)
        self._image = optional("PIL.Image")
        width, height = self._network.size
        self._cells = np.concatenate([_cells(width, height, stride) for stride in STRIDES])
        blank = np.full((height, width, 3), PADDING, np.uint8)
        if (task := self._network.metadata.get("task", "detect")) != "detect":
            raise InputError(f"{detector.model}: it is a {task} model; export one that only detects")
        self.layout = detector.layout or self._guess(self._network.run(blank[None], 1 / 255, 0)[0].shape)
        self.features = self.detect(Picture.of(blank)).shape[1] - COLUMNS

    @property
    def names(self) -> list[str]:
        """Of the classes, where the model states them as Ultralytics does."""
        with suppress(yaml.YAMLError, LookupError, TypeError):
            names = yaml.safe_load(self._network.metadata["names"])
            return [str(names[number]) for number in range(len(names))]
        return []

    def detect(self, picture: Picture) -> Floats:
        is_yolox, room = self.layout == "yolox", np.array(self._network.size)
        size = np.maximum(np.rint((room / picture.size).min() * np.array(picture.size)), 1).astype(int)
        left, top = (0, 0) if is_yolox else (room - size) // 2
        canvas = np.full((1, room[1], room[0], 3), PADDING, np.uint8)
        shrunk = self._image.fromarray(picture.rgb).resize(size.tolist(), self._image.BILINEAR)
        canvas[0, top : top + size[1], left : left + size[0]] = shrunk
        outputs = self._network.run(canvas[..., ::-1] if is_yolox else canvas, 1 if is_yolox else 1 / 255, 0)
        try:
            rows = self._candidates(outputs)
        except (ValueError, IndexError) as error:
            raise error if isinstance(error, InputError) else self._unknown(outputs[0].shape) from None
        if not self.layout.endswith("end2end"):
            rows = rows[_survivors(rows, self._choice.max_iou)]
        rows[:, :4] = (rows[:, :4] - [left, top, 0, 0]) * np.tile(picture.size / size, 2)
        return rows

    def _guess(self, shape: tuple[int, ...]) -> str:
        if len(shape) == 2 and shape[1] == 7 + self._choice.features:
            return "yolov7-end2end"
        if len(shape) != 3:
            raise self._unknown(shape)
        cells = len(self._cells)
        if shape[1] in (cells, 3 * cells):
            return "yolox" if shape[1] == cells else "yolov5"
        if shape[2] == 6 + self._choice.features and shape[1] < cells:
            return "end2end"
        if max(shape[1:]) >= cells:  # with more strides or anchors than usual
            return "yolov8" if shape[2] >= cells else "yolov5"
        raise self._unknown(shape)

    def _unknown(self, shape: tuple[int, ...]) -> InputError:
        layout = self._choice.layout or "a known detector layout; see --detector-layout"
        return InputError(f"{self._choice.model}: its output is {list(shape)}, which is not {layout}")

    def _candidates(self, outputs: list[Any]) -> Floats:
        """Those that reach the score, strongest first, in the pixels of the model's input."""
        table = outputs[0][outputs[0][:, 0] == 0] if self.layout == "yolov7-end2end" else outputs[0][0]
        table = table.T if self.layout == "yolov8" else table
        table, looks = np.hsplit(table, [table.shape[1] - self._choice.features])
        looks = looks if self._choice.features else _embeddings_among(outputs[1:], len(table))
        if self.layout.endswith("end2end"):
            table = table[:, [1, 2, 3, 4, 6, 5]] if self.layout == "yolov7-end2end" else table
            chances, classes = table[:, 4:5], table[:, 5]
            if (classes % 1).any():
                raise self._unknown(outputs[0].shape)
            boxes = np.hstack([table[:, :2], table[:, 2:4] - table[:, :2]])
        else:
            has_objectness = self.layout != "yolov8" and table.shape[1] > 5
            chances = table[:, 4:5] * table[:, 5:] if has_objectness else table[:, 4:]
            centres, sides, classes = table[:, :2], table[:, 2:4], None
            if (
                self.layout == "yolox" and centres.max() < min(self._network.size) / 4
            ):  # relative to its cells
                centres = (centres + self._cells[:, :2]) * self._cells[:, 2:]
                sides = np.exp(sides) * self._cells[:, 2:]
            boxes = np.hstack([centres - sides / 2, sides])
        scores = chances.max(axis=1)
        if chances.min(initial=0) < -1e-3 or scores.max(initial=0) > 1.001:
            raise InputError(
                f"{self._choice.model}: read as {self.layout}, its scores leave 0..1; see --detector-layout, "
                "or --detector-features if each box ends in an embedding"
            )
        kept = np.flatnonzero((scores >= self._choice.min_score) & (boxes[:, 2:] > 0).all(axis=1))
        kept = kept[np.argsort(-scores[kept], kind="stable")[:MOST_CANDIDATES]]
        kinds = chances[kept].argmax(axis=1) if classes is None else classes[kept]
        return np.column_stack([boxes[kept], scores[kept], kinds, looks[kept]]).astype(np.float64)


def _cells(width: int, height: int, stride: int) -> Ints:
    """The column, row and stride of each cell of one output grid."""
    rows, columns = np.indices((-(-height // stride), -(-width // stride))).reshape(2, -1)
    return np.column_stack([columns, rows, np.full(len(rows), stride)])


def _embeddings_among(outputs: list[Any], count: int) -> Any:
    """A joint model's further output with a vector for each candidate."""
    for output in outputs:
        if output.ndim == 3 and count in output.shape[1:] and min(output.shape[1:]) > 4:
            return output[0] if output.shape[1] == count else output[0].T
    return np.empty((count, 0))


def _survivors(rows: Floats, max_iou: float) -> list[int]:
    """Non-maximum suppression in each class."""
    kept, left = [], np.arange(len(rows))
    while len(left):
        best, left = left[0], left[1:]
        kept.append(best)
        left = left[(ious(rows[[best], :4], rows[left, :4])[0] <= max_iou) | (rows[left, 5] != rows[best, 5])]
    return kept
