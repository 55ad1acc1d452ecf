"""What a scene's boxes show of its noise, motion and scores, without a tracker or a label."""

from typing import NamedTuple

import numpy as np

from vmtune.arrays import NONE, Floats, Ints
from vmtune.kernels.neighbours import Contacts
from vmtune.scene.boxes import Detections, centres
from vmtune.scene.scene import Scene

MOST_BOXES = 20_000
MOST_PLACES = 1000
STILL_IOU = 0.7
LONGEST_ABSENCE = 120.0
LEAST_TOP = 0.85
"""Scores in 0..1 that never reach this are stretched until they do."""


class Measurements(NamedTuple):
    """Lengths are in box sizes, and are those of the stronger half of the boxes. NaN is unknown."""

    log_fps: float
    log_speed: float = np.nan
    log_swerve: float = np.nan
    """How much the step changes from one frame to the next."""
    log_jitter: float = np.nan
    """The same for the size, which the detector's noise changes most."""
    log_breaks: float = np.nan
    """The share of boxes that lack a partner in the frame before or after."""
    clutter: float = np.nan
    """How much greater that share is among all the boxes."""
    crowding: float = np.nan
    doubles: float = np.nan
    """The shares of strong boxes that touch a stronger one, and of all boxes that lie on one."""
    weak: float = np.nan
    faint: float = np.nan
    """The shares of scores in the lower half of their scale, and at its foot."""
    log_aspect: float = np.nan


def measure(scene: Scene, score_scale: tuple[float, float]) -> Measurements:
    found = scene.opening(MOST_BOXES).detections
    ranks = np.argsort(np.argsort(found.scores, kind="stable")) / max(len(found), 1)
    before, after = _partners(found, ranks)
    is_linked, is_strong = (before != NONE) & (after != NONE), ranks > 0.5
    rows = np.flatnonzero(is_linked & is_strong)
    if not len(rows):
        return Measurements(np.log(scene.fps))
    shapes, sizes = np.hstack([centres(found.boxes), found.boxes[:, 2:]]), np.tile(found.boxes[rows, 2:], 2)
    steps = np.abs(shapes[after[rows]] - shapes[before[rows]]) / sizes / 2
    changes = np.abs(shapes[after[rows]] + shapes[before[rows]] - 2 * shapes[rows]) / sizes
    overlaps, strengths = _overlap_with_stronger(found), np.interp(found.scores, score_scale, (0, 1))
    return Measurements(
        log_fps=np.log(scene.fps),
        log_speed=np.log(0.005 + steps[:, :2].mean()),
        log_swerve=np.log(0.005 + changes[:, :2].mean()),
        log_jitter=np.log(0.005 + np.median(changes[:, 2:].mean(axis=1))),
        log_breaks=np.log(1.01 - is_linked[is_strong].mean()),
        clutter=is_linked[is_strong].mean() - is_linked.mean(),
        crowding=(overlaps[is_strong] > 0.15).mean(),
        doubles=(overlaps > 0.4).mean(),
        weak=(strengths < 0.5).mean(),
        faint=(strengths < 0.15).mean(),
        log_aspect=np.median(np.log(found.boxes[:, 2] / found.boxes[:, 3])),
    )


def longest_absence(scene: Scene) -> float:
    """The most seconds after which a box that stood still and vanished is followed by one that stands there."""
    stride = max(1, round(scene.fps))
    rows = np.flatnonzero(scene.detections.frames % stride == 0)
    frames, boxes = scene.detections.frames[rows], scene.detections.boxes[rows]
    steps = _with_next_frame(np.searchsorted(frames, np.arange(0, scene.length + stride, stride)), boxes)
    stay, stayed = steps.a[steps.iou > STILL_IOU], steps.b[steps.iou > STILL_IOU]
    gone, back = np.setdiff1d(stayed, stay)[:MOST_PLACES], np.setdiff1d(stay, stayed)[:MOST_PLACES]
    pairs = Contacts.between(np.array([0, len(gone)]), boxes[gone], np.array([0, len(back)]), boxes[back])
    seconds = (frames[back[pairs.b]] - frames[gone[pairs.a]]) / scene.fps
    is_return, absences = (pairs.iou > STILL_IOU) & (seconds > 0), np.full(len(gone), np.inf)
    np.minimum.at(absences, pairs.a[is_return], seconds[is_return])
    return float(absences.max(initial=0, where=absences <= LONGEST_ABSENCE))


def _with_next_frame(start: Ints, boxes: Floats) -> Contacts:
    return Contacts.between(start[:-1], boxes, start[1:], boxes)


def _partners(found: Detections, ranks: Floats) -> tuple[Ints, Ints]:
    """Each box's row in the frame before and in the frame after, where the two prefer each other."""
    pairs = _with_next_frame(found.start, found.boxes)
    before, after = np.full((2, len(found) + 1), NONE)
    for chosen, own, other in ((before, pairs.b, pairs.a), (after, pairs.a, pairs.b)):
        order = np.argsort(pairs.iou * (1 + 0.2 * ranks[other]), kind="stable")
        chosen[own[order]] = other[order]
    rows = np.arange(len(found))
    return np.where(after[before[rows]] == rows, before[rows], NONE), np.where(
        before[after[rows]] == rows, after[rows], NONE
    )


def _overlap_with_stronger(found: Detections) -> Floats:
    pairs, overlaps = (
        Contacts.between(found.start, found.boxes, found.start, found.boxes),
        np.zeros(len(found)),
    )
    np.maximum.at(overlaps, pairs.a, pairs.iou * (found.scores[pairs.b] > found.scores[pairs.a]))
    return overlaps
