"""Detections from an ONNX model in one of the YOLO or DETR export layouts."""

from functools import cached_property
from typing import Any

import numpy as np

from vmtune.arrays import Floats, Ints, Pixels
from vmtune.errors import InputError
from vmtune.footage.decoding import Picture
from vmtune.footage.fitting import PADDING, Fit
from vmtune.footage.heads import Queries, extra_columns
from vmtune.footage.layouts import LAYOUTS, Layout
from vmtune.footage.models import Network, detector_config
from vmtune.footage.options import Detector
from vmtune.formats.bounds import rotated_bounds
from vmtune.scene.overlap import ious

FREE_SIZE = 640, 640
STRIDES = 8, 16, 32
BYTETRACK_SIZES = (1088, 608), (1440, 800), (1600, 896)
MOST_CANDIDATES = 5000
NORMALISED = 2.0
"""Boxes whose numbers all lie below this are in shares of the image, not in pixels."""
COLUMNS = 6
"""Left, top, width, height, score and class. An embedding may follow."""


class OnnxDetector:
    def __init__(self, detector: Detector) -> None:
        self._choice, self.network = detector, Network(detector.model, detector.size or FREE_SIZE)
        self._config, self._is_rotated = detector_config(detector.model), self.network.stated("task") == "obb"
        self._size, self._stride = self._input_size()
        width, height = self._size
        self._cells = np.concatenate([_cells(width, height, stride) for stride in STRIDES])
        blank = np.full((height, width, 3), PADDING, np.uint8)
        outputs = self.network.run(blank[None], 1 / 255, 0)
        self._extra = extra_columns(self.network, outputs)
        self.layout = detector.layout or self._guess(outputs)
        self._recipe = self._preprocessing()
        self.features = self.detect(Picture.of(blank)).shape[1] - COLUMNS

    @cached_property
    def names(self) -> list[str]:
        """The names of the classes, where the model states them as Ultralytics or Hugging Face does."""
        match self.network.stated("names"):
            case list(names):
                return [*map(str, names)]
            case dict(names) if names.keys() == {*range(len(names))}:
                return [str(names[number]) for number in range(len(names))]
        if isinstance(labels := self._config.get("id2label"), dict):
            numbers = [int(key) for key in labels if key.isdecimal() and len(key) < 6]
            return [str(labels.get(str(number), number)) for number in range(max(numbers, default=-1) + 1)]
        return []

    def detect(self, picture: Picture) -> Floats:
        """Return a row of `COLUMNS` for each box, in the frame's pixels."""
        fit = self._fit(np.array(picture.size))
        outputs = self._run(fit.place(picture.rgb))
        try:
            rows = self._candidates(outputs, fit.canvas)
        except (ValueError, IndexError) as error:
            raise error if isinstance(error, InputError) else self._unknown(outputs[0].shape) from None
        if self._recipe.needs_nms:
            rows = rows[_survivors(rows, self._choice.max_iou)]
        rows[:, :4] = fit.to_frame(rows[:, :4])
        if self._recipe.clips:
            low, high = (corner.clip(0, picture.size) for corner in (rows[:, :2], rows[:, :2] + rows[:, 2:4]))
            rows[:, :4] = np.hstack([low, high - low])
        return rows[(rows[:, 2:4] >= 0.01).all(axis=1)]  # a box in the padding is clipped to nothing

    def _input_size(self) -> tuple[tuple[int, int], int | None]:
        """Return the input's size, and the stride to which Ultralytics pads it if the model leaves it free."""
        network, given = self.network, self._choice.size
        if given and given != network.size:
            raise InputError(
                "{}: its input is fixed at {}x{}, so leave out --detector-size".format(
                    network.name, *network.size
                )
            )
        stride = network.stated("stride")
        return network.size, stride if network.is_size_free and isinstance(stride, int) else None

    def _preprocessing(self) -> Layout:
        choice, recipe = self._choice, LAYOUTS[self.layout]
        if choice.mean and choice.std:
            if self.network.type is np.uint8:
                raise InputError(f"{choice.model}: it takes 8-bit pixels, so --detector-mean cannot apply")
            # YOLOX took RGB for as long as it normalised its input.
            order = "rgb" if any(choice.mean) else recipe.order
            recipe = recipe._replace(mean=choice.mean, std=choice.std, order=order)
        return recipe._replace(order=choice.order or recipe.order)

    def _fit(self, frame: Ints) -> Fit:
        canvas = np.array(self._size)
        if self._recipe.free_size and self.network.is_size_free and not self._choice.size:
            return Fit.scaled(frame, *self._recipe.free_size)
        if self._recipe.fit == "centred":
            return Fit.centred(frame, canvas, self._stride)
        return (
            Fit.stretched(frame, canvas) if self._recipe.fit == "stretched" else Fit.top_left(frame, canvas)
        )

    def _run(self, image: Pixels) -> list[Any]:
        mean, std = np.array(self._recipe.mean), np.array(self._recipe.std)
        ordered = image[..., ::-1] if self._recipe.order == "bgr" else image
        return self.network.run(ordered[None], 1 / (255 * std), -mean / std)

    def _guess(self, outputs: list[Any]) -> str:
        """Tell the layout from the model's outputs for a blank image."""
        if queries := Queries.among(self.network, outputs):
            return queries.layout(self.network, self._config.get("model_type"))
        output, cells = outputs[0], len(self._cells)
        shape, features = output.shape, self._choice.features + self._extra
        if len(shape) == 2 and shape[1] == 7 + features:
            return "yolov7-end2end"
        if len(shape) != 3 or min(shape[1:]) < 1:
            raise self._unknown(shape)
        if self.network.metadata.get("head") == "RTDETRDecoder":
            return "rtdetr"
        if shape[1] == cells and shape[2] > 4:
            return self._guess_anchor_free(output[0])
        if max(shape[1:]) >= cells:  # anchors, or more strides than usual, add to the cells
            return "yolov8" if shape[2] >= cells and shape[1] != 3 * cells else "yolov5"
        if shape[2] > 4 and _is_normalised(output[0, :, :4]) and output.min() >= 0:
            return "rtdetr"
        if shape[2] == 6 + features:
            return "end2end"
        raise self._unknown(shape)

    def _guess_anchor_free(self, table: Any) -> str:
        columns = table.shape[1] - self._choice.features - self._extra
        if (table[:, 4] == 1).all():  # YOLOv6 has YOLOX's shape, a constant objectness and YOLOv5's input
            return "yolov5"
        if self.names and columns == 4 + len(self.names):
            return "yolov8"
        if (
            columns == 6
            and self._size in BYTETRACK_SIZES
            and not self._choice.mean
            and self.network.type is not np.uint8
        ):
            raise InputError(
                f"{self._choice.model}: ByteTrack's weights need normalised RGB and YOLOX's own need raw BGR, "
                "and this may be either: give --detector-layout bytetrack or --detector-layout yolox"
            )
        return "yolox"

    def _unknown(self, shape: tuple[int, ...]) -> InputError:
        layout = self._choice.layout or "a known detector layout; see --detector-layout"
        return InputError(f"{self._choice.model}: its output is {list(shape)}, which is not {layout}")

    def _table(self, outputs: list[Any]) -> Any:
        """Return a row for each candidate in the first image."""
        if self._recipe.activation:
            if (queries := Queries.among(self.network, outputs)) is None:
                raise self._unknown(outputs[0].shape)
            return queries.table(self._recipe.activation)
        table = outputs[0][outputs[0][:, 0] == 0] if self.layout == "yolov7-end2end" else outputs[0][0]
        # Some converters turn YOLOv8's table, so that each box is a row.
        is_turned = len(table) != table.shape[1] == 4 + len(self.names) + self._extra + self._choice.features
        return table.T if self.layout == "yolov8" and not is_turned else table

    def _candidates(self, outputs: list[Any], canvas: Ints) -> Floats:
        """Return the boxes that reach the score, strongest first, in the pixels of the model's input."""
        table = self._table(outputs)
        last = table.shape[1] - self._choice.features
        table, extra, features = np.hsplit(table, [max(last - self._extra, 0), last])
        # A DETR's other outputs are hidden states, and a segmenter's or a pose model's are no embeddings either.
        if not (self._choice.features or self._recipe.activation or self._extra):
            features = _embeddings_among(outputs[1:], len(table))
        table = table[:, [1, 2, 3, 4, 6, 5]] if self.layout == "yolov7-end2end" else table
        boxes, (class_scores, classes) = self._boxes(table, canvas), self._class_scores(table)
        boxes = rotated_bounds(boxes, extra[:, 0]) if self._is_rotated else boxes
        if classes is not None and (classes % 1).any():
            raise self._unknown(outputs[0].shape)
        scores = class_scores.max(axis=1)
        if class_scores.min(initial=0) < -1e-3 or scores.max(initial=0) > 1.001:
            raise InputError(
                f"{self._choice.model}: read as {self.layout}, its scores leave 0..1; see --detector-layout, "
                "or --detector-features if each box ends in an embedding"
            )
        kept = np.flatnonzero((scores >= self._choice.min_score) & (boxes[:, 2:] > 0).all(axis=1))
        if len(kept) and np.abs(boxes).max() < NORMALISED:
            raise InputError(
                f"{self._choice.model}: its boxes are in shares of the image, where {self.layout} has pixels; "
                "see --detector-layout"
            )
        kept = kept[np.argsort(-scores[kept], kind="stable")[:MOST_CANDIDATES]]
        kinds = class_scores[kept].argmax(axis=1) if classes is None else classes[kept]
        return np.column_stack([boxes[kept], scores[kept], kinds, features[kept]]).astype(np.float64)

    def _boxes(self, table: Any, canvas: Ints) -> Any:
        first, second = table[:, :2], table[:, 2:4]
        if (
            self.layout.endswith("end2end") and not self._is_rotated
        ):  # a rotated box keeps its centre and size
            return np.hstack([first, second - first])
        if self.layout == "rtdetr" or self._recipe.activation:
            if np.abs(table[:, :4]).max() > NORMALISED:
                raise InputError(f"{self._choice.model}: its boxes are in pixels, so it is not {self.layout}")
            first, second = first * canvas, second * canvas
        elif self.layout in ("yolox", "bytetrack") and first.max() < min(self._size) / 4:
            # Undecoded boxes are relative to their cells, with the logarithms of their sides.
            first = (first + self._cells[:, :2]) * self._cells[:, 2:]
            second = np.exp(second) * self._cells[:, 2:]
        return np.hstack([first - second / 2, second])

    def _class_scores(self, table: Any) -> tuple[Any, Any]:
        """Return a score for each class and None, or else one score and the class that the model chose."""
        if self._recipe.activation:
            return table[:, 4:], None
        # Ultralytics' RT-DETR has ended in a score for each class, and later in one score and a class.
        is_chosen = self.layout == "rtdetr" and table.shape[1] == 6 and not (table[:, 5] % 1).any()
        if is_chosen or self.layout.endswith("end2end"):
            return table[:, 4:5], table[:, 5]
        has_objectness = self.layout not in ("yolov8", "rtdetr") and table.shape[1] > 5
        return table[:, 4:5] * table[:, 5:] if has_objectness else table[:, 4:], None


def _is_normalised(boxes: Any) -> bool:
    """A model with its own NMS gives zeros for a blank image, and those are no sign of it."""
    return bool(0 < boxes.max() < NORMALISED)


def _cells(width: int, height: int, stride: int) -> Ints:
    """Return the column, row and stride of each cell of one output grid."""
    rows, columns = np.indices((-(-height // stride), -(-width // stride))).reshape(2, -1)
    return np.column_stack([columns, rows, np.full(len(rows), stride)])


def _embeddings_among(outputs: list[Any], count: int) -> Any:
    """Find a joint model's further output, which has a vector for each candidate."""
    for output in outputs:
        if output.ndim == 3 and count in output.shape[1:] and min(output.shape[1:]) > 4:
            return output[0] if output.shape[1] == count else output[0].T
    return np.empty((count, 0))


def _survivors(rows: Floats, max_iou: float) -> list[int]:
    """Apply non-maximum suppression in each class."""
    kept, left = [], np.arange(len(rows))
    while len(left):
        best, left = left[0], left[1:]
        kept.append(best)
        left = left[(ious(rows[[best], :4], rows[left, :4])[0] <= max_iou) | (rows[left, 5] != rows[best, 5])]
    return kept
