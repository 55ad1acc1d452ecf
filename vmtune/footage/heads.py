"""Models whose output is more than a table of boxes and scores: DETR's queries, masks, keypoints and angles."""

from typing import Any, NamedTuple

import numpy as np

from vmtune.errors import InputError
from vmtune.footage.models import Network

QUERY_OUTPUTS = (("pred_boxes", "logits"), ("pred_boxes", "pred_logits"), ("dets", "labels"))
"""The names of the boxes and of the logits, in Hugging Face's exports, DETR's own and RF-DETR's."""
MODEL_TYPES = {
    "detr": "detr",
    "yolos": "detr",
    "conditional_detr": "deformable-detr",
    "deformable_detr": "deformable-detr",
    "rf_detr": "rf-detr",
    "lw_detr": "rf-detr",
    "rt_detr": "hf-rtdetr",
    "rt_detr_v2": "hf-rtdetr",
    "d_fine": "hf-rtdetr",
}
"""The layout for each `model_type` in Hugging Face's config.json."""
COCO_IDS = 91
"""COCO's classes by their ids, with gaps. Models that count them so normalise their input, and RT-DETR does not."""
MASK_COEFFICIENTS = 32


class Queries(NamedTuple):
    """A DETR's output for one image: a row for each query."""

    boxes: Any
    """Centres and sizes, in shares of the input."""
    logits: Any

    @staticmethod
    def among(network: Network, outputs: list[Any]) -> Queries | None:
        named = dict(zip(network.output_names, outputs))
        for boxes, logits in ((named.get(first), named.get(second)) for first, second in QUERY_OUTPUTS):
            if boxes is None or logits is None or logits.ndim != 3 or not logits.size:
                continue
            if boxes.shape == (*logits.shape[:2], 4):
                return Queries(boxes[0], logits[0])
        return None

    def layout(self, network: Network, model_type: object) -> str:
        """Tell the layout from the model's stated type, or else from these queries for a blank image."""
        if stated := MODEL_TYPES.get(str(model_type)):
            return stated
        if "dets" in network.output_names:
            return "rf-detr"
        # On a blank image, a softmax's last class, "no object", wins outright. A sigmoid's logits are all low.
        last, classes = np.median(self.logits[:, -1]), self.logits.shape[1]
        if classes > 1 and np.median(_softmax(self.logits)[:, -1]) > 0.5 and (last > -1 or classes >= 10):
            return "detr"
        return "rf-detr" if classes == COCO_IDS else "hf-rtdetr"

    def table(self, activation: str) -> Any:
        """Return each query's box, and then its score for each class."""
        scores = (
            _softmax(self.logits)[:, :-1] if activation == "softmax" else (1 + np.tanh(self.logits / 2)) / 2
        )
        return np.hstack([self.boxes, scores])


def _softmax(logits: Any) -> Any:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def extra_columns(network: Network, outputs: list[Any]) -> int:
    """Count the mask coefficients, the keypoints' values or the angle in which a YOLO model's rows end."""
    prototypes = [output.shape[1] for output in outputs[1:] if output.ndim == 4]
    match network.metadata.get("task"), network.stated("kpt_shape"):
        case None, _:  # YOLOv5 states no task
            return MASK_COEFFICIENTS if prototypes == [MASK_COEFFICIENTS] else 0
        case "detect", _:
            return 0
        case "segment", _:
            return next(iter(prototypes), MASK_COEFFICIENTS)
        case "obb", _:
            return 1
        case "pose", [int(points), int(values)] if points > 0 and values > 0:
            return points * values
        case "pose", _:
            raise InputError(f"{network.name}: a pose model must state its kpt_shape; export it again")
    raise InputError(f"{network.name}: it is a {network.metadata['task']} model, which gives no boxes")
