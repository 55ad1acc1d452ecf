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
            first, last = frames[pieces.heads], frames[pieces.tails]
            rivals = _rival_odds(a, odds, first[b], last[b]) + _rival_odds(b, odds, -last[a], -first[a])
            sureness = odds / (1 + odds + rivals)
            made = (sureness >= least_chance) & _is_best(a, sureness) & _is_best(b, sureness)
            pieces = pieces.joined(a[made], b[made], 1 - sureness[made], frames)
    return pieces


def _rival_odds(end: Ints, odds: Floats, begins: Ints, finishes: Ints) -> Floats:
    """The odds of the other pieces that want the same end. One that could come afterwards is no rival."""
    span = 2 * (np.abs(begins).max() + np.abs(finishes).max() + 1)
    order = np.argsort(end * span + begins)
    keys, running = (end * span + begins)[order], np.concatenate([[0], np.cumsum(odds[order])])
    low, high = (
        np.searchsorted(keys, end * span - span // 2),
        np.searchsorted(keys, end * span + finishes, "right"),
    )
    return np.maximum(running[high] - running[low] - odds, 0)


def _is_best(groups: Ints, values: Floats) -> Flags:
    best, order = np.full(groups.max() + 1, -1), np.argsort(values, kind="stable")
    np.maximum.at(best, groups[order], np.arange(len(order)))
    return order[best[groups]] == np.arange(len(groups))
