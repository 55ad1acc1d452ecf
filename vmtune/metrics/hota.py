"""HOTA: Luiten et al., "HOTA: A Higher Order Metric for Evaluating Multi-Object Tracking", IJCV 2021."""

from dataclasses import dataclass, field

import numpy as np

from vmtune.arrays import Floats, Ints, Records
from vmtune.kernels.assignment import COLUMN, EDGE, set_edge
from vmtune.kernels.geometry import EPS
from vmtune.kernels.jit import inline, inner, kernel
from vmtune.metrics.counts import Counts
from vmtune.metrics.matching import match_frame
from vmtune.metrics.overlaps import Overlaps

LEVELS = 19
ALPHAS = 0.05 + 0.05 * np.arange(LEVELS)


def _per_alpha() -> Floats:
    return np.zeros(LEVELS)


@dataclass(frozen=True)
class HotaCounts(Counts):
    """The arrays are sums over true positives, one for each threshold alpha."""

    labels: float = 0.0
    tracks: float = 0.0
    matched: Floats = field(default_factory=_per_alpha)
    overlap: Floats = field(default_factory=_per_alpha)
    association: Floats = field(default_factory=_per_alpha)
    association_recall: Floats = field(default_factory=_per_alpha)
    association_precision: Floats = field(default_factory=_per_alpha)

    @staticmethod
    def of(overlaps: Overlaps) -> HotaCounts:
        """`overlaps` must hold every pair, however small its IoU."""
        totals = float(overlaps.labels.size.sum()), float(overlaps.tracks.size.sum())
        return HotaCounts(*totals, *_sums(overlaps))

    @property
    def hota(self) -> float:
        return float(np.sqrt(self._detection() * self._mean(self.association)).mean())

    def _detection(self) -> Floats:
        return self.matched / np.maximum(1, self.labels + self.tracks - self.matched)

    def _mean(self, total: Floats) -> Floats:
        return total / np.maximum(1, self.matched)

    def figures(self) -> dict[str, float]:
        association, recall = self._mean(self.association), self.matched / max(1, self.labels)
        hota = np.sqrt(self._detection() * association)
        localisation = np.maximum(1e-10, self.overlap) / np.maximum(1e-10, self.matched)
        curves = {
            "HOTA": hota,
            "DetA": self._detection(),
            "AssA": association,
            "DetRe": recall,
            "DetPr": self.matched / max(1, self.tracks),
            "AssRe": self._mean(self.association_recall),
            "AssPr": self._mean(self.association_precision),
            "LocA": localisation,
            "OWTA": np.sqrt(recall * association),
            "HOTA(0)": hota[0],
            "LocA(0)": localisation[0],
            "HOTALocA(0)": hota[0] * localisation[0],
        }
        return {name: 100 * float(curve.mean()) for name, curve in curves.items()}


@kernel
def _sums(overlaps: Overlaps) -> Floats:
    alignment, sums = np.zeros(len(overlaps.links)), np.zeros((5, LEVELS))
    matches = np.zeros((len(overlaps.links), LEVELS))
    _align(overlaps, alignment, np.empty(overlaps.widest), np.empty(overlaps.widest))
    edges, columns = np.empty(overlaps.widest**2, EDGE), np.empty(overlaps.widest, COLUMN)
    _match(overlaps, alignment, matches, sums[1], edges, columns, np.empty(overlaps.widest + 1, np.int64))
    _associate(overlaps, matches, sums)
    return sums


@inner
def _align(overlaps: Overlaps, alignment: Floats, label_sums: Floats, track_sums: Floats) -> None:
    """How well each link's identities agree over the whole clip, before any matching."""
    labels, tracks = overlaps.labels, overlaps.tracks
    for frame in range(len(overlaps.start) - 1):
        pairs = overlaps.pairs[overlaps.start[frame] : overlaps.start[frame + 1]]
        first_label, first_track = labels.start[frame], tracks.start[frame]
        label_sums[: labels.start[frame + 1] - first_label] = 0.0
        track_sums[: tracks.start[frame + 1] - first_track] = 0.0
        for pair in pairs:
            label_sums[pair.label - first_label] += pair.iou
            track_sums[pair.track - first_track] += pair.iou
        for pair in pairs:
            rivals = track_sums[pair.track - first_track] + label_sums[pair.label - first_label] - pair.iou
            if rivals > EPS:
                alignment[pair.link] += labels.weight[pair.label] * pair.iou / rivals
    for index, link in enumerate(overlaps.links):
        alignment[index] /= labels.size[link.label] + tracks.size[link.track] - alignment[index]


@inner
def _match(
    overlaps: Overlaps,
    alignment: Floats,
    matches: Floats,
    overlap: Floats,
    edges: Records,
    columns: Records,
    chosen: Ints,
) -> None:
    """Match each frame once, and file each match under the highest alpha that it reaches."""
    labels, tracks = overlaps.labels, overlaps.tracks
    for frame in range(len(overlaps.start) - 1):
        pairs = overlaps.pairs[overlaps.start[frame] : overlaps.start[frame + 1]]
        for e, pair in enumerate(pairs):
            row, column = pair.track - tracks.start[frame], pair.label - labels.start[frame]
            set_edge(edges[e], row, column, alignment[pair.link] * pair.iou)
        match_frame(overlaps, frame, edges[: len(pairs)], columns)
        count = 0
        for e in range(len(pairs)):  # a branch here could not be predicted
            chosen[count] = e
            count += edges[e].chosen
        for e in chosen[:count]:
            pair = pairs[e]
            level = _highest_level(pair.iou)
            if level >= 0:
                matches[pair.link, level] += labels.weight[pair.label]
                overlap[level] += labels.weight[pair.label] * pair.iou


@inline
def _highest_level(iou: float) -> int:
    level = min(int(iou * 20 + 1e-6), LEVELS) - 1
    return level - 1 if level >= 0 and iou < ALPHAS[level] - EPS else level


@inner
def _associate(overlaps: Overlaps, matches: Floats, sums: Floats) -> None:
    for level in range(LEVELS - 2, -1, -1):
        sums[1, level] += sums[1, level + 1]
    for index, link in enumerate(overlaps.links):
        label_size, track_size = overlaps.labels.size[link.label], overlaps.tracks.size[link.track]
        shared = 0.0
        for level in range(LEVELS - 1, -1, -1):
            shared += matches[index, level]
            if shared > 0:
                sums[0, level] += shared
                sums[2, level] += shared**2 / max(1.0, label_size + track_size - shared)
                sums[3, level] += shared**2 / max(1.0, label_size)
                sums[4, level] += shared**2 / max(1.0, track_size)
