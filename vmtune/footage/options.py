"""What the user chooses: the embedder and the detector."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from vmtune.errors import InputError, unknown
from vmtune.footage.models import model_digest

COLOUR = "colour"
NO_REID = "none"
GIVEN = "given"
"""Embeddings that come with the detections."""
JOINT = "detector"
BUILT_IN = (COLOUR, NO_REID, GIVEN, JOINT)
COLOUR_VERSION = "2"
LAYOUTS = ("yolov8", "yolov5", "yolox", "end2end", "yolov7-end2end")


@dataclass(frozen=True)
class Reid:
    """The source of embeddings. Thresholds on cosine distance belong to one of these."""

    model: str = COLOUR
    """colour, none, given, detector, an ONNX file or a Hugging Face id."""
    mean: tuple[float, ...] = (0.485, 0.456, 0.406)
    """Taken from each channel, in the model's order, once it is scaled to 0..1."""
    std: tuple[float, ...] = (0.229, 0.224, 0.225)
    order: str = "rgb"
    size: tuple[int, int] = (128, 256)
    """Width and height, for a model that does not fix them."""

    def __post_init__(self) -> None:
        model = COLOUR if self.model == "color" else str(self.model)
        object.__setattr__(self, "model", model if model in BUILT_IN else _anchored(model))
        for name, kind in (("mean", float), ("std", float), ("size", int)):
            object.__setattr__(self, name, tuple(map(kind, getattr(self, name))))
        if (
            {len(self.mean), len(self.std)} != {3}
            or not math.isfinite(sum(self.mean + self.std))
            or min(self.std) <= 0
        ):
            raise InputError("--reid-mean and --reid-std need three finite numbers each, the latter above 0")
        if len(self.size) != 2 or not all(0 < side <= 4096 for side in self.size):
            raise InputError("--reid-size needs a width and a height from 1 to 4096")
        if self.order not in ("rgb", "bgr"):
            raise unknown("colour order", self.order, ("rgb", "bgr"))

    def record(self) -> dict[str, Any]:
        """All that the embeddings depend on, besides the footage and the boxes."""
        if self.model in BUILT_IN:
            return {"model": self.model} | ({"digest": COLOUR_VERSION} if self.model == COLOUR else {})
        plain = {
            key: list(value) if isinstance(value, tuple) else value for key, value in asdict(self).items()
        }
        return plain | {"digest": model_digest(self.model)}


@dataclass(frozen=True)
class Detector:
    model: str
    """An ONNX file or a Hugging Face id."""
    min_score: float = 0.1
    max_iou: float = 0.7
    """Of two boxes of one class that overlap more, the weaker is dropped."""
    layout: str | None = None
    features: int = 0
    """The last so many values of each box are its embedding."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "model", _anchored(str(self.model)))
        if self.layout not in (None, *LAYOUTS):
            raise unknown("detector layout", self.layout, LAYOUTS)
        if not (0 < self.min_score <= 1 and 0 < self.max_iou <= 1 and self.features >= 0):
            raise InputError(
                "--detector-score and --detector-iou must lie in 0..1, and --detector-features be 0 or more"
            )

    def record(self) -> dict[str, Any]:
        return asdict(self) | {"digest": model_digest(self.model)}


def identity(record: dict[str, Any]) -> dict[str, Any]:
    """A model is known by its content, wherever it lies."""
    return record if record["model"] in BUILT_IN else record | {"model": None}


def _anchored(model: str) -> str:
    return str(Path(model).absolute()) if Path(model).is_file() else model
