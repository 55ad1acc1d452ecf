"""Many frames that were saved as one, in which each object's boxes lie in a pile."""

import numpy as np

from vmtune.arrays import Floats, Ints
from vmtune.errors import InputError
from vmtune.formats.rows import Rows
from vmtune.scene.overlap import ious

FEW_FRAMES = 64
"""A loop that saves each batch under the same names makes as many files as a batch has frames."""
MOST_BOXES = 1500
PILES = {0.7: 8, 0.5: 40}
"""So many boxes, each with this IoU with another, are no crowd. NMS leaves no IoU above 0.7, and a queue is short."""


def refuse_piled_frames(rows: Rows) -> None:
    """Refuse rows, with boxes as left, top, width and height, whose few frames each hold a stretch of video."""
    if not len(rows) or rows.frames.max() >= rows.frames.min() + FEW_FRAMES:
        return
    frames, counts = np.unique(rows.frames, return_counts=True)
    own = np.flatnonzero(rows.frames == frames[counts.argmax()])[:MOST_BOXES]
    if _is_one_image(rows, own):
        return
    boxes = np.unique(rows.boxes[own], axis=0)
    overlaps = ious(boxes, boxes)
    shares = (_shares_in_piles(overlaps, *pile) for pile in PILES.items())
    # A short clip from a detector without NMS has piles too, but they do not stretch along a path.
    if any(piled > 0.5 and (len(frames) == 1 or moving > 0.25) for piled, moving in shares):
        is_folder = rows.format in ("ultralytics", "deepstream")
        remedy = (
            "save each frame under its own number, as <video>_<n>.txt; Ultralytics does if it is given the "
            "video's path, but appends to image0.txt if it is given frames"
            if is_folder
            else "write each box's own frame number"
        )
        raise InputError(
            f"{rows.place(int(own[0]))}: many frames were saved into one {'file' if is_folder else 'frame'}, "
            f"whose {counts.max():,} boxes lie in piles; {remedy}"
        )


def _is_one_image(rows: Rows, own: Ints) -> bool:
    """One image has each id once, and a detector lists its boxes by score."""
    if rows.ids is not None and len(np.unique(rows.ids[own])) > len(own) / 2:
        return True
    if rows.scores is None:
        return False
    scores = rows.scores[own]
    return bool((scores[1:] < scores[:-1]).any() != (scores[1:] > scores[:-1]).any())


def _shares_in_piles(overlaps: Floats, min_iou: float, least: int) -> tuple[float, float]:
    """Return the share of boxes in a pile, and of those in a pile that also holds a box clear of them."""
    on_top = overlaps > min_iou
    if (on_top.sum(axis=1) > 1).sum() < least:
        return 0, 0
    from scipy.sparse.csgraph import connected_components

    _, piles = connected_components(on_top, directed=False)
    together = piles[:, None] == piles
    is_piled = together.sum(axis=1) >= least
    return is_piled.mean(), (is_piled & (together & (overlaps == 0)).any(axis=1)).mean()
