"""Whether objects keep their ids when they pass each other."""

from dataclasses import dataclass

import numpy as np

from vmtune.arrays import NONE, Flags
from vmtune.metrics.comparison import Comparison
from vmtune.metrics.counts import Counts, mean
from vmtune.metrics.overlaps import find_overlaps
from vmtune.scene import Labels
from vmtune.scene.boxes import centres


@dataclass(frozen=True)
class OcclusionCounts(Counts):
    occlusions: int = 0
    survived: int = 0

    @staticmethod
    def of(both: Comparison) -> OcclusionCounts:
        """Each label's life is cut into stretches that are in turn clear and occluded."""
        rows = both.label_rows
        if not len(rows):
            return OcclusionCounts()
        identity, hidden, follower = both.labels.identity[rows], _occluded(both)[rows], both.follower[rows]
        starts = np.flatnonzero(np.diff(2 * identity + hidden, prepend=NONE))
        places, found = np.arange(len(rows)), follower != NONE
        followers = np.append(follower, NONE)  # for a stretch with no match
        first = followers[np.minimum.reduceat(np.where(found, places, len(rows)), starts)]
        last = followers[np.maximum.reduceat(np.where(found, places, NONE), starts)]
        entered, left = last[:-2], first[2:]
        counted = hidden[starts[1:-1]] & (identity[starts[:-2]] == identity[starts[2:]]) & (entered != NONE)
        return OcclusionCounts(int(counted.sum()), int((entered == left)[counted].sum()))

    def figures(self) -> dict[str, float]:
        return {"occlusion_success_rate": 100 * mean(self.survived, self.occlusions)}


def _occluded(both: Comparison) -> Flags:
    """For each label row, whether it moves and its box overlaps that of another that moves."""
    labels, rows = both.labels, both.label_rows
    identities, starts, lives = np.unique(labels.identity[rows], return_index=True, return_counts=True)
    places = centres(labels.boxes[rows])
    travel = np.hypot(*(np.maximum.reduceat(places, starts) - np.minimum.reduceat(places, starts)).T)
    moves = travel > np.add.reduceat(labels.boxes[rows, 2], starts) / lives
    kept = np.isin(labels.identity, identities[moves]) & (both.overlaps.labels.weight > 0)
    moving = Labels.of(labels.where(kept))
    pairs = find_overlaps(moving, moving).pairs
    occluded = np.zeros(len(labels), bool)
    occluded[np.flatnonzero(kept)[pairs["label"][pairs["label"] != pairs["track"]]]] = True
    return occluded
