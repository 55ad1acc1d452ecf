"""Boxes and labels of one video that do not fit, because they are at another size or frame rate."""

import numpy as np
from numpy.typing import ArrayLike

from vmtune.scene.boxes import Boxes, centres
from vmtune.scene.overlap import ious, stacked, thinned

RATES = (5, 6, 10, 12, 12.5, 15, 20, 24, 25, 30, 50, 60)
SCALES = (1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 2, 2, 3, 4)
LEAST_DRIFTING = 12
"""In fewer frames, some rate fits by chance."""
GOOD_FIT = 0.65
"""A mean overlap that no other size or rate could clearly beat."""


def fit_of(
    seen: Boxes, labels: Boxes, *, pace: float = 1, first: int = 0, scale: ArrayLike = 1, least: int = 3
) -> float:
    """The mean of each label's best overlap, if the boxes' frame n is the labels' frame `first + pace * n`."""
    frames = seen.filled_frames
    at = np.round(first + pace * frames).astype(np.int64)
    frames, at = frames[at < labels.length], at[at < labels.length]
    chosen = thinned(np.flatnonzero(np.diff(labels.start)[at]))
    if len(chosen) < least:
        return np.nan
    (true, counted), (found, _) = stacked(labels, at[chosen]), stacked(seen, frames[chosen])
    return float(ious(true, found / np.resize(scale, 4)).max(axis=2)[counted].mean())


def is_clearly_better(fit: float, other: float) -> bool:
    return fit > 0.4 and not fit < 1.25 * other + 0.1


def misfit(seen: Boxes, labels: Boxes, what: str, fps: float) -> str | None:
    """Name the size or the frame rate at which the boxes would fit the labels far better. `what` they are."""
    if not (own := fit_of(seen, labels)) < GOOD_FIT:
        return None
    extents = np.mean(centres(seen.boxes), axis=0) / np.mean(centres(labels.boxes), axis=0)
    fit, scale = max(((fit_of(seen, labels, scale=own), own) for own in (*SCALES, extents)), key=_first)
    if is_clearly_better(fit, own):
        across, down = np.resize(scale, 2)
        times = (
            f"{across:.2g} times" if abs(across / down - 1) < 0.05 else f"{across:.2g} by {down:.2g} times"
        )
        return (
            f"the {what} are at {'half' if times == '0.5 times' else times} the labels' size, "
            "as if they were found in a resized image: scale them to the labels' pixels"
        )
    paces = {rate / fps for rate in RATES} | {fps / rate for rate in RATES}
    paces = {*paces, (labels.filled_frames[-1] + 1) / (seen.filled_frames[-1] + 1)}
    fit, pace = max(
        ((fit_of(seen, labels, pace=pace, least=LEAST_DRIFTING), pace) for pace in sorted(paces)), key=_first
    )
    if is_clearly_better(fit, own):
        return (
            f"the labels drift away from the {what}, as if they were made at {fps * pace:.3g} fps against "
            f"{fps:.3g}: both must count the frames of one video"
        )
    return None


def _first(pair: tuple[float, ArrayLike]) -> float:
    return float(np.nan_to_num(pair[0]))
