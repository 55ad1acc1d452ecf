"""Single-object measures: Wu et al., "Online Object Tracking: A Benchmark", 2013.

Where there are several labels, each is held against the one track that overlaps it most.
"""

from dataclasses import dataclass, field

import numpy as np

from vmtune.arrays import NONE, Floats
from vmtune.metrics.boxes import distances, ious
from vmtune.metrics.comparison import Comparison
from vmtune.metrics.counts import Counts, mean, ratio
from vmtune.metrics.curves import Curve

PIXELS, OVERLAPS = np.arange(51.0), np.arange(21) / 20


@dataclass(frozen=True, eq=False)
class SingleCounts(Counts):
    frames: int = 0
    near: Floats = field(default_factory=lambda: np.zeros(len(PIXELS)))
    """This counts the frames within each distance."""
    overlapping: Floats = field(default_factory=lambda: np.zeros(len(OVERLAPS)))
    """This counts the frames above each IoU."""
    giou: float = 0.0

    @staticmethod
    def of(both: Comparison) -> SingleCounts:
        label, track = _boxes_side_by_side(both)
        iou, giou = ious(label, track)
        return SingleCounts(
            frames=len(both.label_rows),
            near=np.searchsorted(np.sort(distances(label, track)), PIXELS, "right").astype(float),
            overlapping=len(iou) - np.searchsorted(np.sort(iou), OVERLAPS, "right").astype(float),
            giou=float(giou.sum()) - (len(both.label_rows) - len(giou)),  # -1 for a frame with no box
        )

    def figures(self) -> dict[str, float]:
        return {
            "precision_20px": 100 * ratio(float(self.near[20]), self.frames),
            "success_auc": 100 * ratio(float(self.overlapping.mean()), self.frames),
            "GIoU": 100 * mean(self.giou, self.frames),
        }

    def curves(self) -> dict[str, Curve]:
        near, overlapping = (
            (100 * own / max(1, self.frames)).tolist() for own in (self.near, self.overlapping)
        )
        return {
            "precision": Curve("Centre error, pixels", "Frames within it, %", PIXELS.tolist(), near),
            "success": Curve("IoU", "Frames above it, %", OVERLAPS.tolist(), overlapping),
        }


def _boxes_side_by_side(both: Comparison) -> tuple[Floats, Floats]:
    """Each label's box and its track's, in the frames that have both."""
    labels, tracks, pairs = both.labels, both.tracks, both.overlaps.pairs
    best = both.overlaps.links[both.best_links(both.per_link(pairs, pairs["iou"]))]
    # One object's one track is its own, even if the two never touch.
    chosen = np.full(len(labels.ids), 0 if len(labels.ids) == len(tracks.ids) == 1 else NONE)
    chosen[best["label"]] = best["track"]
    wanted = (chosen[labels.identity] * labels.length + labels.frames)[both.label_rows]
    offered = (tracks.identity * tracks.length + tracks.frames)[both.track_rows]
    present = np.isin(wanted, offered)
    rows = both.track_rows[np.searchsorted(offered, wanted[present])]
    return labels.boxes[both.label_rows[present]], tracks.boxes[rows]
