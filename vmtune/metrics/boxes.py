"""Geometry of boxes, row by row."""

import numpy as np

from vmtune.arrays import Floats
from vmtune.scene.boxes import centres


def areas(boxes: Floats) -> Floats:
    return boxes[:, 2:].clip(0).prod(axis=1)


def distances(a: Floats, b: Floats) -> Floats:
    """Measure how far apart the boxes' centres are."""
    return np.hypot(*(centres(a) - centres(b)).T)


def shared_areas(a: Floats, b: Floats) -> Floats:
    low, high = np.maximum(a[:, :2], b[:, :2]), np.minimum(a[:, :2] + a[:, 2:], b[:, :2] + b[:, 2:])
    return (high - low).clip(0).prod(axis=1)


def ious(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """IoU, and generalised IoU (Rezatofighi et al., 2019)."""
    shared = shared_areas(a, b)
    union = areas(a) + areas(b) - shared
    low, high = np.minimum(a[:, :2], b[:, :2]), np.maximum(a[:, :2] + a[:, 2:], b[:, :2] + b[:, 2:])
    iou = (shared / union).clip(0, 1)
    return iou, iou - 1 + union / (high - low).prod(axis=1)
