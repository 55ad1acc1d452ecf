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
        return IdentityCounts(matched_boxes(overlaps, overlaps.labels.weight[None]).item(), *totals)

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
def matched_boxes(overlaps: Overlaps, weights: Floats) -> Floats:
    """The IDTP under each row of `weights`, which has a weight for each label."""
    totals = np.zeros(len(weights))
    for row in range(len(weights)):
        for edge in pair_identities(overlaps, _shared_frames(overlaps, weights[row])):
            totals[row] += edge.gain * edge.chosen
    return totals


@routine
def _shared_frames(overlaps: Overlaps, weight: Floats) -> Floats:
    """For each link, the frames in which its label and its track overlap by at least a half."""
    shared = np.zeros(len(overlaps.links))
    for pair in overlaps.pairs:
        if pair.iou >= 0.5:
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
