"""The families of detector: how each one's own library prepares a frame, and what its output holds."""

from typing import Literal, NamedTuple

IMAGENET_MEAN = 0.485, 0.456, 0.406
IMAGENET_STD = 0.229, 0.224, 0.225


class Layout(NamedTuple):
    fit: Literal["centred", "top left", "stretched"] = "centred"
    order: str = "rgb"
    mean: tuple[float, ...] = (0, 0, 0)
    std: tuple[float, ...] = (1, 1, 1)
    needs_nms: bool = True
    clips: bool = True
    """Whether boxes are cut at the image's edge."""
    activation: Literal["softmax", "sigmoid"] | None = None
    """What turns logits into scores, in a model that gives its logits and its boxes apart."""
    free_size: tuple[int, int] | None = None
    """Where the model leaves its size free, the most pixels on the frame's shorter side and on its longer."""


_DETR = Layout("stretched", "rgb", IMAGENET_MEAN, IMAGENET_STD, needs_nms=False, clips=False)
LAYOUTS = {
    "yolov8": Layout(),
    "yolov5": Layout(),
    "yolox": Layout("top left", "bgr", std=(1 / 255,) * 3, clips=False),
    "bytetrack": Layout("top left", "rgb", IMAGENET_MEAN, IMAGENET_STD, clips=False),
    "end2end": Layout(needs_nms=False),
    "yolov7-end2end": Layout(needs_nms=False),
    "rtdetr": Layout("stretched", needs_nms=False, clips=False),
    "detr": _DETR._replace(activation="softmax", free_size=(800, 1333)),
    "deformable-detr": _DETR._replace(activation="sigmoid", free_size=(800, 1333)),
    "rf-detr": _DETR._replace(activation="sigmoid"),
    "hf-rtdetr": Layout("stretched", needs_nms=False, clips=False, activation="sigmoid"),
}
