"""IDF1: Ristani et al., "Performance Measures and a Data Set for Multi-Target, Multi-Camera Tracking", 2016."""

from dataclasses import dataclass

import numpy as np

from vmtune.arrays import NONE, Floats, Records
from vmtune.kernels.assignment import COLUMN, EDGE, choose_best, set_edge
from vmtune.kernels.jit import kernel, routine
from vmtune.metrics.counts import Counts, ratio
from vmtune.metrics.overlaps import Overlaps


@dataclass(frozen=True)
class IdentityCounts(Counts):
    matched: float = 0.0
    labels: float = 0.0
    tracks: float = 0.0

    @staticmethod
    def of(overlaps: Overlaps) -> IdentityCounts:
        totals = float(overlaps.labels.size.sum()), float(overlaps.tracks.size.sum())
        return IdentityCounts(_matched_boxes(overlaps), *totals)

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
def _matched_boxes(overlaps: Overlaps) -> float:
    total = 0.0
    for edge in pair_identities(overlaps, shared_frames(overlaps)):
        total += edge.gain * edge.chosen
    return total


@routine
def shared_frames(overlaps: Overlaps) -> Floats:
    """For each link, the frames in which its label and its track overlap by at least a half."""
    shared = np.zeros(len(overlaps.links))
    for pair in overlaps.pairs:
        if pair.iou >= 0.5:
            shared[pair.link] += overlaps.labels.weight[pair.label]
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
