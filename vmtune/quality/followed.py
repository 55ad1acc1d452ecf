"""The errors that motion shows. SQE's tests miss them where objects look alike, as in a distant crowd."""

from typing import NamedTuple

import numpy as np

from vmtune.arrays import NONE, Floats, Ints
from vmtune.kernels.jit import kernel
from vmtune.linking.hindsight.history import LONGEST_GAP
from vmtune.quality.samples import Samples
from vmtune.scene import Scene, Tracks

BREAK_COST = 0.5
"""The share of the shorter piece that is spoiled where motion alone says that two tracks are one object."""


class Followed(NamedTuple):
    """The objects of the reference."""

    of_detection: Ints
    first: Ints
    last: Ints
    """For each object, the last frame in which it could have gone on under another id."""

    @staticmethod
    def of(scene: Scene, seen: Tracks) -> Followed:
        """`seen` has only detected boxes."""
        objects = np.full(len(scene.detections), NONE)
        objects[seen.source] = seen.identity
        first, last = np.full(len(seen.ids), scene.length), np.zeros(len(seen.ids), np.int64)
        np.minimum.at(first, seen.identity, seen.frames)
        np.maximum.at(last, seen.identity, seen.frames + round(LONGEST_GAP * scene.fps))
        return Followed(objects, first, last)


@kernel
def errors_by_motion(samples: Samples, followed: Followed) -> tuple[Floats, Floats]:
    """For each track, the share that is on another object, and the share that a break spoils.

    Of objects that lie far apart in time, motion cannot say whether they are one.
    """
    count = len(samples.length)
    mixed, main, held = np.zeros(count), np.full(count, NONE), np.zeros(count)
    votes, most_held = np.zeros(len(followed.first), np.int64), np.zeros(len(followed.first))
    for track in range(count):
        rows, known, most = samples.rows[samples.start[track] : samples.start[track + 1]], 0, 0
        for row in rows:
            own = followed.of_detection[row]
            if own != NONE:
                known, votes[own] = known + 1, votes[own] + 1
                if votes[own] > most:
                    main[track], most = own, votes[own]
        for row in rows:
            own, usual = followed.of_detection[row], main[track]
            if own != NONE:
                votes[own] = 0
                is_near = max(followed.first[own], followed.first[usual]) < min(
                    followed.last[own], followed.last[usual]
                )
                mixed[track] += (own != usual and is_near) / known
        if known:
            held[track] = samples.real[track] * most / known
            most_held[main[track]] = max(most_held[main[track]], held[track])
    broken = np.zeros(count)
    for track in range(count):
        if main[track] != NONE and held[track] < most_held[main[track]]:
            broken[track] = BREAK_COST
    return mixed, broken
