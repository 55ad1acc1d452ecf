"""What the user chooses: the embedder and the detector."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from vmtune.errors import InputError, unknown
from vmtune.footage.layouts import IMAGENET_MEAN, IMAGENET_STD, LAYOUTS
from vmtune.footage.models import model_digest
from vmtune.footage.store import key_of

COLOUR = "colour"
NO_REID = "none"
GIVEN = "given"
"""Embeddings that come with the detections."""
JOINT = "detector"
BUILT_IN = (COLOUR, NO_REID, GIVEN, JOINT)
COLOUR_VERSION = "2"


@dataclass(frozen=True)
class Reid:
    """The source of embeddings. Thresholds on cosine distance belong to one of these.

    Args:
        model: `colour`, `none`, `given`, `detector`, an ONNX file or a Hugging Face id.
        mean: What is subtracted from each channel, in the model's order, once it is scaled to 0..1.
        std: What each channel is then divided by.
        order: The model's channel order, `rgb` or `bgr`.
        size: The crop's width and height, for a model that does not fix them.

    Example:
        >>> vmtune.embed("scenes/gate", vmtune.Reid("osnet.onnx", order="bgr"))
    """

    model: str = COLOUR
    mean: tuple[float, ...] = IMAGENET_MEAN
    std: tuple[float, ...] = IMAGENET_STD
    order: str = "rgb"
    size: tuple[int, int] = (128, 256)

    def __post_init__(self) -> None:
        model = COLOUR if self.model == "color" else str(self.model)
        object.__setattr__(self, "model", model if model in BUILT_IN else _anchored(model))
        _check_preprocessing(self, "--reid")

    def record(self) -> dict[str, Any]:
        """Return all that the embeddings depend on, besides the footage and the boxes."""
        if self.model in BUILT_IN:
            return {"model": self.model} | ({"digest": COLOUR_VERSION} if self.model == COLOUR else {})
        plain = {
            key: list(value) if isinstance(value, tuple) else value for key, value in asdict(self).items()
        }
        return plain | {"digest": model_digest(self.model)}


@dataclass(frozen=True)
class Detector:
    """An ONNX detector, which finds the boxes in the footage.

    Args:
        model: An ONNX file or a Hugging Face id.
        min_score: The least score of a box that is kept.
        max_iou: Of two boxes of one class that overlap more than this, the weaker is dropped.
        layout: Such as `yolov8`, `yolov5`, `yolox`, `bytetrack`, `end2end`, `rtdetr` or `detr`. It sets how
            frames are prepared and how the output is read. Default: told from the model.
        features: How many values at the end of each box are its embedding.
        mean: What is subtracted from each channel once it is scaled to 0..1. Default: the layout's.
        std: What each channel is then divided by. Give it together with `mean`.
        order: The model's channel order, `rgb` or `bgr`. Default: the layout's, or `rgb` with a mean.
        size: The input's width and height, for a model that does not fix them. Default: 640x640.

    Example:
        >>> vmtune.embed("clip.mp4", detector=vmtune.Detector("bytetrack_x.onnx", layout="bytetrack"))
    """

    model: str
    min_score: float = 0.1
    max_iou: float = 0.7
    layout: str | None = None
    features: int = 0
    mean: tuple[float, ...] | None = None
    std: tuple[float, ...] | None = None
    order: str | None = None
    size: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "model", _anchored(str(self.model)))
        if self.layout not in (None, *LAYOUTS):
            raise unknown("detector layout", self.layout, LAYOUTS)
        if not (0 < self.min_score <= 1 and 0 < self.max_iou <= 1 and self.features >= 0):
            raise InputError(
                "--detector-score and --detector-iou must lie in 0..1, and --detector-features be 0 or more"
            )
        if (self.mean is None) != (self.std is None):
            raise InputError("give both --detector-mean and --detector-std, or neither")
        _check_preprocessing(self, "--detector")

    def record(self) -> dict[str, Any]:
        """Return all that the boxes depend on. Configs know a joint model's embeddings by the digest alone."""
        preprocessing = self.mean, self.std, self.order, self.size
        mark = key_of(preprocessing)[:8] if any(preprocessing) else ""
        return asdict(self) | {"digest": model_digest(self.model) + mark}


def _check_preprocessing(choice: Reid | Detector, prefix: str) -> None:
    for name, kind in (("mean", float), ("std", float), ("size", int)):
        if (values := getattr(choice, name)) is not None:
            object.__setattr__(choice, name, tuple(map(kind, values)))
    mean, std, size = choice.mean, choice.std, choice.size
    if (
        mean is not None
        and std is not None
        and ({len(mean), len(std)} != {3} or not math.isfinite(sum(mean + std)) or min(std) <= 0)
    ):
        raise InputError(f"{prefix}-mean and {prefix}-std need three finite numbers each, the latter above 0")
    if size is not None and (len(size) != 2 or not all(0 < side <= 4096 for side in size)):
        raise InputError(f"{prefix}-size needs a width and a height from 1 to 4096")
    if choice.order not in (None, "rgb", "bgr"):
        raise unknown("colour order", choice.order, ("rgb", "bgr"))


def identity(record: dict[str, Any]) -> dict[str, Any]:
    """A model is known by its content, wherever it lies."""
    return record if record["model"] in BUILT_IN else record | {"model": None}


def _anchored(model: str) -> str:
    return str(Path(model).absolute()) if Path(model).is_file() else model
