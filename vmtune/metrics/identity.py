"""IDF1: Ristani et al., "Performance Measures and a Data Set for Multi-Target, Multi-Camera Tracking", 2016."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vmtune.arrays import NONE, Flags, Floats, Records
from vmtune.kernels.assignment import COLUMN, EDGE, choose_best, set_edge
from vmtune.kernels.jit import kernel, routine
from vmtune.metrics.counts import Counts, ratio
from vmtune.metrics.overlaps import Overlaps

EVERY_BOX = np.empty((1, 0), bool)


@dataclass(frozen=True)
class IdentityCounts(Counts):
    matched: float = 0.0
    labels: float = 0.0
    tracks: float = 0.0

    @staticmethod
    def of(overlaps: Overlaps) -> IdentityCounts:
        return IdentityCounts.of_selections(overlaps, EVERY_BOX)[0]

    @staticmethod
    def of_selections(overlaps: Overlaps, kept: Flags) -> list[IdentityCounts]:
        weights, labels = overlaps.labels.weight[None], [float(overlaps.labels.size.sum())]
        return [own for (own,) in IdentityCounts.table(overlaps, weights, labels, kept)]

    @staticmethod
    def table(
        overlaps: Overlaps, weights: Floats, labels: Sequence[float], kept: Flags = EVERY_BOX
    ) -> list[tuple[IdentityCounts, ...]]:
        """It has a row for each row of `kept`, and a column for each row of `weights`, whose totals are `labels`.

        `kept` flags the tracks' boxes that are there. Labels that excuse tracks would need overlaps for each row.
        """
        shown = [overlaps.tracks.size.sum()] if kept is EVERY_BOX else kept.sum(axis=1)
        return [
            tuple(IdentityCounts(*counts, float(tracks)) for counts in zip(matched, labels))
            for matched, tracks in zip(_matched_boxes(overlaps, weights, kept).tolist(), shown)
        ]

    @property
    def idf1(self) -> float:
        return ratio(self.matched, (self.labels + self.tracks) / 2)

    def figures(self) -> dict[str, float]:
        return {
            "IDF1": 100 * self.idf1,
            "IDR": 100 * ratio(self.matched, self.labels),
            "IDP": 100 * ratio(self.matched, self.tracks),
            "IDTP": round(self.matched),
            "IDFN": round(self.labels - self.matched),
            "IDFP": round(self.tracks - self.matched),
        }


@kernel
def _matched_boxes(overlaps: Overlaps, weights: Floats, kept: Flags) -> Floats:
    totals = np.zeros((len(kept), len(weights)))
    for selection in range(len(kept)):
        for row in range(len(weights)):
            for edge in pair_identities(overlaps, _shared_frames(overlaps, weights[row], kept[selection])):
                totals[selection, row] += edge.gain * edge.chosen
    return totals


@routine
def _shared_frames(overlaps: Overlaps, weight: Floats, kept: Flags) -> Floats:
    """For each link, the frames in which its label and its track overlap by at least a half."""
    shared = np.zeros(len(overlaps.links))
    for pair in overlaps.pairs:
        if pair.iou >= 0.5 and (not len(kept) or kept[pair.track]):
            shared[pair.link] += weight[pair.label]
    return shared


@routine
def pair_identities(overlaps: Overlaps, gains: Floats) -> Records:
    """Edges from track identities to label identities, with the best one-to-one set of them chosen."""
    edges, count = np.empty(len(gains), EDGE), 0
    for track, link in enumerate(overlaps.last_link):
        while link != NONE:
            if gains[link] > 0:
                set_edge(edges[count], track, overlaps.links[link].label, gains[link])
                count += 1
            link = overlaps.links[link].next
    choose_best(edges[:count], np.empty(len(overlaps.labels.size), COLUMN))
    return edges[:count]
