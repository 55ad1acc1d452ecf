"""What a scene's detections say about its footage: for telling videos apart, stratifying and drift."""

from itertools import pairwise
from statistics import median

import numpy as np

from vmtune.arrays import Floats
from vmtune.scene import Detections, Scene
from vmtune.scene.boxes import centres

PERIODS = 5
MOTION_SAMPLES, MOTION_BOXES = 40, 32
"""The frames of a period, and the boxes of each. All of a crowd's boxes would cost its square."""
SIGNATURE_BINS = (16, 12)

Traits = dict[str, list[float]]
"""Each trait, for each period of the scene that has boxes."""


def traits_of(scene: Scene) -> Traits:
    traits: Traits = {}
    edges = np.linspace(0, scene.length, PERIODS + 1).astype(int)
    for first, stop in pairwise(edges):
        period = scene.detections.clip(first, stop)
        if len(period):
            across, down = np.median(centres(period.boxes), axis=0)
            values = {
                "boxes a frame": len(period) / period.length,
                "box height": np.median(period.boxes[:, 3]),
                "score": period.scores.mean(),
                "position across": across,
                "position down": down,
                "camera motion": _common_motion(period, scene.fps),
            }
            for name, value in values.items():
                traits.setdefault(name, []).append(float(f"{value:.5g}"))
    return traits


def signature_of(scene: Scene) -> Floats:
    """Where the surer boxes are at each time, less where they usually are.

    Two detectors on one video agree on this. One camera on two days does not.
    """
    boxes = scene.detections
    if not len(boxes):
        return np.zeros(np.prod(SIGNATURE_BINS))
    across = centres(boxes.boxes)[:, 0]
    extent = (0, scene.length), (0, scene.size[0] if scene.size else max(across.max(), 1))
    sure = boxes.scores >= np.quantile(boxes.scores, 0.3)
    grid = np.histogram2d(
        boxes.frames[sure], across[sure], SIGNATURE_BINS, extent, weights=boxes.boxes[sure, 3]
    )[0]
    grid = np.sqrt(grid.clip(0))
    change = (grid - grid.mean(axis=0)).ravel()
    return change / (np.linalg.norm(change) or 1)


def _common_motion(detections: Detections, fps: float) -> float:
    """How fast the boxes of a frame move as one, in box heights a second."""
    lag, speeds = max(1, round(fps / 10)), []
    last = detections.length - lag
    for frame in range(0, last, max(1, last // MOTION_SAMPLES)):
        before, after = (detections.boxes[detections.rows_of(at)] for at in (frame, frame + lag))
        if len(before) and len(after):
            before = before[:: len(before) // MOTION_BOXES + 1]
            steps = centres(after)[None] - centres(before)[:, None]
            nearest = steps[np.arange(len(before)), np.abs(steps).sum(axis=2).argmin(axis=1)]
            across, down, height = map(median, [*nearest.T.tolist(), before[:, 3].tolist()])
            speeds.append(np.hypot(across, down) / max(height, 1))
    return float(np.median(speeds)) * fps / lag if speeds else 0.0
