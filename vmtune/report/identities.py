"""Which track followed each object, under the baseline and under the tuned settings."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vmtune.arrays import NONE, Ints
from vmtune.metrics.comparison import Comparison
from vmtune.report.details import Lane, Segment

LANES = 12
COLUMNS = 500  # a lane is sampled, so that an hour costs no more than a minute
CROPS_A_SIDE = 3
STRIP_SECONDS = 1.5


class Switch(NamedTuple):
    object: int
    fixed: bool
    rows: Ints
    """These are the label rows on both sides of the switch."""


@dataclass(frozen=True, eq=False)
class Identities:
    baseline: Comparison
    tuned: Comparison

    @cached_property
    def objects(self) -> list[Ints]:
        """Each object's label rows, in order of time."""
        rows = self.baseline.label_rows
        starts = np.flatnonzero(np.diff(self.baseline.labels.identity[rows])) + 1
        return np.split(rows, starts) if len(rows) else []

    def name(self, rows: Ints) -> int:
        labels = self.baseline.labels
        return int(labels.ids[labels.identity[rows[0]]])

    def ids_at(self, row: int) -> list[int | None]:
        sides = self.baseline, self.tuned
        return [None if s.follower[row] == NONE else int(s.tracks.ids[s.follower[row]]) for s in sides]

    def lanes(self) -> list[Lane]:
        """The objects that spend the most frames away from their main track, in order of appearance."""

        def astray(rows: Ints) -> tuple[int, int]:
            counts = [
                np.bincount(side.follower[_followed(side, rows)]) for side in (self.baseline, self.tuned)
            ]
            return sum(int(own.sum() - own.max(initial=0)) for own in counts), len(rows)

        frames = self.baseline.labels.frames
        return [
            Lane(
                object=self.name(rows),
                first=int(frames[rows[0]]),
                stop=int(frames[rows[-1]]) + 1,
                baseline=_segments(self.baseline, rows),
                tuned=_segments(self.tuned, rows),
            )
            for rows in sorted(sorted(self.objects, key=astray)[-LANES:], key=lambda rows: rows[0])
        ]

    def worst_switches(self, count: int) -> list[Switch]:
        """List the worst switches that tuning fixed and that remain, one for each object."""
        found = []
        for side in (self.baseline, self.tuned):
            weighed = []
            for rows in self.objects:
                own = self._switches(side, rows)
                weighed += sorted(own, key=lambda pair: -pair[0])[:1]
            found += [switch for _, switch in sorted(weighed, key=lambda pair: -pair[0])[:count]]
        return found

    def _switches(self, side: Comparison, rows: Ints) -> list[tuple[int, Switch]]:
        """Each weighs as much as the shorter of the two stays that it separates."""
        followed, reach = _followed(side, rows), max(CROPS_A_SIDE, round(STRIP_SECONDS * side.fps))
        stays, found = np.split(followed, np.flatnonzero(np.diff(side.follower[followed])) + 1), []
        for before, after in pairwise(stays):
            shown = np.concatenate(
                [spread(before[-reach:], CROPS_A_SIDE), spread(after[:reach], CROPS_A_SIDE)]
            )
            tuned = self.tuned.follower[shown]
            fixed = bool(tuned[0] == tuned[-1] != NONE and np.isin(tuned, (tuned[0], NONE)).all())
            if fixed or side is self.tuned:
                found.append((min(len(before), len(after)), Switch(self.name(rows), fixed, shown)))
        return found


def spread(rows: Ints, most: int) -> Ints:
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int)]


def _followed(side: Comparison, rows: Ints) -> Ints:
    return rows[side.follower[rows] != NONE]


def _segments(side: Comparison, rows: Ints) -> list[Segment]:
    step = -(-side.labels.length // COLUMNS)
    rows = _followed(side, rows[::step])
    frames, tracks = side.labels.frames[rows], side.follower[rows]
    cuts = np.flatnonzero((np.diff(tracks) != 0) | (np.diff(frames) > step)) + 1
    return [
        (int(own[0]), min(int(own[-1]) + step, side.labels.length), int(side.tracks.ids[track[0]]))
        for own, track in zip(np.split(frames, cuts), np.split(tracks, cuts))
        if len(own)
    ]
