"""Fit the constants of `vmtune.quality.level`, and test them on videos that they never saw.

python -m studies.level WEIGHTS SCENES...

WEIGHTS is the folder of `studies.linking.table`. Each scene is also tracked with stricter detectors.
"""

import logging
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.stats import spearmanr

import vmtune
from studies import variants
from studies.linking.held_out import held_out_networks
from studies.linking.scenes import load_scenes, may_be_fitted_on
from vmtune.arrays import Flags, Floats, Ints
from vmtune.cli.display import say, show_table
from vmtune.linking.engine import Policy
from vmtune.linking.network import Networks
from vmtune.metrics import IdentityCounts, find_overlaps
from vmtune.quality import Reference
from vmtune.quality.level import signs_of, spread_of, unseen_share
from vmtune.scene import Scene
from vmtune.trackers.adaptive import AdaptiveEngine

DROPPED = (0, 0.25, 0.55)
"""The shares of the weakest boxes that each copy of a scene lacks."""
FOLDS = 6
RIDGE = 5.0


class Cases(NamedTuple):
    signs: Floats
    counts: Floats
    """Against the reference: the matched boxes, its own, and the tracker's."""
    true: Floats
    is_adaptive: Flags
    is_whole: Flags
    may_fit: Flags
    video: Ints

    def where(self, rows: Flags) -> Cases:
        return Cases(*(column[rows] for column in self))

    def unseen(self, constants: Floats) -> Floats:
        return unseen_share(self.signs, constants[0], constants[1:])

    def estimates(self, constants: Floats) -> Floats:
        matched, reference, tracks = self.counts.T
        return 200 * matched / (reference * (1 + self.unseen(constants)) + tracks + 1e-9)


def cases_of(scene: Scene, networks: Networks, video: int) -> Iterator[tuple]:
    for share in DROPPED:
        copy = variants.stricter_detector(scene, share)
        reference = Reference.of(copy, networks)
        both = vmtune.track(copy, "bytetrack"), AdaptiveEngine(networks, Policy()).track(copy)
        for is_adaptive, tracks in enumerate(both):
            own, true = (
                IdentityCounts.of(find_overlaps(labels, tracks, 0.5))
                for labels in (reference.likeliest, copy.labels)
            )
            counts = own.matched, own.labels, own.tracks
            yield (
                signs_of(copy, reference),
                counts,
                100 * true.idf1,
                bool(is_adaptive),
                not share,
                may_be_fitted_on(scene),
                video,
            )


def fitted(cases: Cases) -> tuple[Floats, Floats]:
    """The bias and weights, and the margins. Whole scenes count for as much as all their copies."""
    cases = cases.where(cases.may_fit)
    weights = np.where(cases.is_whole, len(DROPPED) - 1, 1)

    def errors(constants: Floats) -> Floats:
        return np.append(np.repeat(cases.estimates(constants) - cases.true, weights), RIDGE * constants[1:])

    constants = least_squares(errors, np.zeros(1 + cases.signs.shape[1]), loss="soft_l1", f_scale=4).x
    misses = (cases.true - cases.estimates(constants)) / spread_of(cases.unseen(constants))
    return constants, np.quantile(np.repeat(misses, weights), [0.04, 0.96])


def held_out(cases: Cases) -> tuple[Floats, Flags]:
    """Each case's estimate, and whether its range holds the truth."""
    estimates, holds = np.empty(len(cases.true)), np.empty(len(cases.true), bool)
    for fold in range(FOLDS):
        rows = cases.video % FOLDS == fold
        (constants, (low, high)), tested = fitted(cases.where(~rows)), cases.where(rows)
        estimates[rows] = tested.estimates(constants)
        misses = (tested.true - estimates[rows]) / spread_of(tested.unseen(constants))
        holds[rows] = (low <= misses) & (misses <= high)
    return estimates, holds


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    scenes = load_scenes(sys.argv[2:])
    videos = np.unique([variants.video_of(scene.name) for scene in scenes], return_inverse=True)[1]
    each = map(cases_of, scenes, held_out_networks(scenes, "video", Path(sys.argv[1])), videos)
    cases = Cases(*map(np.array, zip(*(case for own in each for case in own))))
    estimates, holds = held_out(cases)
    table = []
    for name, is_whole in (("the scenes", True), ("with stricter detectors", False)):
        for tracker, is_adaptive in (("bytetrack", False), ("adaptive", True)):
            rows = (cases.is_whole == is_whole) & (cases.is_adaptive == is_adaptive)
            errors, rank = (
                (estimates - cases.true)[rows],
                spearmanr(estimates[rows], cases.true[rows]).statistic,
            )
            table.append((name, tracker, errors.mean(), np.abs(errors).mean(), rank, holds[rows].mean()))
    show_table(("on", "tracker", "mean error", "absolute", "rank correlation", "range holds"), table)
    constants, margins = fitted(cases)
    say(f"bias and weights {constants.round(3).tolist()}, margins {margins.round(1).tolist()}")
