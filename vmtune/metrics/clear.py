"""MOTA: Bernardin and Stiefelhagen, "Evaluating Multiple Object Tracking Performance", 2008."""

from dataclasses import dataclass, replace
from math import log10

import numpy as np

from vmtune.arrays import NONE, Ints, Record, Records
from vmtune.kernels.assignment import COLUMN, EDGE, set_edge
from vmtune.kernels.jit import inline, inner, kernel
from vmtune.metrics.counts import Counts, ratio
from vmtune.metrics.matching import MATCH, match_frame
from vmtune.metrics.overlaps import Overlaps

KEEP_BONUS = 1000.0  # a match that continues the last frame's beats any better overlap
HISTORY = np.dtype([("track", "i8"), ("turn", "i8"), ("starts", "i8"), ("matched", "f8")])


@dataclass(frozen=True)
class ClearCounts(Counts):
    matched: float = 0.0
    labels: float = 0.0
    tracks: float = 0.0
    switches: float = 0.0
    overlap: float = 0.0
    fragments: int = 0
    mostly_tracked: int = 0
    partly_tracked: int = 0
    mostly_lost: int = 0
    frames: int = 0

    @staticmethod
    def of(overlaps: Overlaps) -> ClearCounts:
        history, switches, overlap, _ = follow_labels(overlaps)
        sizes = overlaps.labels.size
        labels, tracks = float(sizes.sum()), float(overlaps.tracks.size.sum())
        covered = history["matched"][sizes > 0] / sizes[sizes > 0]
        mostly, lost = int((covered > 0.8).sum()), int((covered < 0.2).sum())
        return ClearCounts(
            matched=float(history["matched"].sum()),
            labels=labels,
            tracks=tracks,
            switches=switches,
            overlap=overlap,
            fragments=int(np.maximum(history["starts"] - 1, 0).sum()),
            mostly_tracked=mostly,
            partly_tracked=len(covered) - mostly - lost,
            mostly_lost=lost,
            frames=len(overlaps.start) - 1 if labels and tracks else 0,
        )

    def with_empty_frames(self, count: int) -> ClearCounts:
        return replace(self, frames=self.frames + count) if count and self.frames else self

    @property
    def false(self) -> float:
        return self.tracks - self.matched

    @property
    def mota(self) -> float:
        return self._accuracy(self.matched - self.switches)

    def _accuracy(self, credit: float) -> float:
        return ratio(credit - self.false, self.labels) if self.labels else 0.0

    def figures(self) -> dict[str, float]:
        objects = self.mostly_tracked + self.partly_tracked + self.mostly_lost
        return {
            "MOTA": 100 * self.mota,
            "MOTP": 100 * ratio(self.overlap, self.matched),
            "MODA": 100 * self._accuracy(self.matched),
            "sMOTA": 100 * self._accuracy(self.overlap - self.switches),
            "MOTAL": 100 * self._accuracy(self.matched - log10(max(1, self.switches))),
            "CLR_Re": 100 * ratio(self.matched, self.labels),
            "CLR_Pr": 100 * ratio(self.matched, self.tracks),
            "CLR_F1": 100 * ratio(self.matched, (self.labels + self.tracks) / 2),
            "MTR": 100 * ratio(self.mostly_tracked, objects),
            "PTR": 100 * ratio(self.partly_tracked, objects),
            "MLR": 100 * ratio(self.mostly_lost, objects) if objects else 100.0,
            "FP_per_frame": ratio(self.false, self.frames) if self.frames else 0.0,
            "CLR_TP": round(self.matched),
            "CLR_FN": round(self.labels - self.matched),
            "CLR_FP": round(self.false),
            "IDSW": round(self.switches),
            "Frag": self.fragments,
            "MT": self.mostly_tracked,
            "PT": self.partly_tracked,
            "ML": self.mostly_lost,
            "CLR_Frames": self.frames,
        }


@kernel
def follow_labels(overlaps: Overlaps) -> tuple[Records, float, float, Ints]:
    """Each label identity's history, the switches, the summed overlap, and the track row of each label row."""
    history = np.empty(len(overlaps.labels.size), HISTORY)
    partner = np.full(len(overlaps.labels.weight), NONE)
    edges, columns = np.empty(overlaps.widest**2, EDGE), np.empty(overlaps.widest, COLUMN)
    switches, overlap = _follow(overlaps, history, partner, edges, columns)
    return history, switches, overlap, partner


@inner
def _follow(
    overlaps: Overlaps, history: Records, partner: Ints, edges: Records, columns: Records
) -> tuple[float, float]:
    labels, tracks = overlaps.labels, overlaps.tracks
    for past in history:
        past.track, past.turn, past.starts, past.matched = NONE, NONE, 0, 0.0
    switches, overlap, turn = 0.0, 0.0, 0
    for frame in range(len(overlaps.start) - 1):
        if not (_has_boxes(labels, frame) and _has_boxes(tracks, frame)):
            continue  # such a frame does not interrupt a match
        turn += 1
        pairs, count = overlaps.pairs[overlaps.start[frame] : overlaps.start[frame + 1]], 0
        for pair in pairs:
            if pair.iou >= MATCH:
                past = history[labels.identity[pair.label]]
                kept = past.turn == turn - 1 and past.track == tracks.identity[pair.track]
                row, column = pair.track - tracks.start[frame], pair.label - labels.start[frame]
                set_edge(edges[count], row, column, KEEP_BONUS * kept + pair.iou)
                count += 1
        match_frame(overlaps, frame, edges[:count], columns)
        count = 0
        for pair in pairs:
            if pair.iou >= MATCH:
                if edges[count].chosen:
                    past, weight = history[labels.identity[pair.label]], labels.weight[pair.label]
                    switches += weight * (past.track != NONE and past.track != tracks.identity[pair.track])
                    overlap += weight * pair.iou
                    past.starts += past.turn != turn - 1
                    past.track, past.turn = tracks.identity[pair.track], turn
                    past.matched += weight
                    partner[pair.label] = pair.track
                count += 1
    return switches, overlap


@inline
def _has_boxes(side: Record, frame: int) -> bool:
    weights = side.weight[side.start[frame] : side.start[frame + 1]]
    row = 0
    while row < len(weights) and weights[row] == 0:
        row += 1
    return row < len(weights)
