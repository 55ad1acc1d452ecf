"""The reference's tracks in short pieces, each of which is taken to hold one object."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from vmtune.answering.detected import EARLIER, LATER, DetectedBoxes, Ends
from vmtune.arrays import NONE, Flags, Floats, Ints
from vmtune.linking.network import Network, log_odds_of_rows
from vmtune.quality.reference import Reference
from vmtune.scene import Scene

HALF_SECONDS = 0.25
"""A track is cut wherever it is more likely to change its object than anywhere else within this time."""
OVERLAP_COST = 0.7
"""A box in a crossing may be right, but the track may change its object on either side of it."""


@dataclass(frozen=True, eq=False)
class Tracklets:
    """They are sorted by track, and then by time. Tracks with no detected box have none."""

    of_row: Ints
    """For each box of the reference, its tracklet, or NONE."""
    track: Ints
    heads: Ends
    tails: Ends
    doubt: Floats
    """The engine's own doubt about the link to the next tracklet."""
    unrest: Floats
    """How much the track jumps, waits or is crowded there."""
    clearest: Ints
    """The row that shows its object best."""
    clarity: Floats
    scene_traits: Floats
    fps: float

    def __len__(self) -> int:
        return len(self.track)

    @property
    def is_last(self) -> Flags:
        return np.diff(self.track, append=NONE) != 0

    @staticmethod
    def of(
        scene: Scene,
        reference: Reference,
        pass_ids: Ints,
        clear: Network,
        apart: Sequence[tuple[int, ...]],
    ) -> Tracklets:
        """`apart` has pairs of rows that must not share a tracklet."""
        boxes, seen = reference.likeliest, DetectedBoxes(scene, reference, pass_ids)
        unrest = seen.unrest()
        reach = max(1, round(HALF_SECONDS * scene.fps / scene.stride))
        is_cut = (
            (unrest == scipy.ndimage.maximum_filter1d(unrest, 2 * reach + 1))
            | seen.is_last
            | (seen.doubt > 0.05)
        )
        nearest = seen.nearest_to_each_row()
        for a, b in (nearest[[*pair]] for pair in apart):
            if NONE < a < b and not is_cut[a:b].any():
                is_cut[a + unrest[a:b].argmax()] = True
        last = np.flatnonzero(is_cut)
        first, number = np.append(0, last[:-1] + 1)[: len(last)], np.cumsum(is_cut) - is_cut
        clarity = scipy.special.expit(log_odds_of_rows(clear, seen.features())) * (
            1 - OVERLAP_COST * seen.overlap
        )
        clearest = np.lexsort((clarity, number))[last]
        return Tracklets(
            of_row=np.append(number, NONE)[nearest],
            track=boxes.identity[seen.rows[last]],
            heads=seen.ends(first, LATER),
            tails=seen.ends(last, EARLIER),
            doubt=seen.doubt[last],
            unrest=unrest[last],
            clearest=seen.rows[clearest],
            clarity=clarity[clearest],
            scene_traits=seen.scene_traits(),
            fps=scene.fps,
        )
