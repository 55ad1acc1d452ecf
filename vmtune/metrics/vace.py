"""SFDA and ATA: Manohar et al., "Performance Evaluation of Object Detection and Tracking in Video", 2006."""

from dataclasses import dataclass

import numpy as np

from vmtune.arrays import Floats
from vmtune.kernels.assignment import COLUMN, EDGE, choose_best, set_edge
from vmtune.kernels.jit import kernel
from vmtune.metrics.comparison import Comparison
from vmtune.metrics.counts import Counts, ratio
from vmtune.metrics.identity import pair_identities
from vmtune.metrics.overlaps import Overlaps


@dataclass(frozen=True)
class VaceCounts(Counts):
    stda: float = 0.0
    identities: int = 0
    """This counts labels and tracks together."""
    fda: float = 0.0
    frames: int = 0
    """This counts the frames that have a label or a track."""

    @staticmethod
    def of(both: Comparison) -> VaceCounts:
        overlaps = both.overlaps
        labels, tracks, links = overlaps.labels, overlaps.tracks, overlaps.links
        shared = both.per_link(overlaps.pairs[overlaps.pairs["iou"] >= 0.5])
        either = labels.size[links["label"]] + tracks.size[links["track"]] - both.together
        frames = np.concatenate([both.labels.frames[both.label_rows], both.tracks.frames[both.track_rows]])
        boxes = np.bincount(frames, minlength=both.labels.length)
        stda, overlap = _best_sums(overlaps, shared / either)
        return VaceCounts(
            stda=stda,
            identities=int(np.count_nonzero(labels.size) + np.count_nonzero(tracks.size)),
            fda=float((2 * overlap / np.maximum(boxes, 1)).sum()),
            frames=int(np.count_nonzero(boxes)),
        )

    def figures(self) -> dict[str, float]:
        return {
            "SFDA": 100 * ratio(self.fda, self.frames),
            "ATA": 100 * ratio(2 * self.stda, self.identities),
            "STDA": self.stda,
        }


@kernel
def _best_sums(overlaps: Overlaps, agreement: Floats) -> tuple[float, Floats]:
    """The greatest one-to-one sum of the links' agreement, and that of each frame's IoUs."""
    stda, overlap = 0.0, np.zeros(len(overlaps.start) - 1)
    for edge in pair_identities(overlaps, agreement):
        stda += edge.gain * edge.chosen
    edges, columns = np.empty(overlaps.widest**2, EDGE), np.empty(overlaps.widest, COLUMN)
    for frame in range(len(overlap)):
        pairs = overlaps.pairs[overlaps.start[frame] : overlaps.start[frame + 1]]
        for e, pair in enumerate(pairs):
            set_edge(edges[e], pair.track, pair.label - overlaps.labels.start[frame], pair.iou)
        choose_best(edges[: len(pairs)], columns)
        for edge in edges[: len(pairs)]:
            overlap[frame] += edge.gain * edge.chosen
    return stda, overlap
