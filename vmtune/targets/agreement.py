"""How far two trackers' rows agree."""

from dataclasses import dataclass

import numpy as np

from vmtune.scene import Tracks

SAME_BOX = 0.05  # pixels; the libraries round to single precision


@dataclass(frozen=True)
class Agreement:
    identical: int
    rows: int
    """In each frame, those of whichever side has more."""
    first_difference: int | None
    """The frame, counted from 1."""

    @property
    def share(self) -> float:
        return self.identical / self.rows if self.rows else 1.0


def agreement_of(ours: Tracks, theirs: Tracks) -> Agreement:
    """Two rows are identical if they have one box, and their ids were paired when either first appeared."""
    from scipy.optimize import linear_sum_assignment

    to_theirs, to_ours = np.full(len(ours.ids), -1), np.full(len(theirs.ids), -1)
    identical = np.zeros(ours.length, np.int64)
    for frame in range(ours.length):
        a, b = ours.rows_of(frame), theirs.rows_of(frame)
        own, other = ours.identity[a], theirs.identity[b]
        apart = np.abs(ours.boxes[a, None] - theirs.boxes[b]).max(axis=2)
        paired, new = to_theirs[own, None] == other, (to_theirs[own, None] < 0) & (to_ours[other] < 0)
        same = (apart <= SAME_BOX) & (paired | new)
        rows, columns = linear_sum_assignment(same, maximize=True)
        own, other = own[rows[same[rows, columns]]], other[columns[same[rows, columns]]]
        to_theirs[own], to_ours[other], identical[frame] = other, own, len(own)
    most = np.maximum(np.diff(ours.start), np.diff(theirs.start))
    differing = np.flatnonzero(identical < most)
    return Agreement(int(identical.sum()), int(most.sum()), int(differing[0]) + 1 if len(differing) else None)
