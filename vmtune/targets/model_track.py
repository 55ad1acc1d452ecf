"""Feeding a scene's detections through Ultralytics' real `model.track`, in place of a network's output."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from vmtune.arrays import Floats, Pixels
from vmtune.scene import Scene
from vmtune.scene.boxes import centres
from vmtune.targets.libraries.ultralytics import import_offline
from vmtune.targets.running import boxes_by_id


def model_track(
    scene: Scene, images: Iterable[Pixels], tracker: str | Path, conf: float
) -> Iterator[dict[int, Floats]]:
    """Its own cut, clipping and camera compensation all run. Its NMS is set to keep every box."""
    import_offline()
    import torch
    from ultralytics import YOLO
    from ultralytics.models.yolo.detect import DetectionPredictor

    found = scene.detections
    predictions = torch.tensor(
        np.column_stack([centres(found.boxes), found.boxes[:, 2:], found.scores])
    ).float()
    frames = map(found.rows_of, range(scene.length))

    class Fed(DetectionPredictor):
        def preprocess(self, images: list[Pixels]) -> Any:
            return torch.zeros(()).expand(
                1, 3, *images[0].shape[:2]
            )  # at the image's own size, no box is scaled

        def inference(self, *arguments: Any, **options: Any) -> Any:
            # With exactly six boxes, the output would pass for that of a network without NMS.
            return torch.cat([predictions[next(frames)], torch.zeros(7, 5)]).T[None]

    model = YOLO("yolo11n.yaml")  # an untrained one, which is never run
    options = {
        "conf": conf,
        "iou": 1.0,
        "max_det": max(found.most_in_a_frame, 1),
        "device": "cpu",
        "verbose": False,
    }
    for image in images:
        boxes = model.track(image, persist=True, tracker=str(tracker), predictor=Fed, **options)[0].boxes
        yield boxes_by_id(boxes.id, boxes.xyxy.numpy()) if boxes.is_track else {}
