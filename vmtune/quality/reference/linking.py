"""Joining pieces: the surest links first, across ever longer gaps."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from vmtune.arrays import Flags, Floats, Ints
from vmtune.quality.reference.calibration import Calibration
from vmtune.quality.reference.candidates import Candidates, find_candidates
from vmtune.quality.reference.pieces import Pieces

SUREST = 12  # log odds


class Round(NamedTuple):
    gap: float  # seconds missed
    least_chance: float


def link(
    known: Calibration, pieces: Pieces, judge: Callable[[Candidates], Floats], rounds: Sequence[Round]
) -> Pieces:
    """`judge` gives the log odds that each pair is one object."""
    frames = known.evidence.frames
    for gap, least_chance in rounds:
        pairs = find_candidates(known, pieces, 1 + round(gap * known.evidence.fps))
        if len(pairs.earlier):
            a, b, odds = pairs.earlier, pairs.later, np.exp(judge(pairs).clip(-SUREST, SUREST))
            sureness = odds / (1 + odds + sum(pairs.rival_odds(odds)))
            made = (sureness >= least_chance) & _is_best(a, sureness) & _is_best(b, sureness)
            pieces = pieces.joined(a[made], b[made], 1 - sureness[made], frames)
    return pieces


def _is_best(groups: Ints, values: Floats) -> Flags:
    best, order = np.full(groups.max() + 1, -1), np.argsort(values, kind="stable")
    np.maximum.at(best, groups[order], np.arange(len(order)))
    return order[best[groups]] == np.arange(len(groups))
