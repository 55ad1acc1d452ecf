"""Each object as a chain of tracklets, with the risk that each of its links is wrong."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vmtune.answering.grouping import Pair, objects_of
from vmtune.answering.tracklets import Tracklets
from vmtune.arrays import NONE, Flags, Floats, Ints
from vmtune.kernels.jit import kernel

ANSWERED_RISK = 0.01
CONFIRMED = 0.1
"""Between two boxes that are said to be one object, so much of each risk is left."""


@kernel
def faded_sums(values: Floats, kept: Floats) -> Floats:
    """Add to each value the sum before it, of which `kept` at that earlier place is the share that arrives."""
    sums = values.copy()
    for place in range(1, len(sums)):
        sums[place] += kept[place - 1] * sums[place - 1]
    return sums


@dataclass(frozen=True, eq=False)
class Chains:
    objects: Ints
    order: Ints
    """The tracklets by object, and then by time."""
    risk: Floats
    """For each tracklet, of the link to its successor. It is 1 where there is none."""

    @staticmethod
    def of(tracklets: Tracklets, switch: Floats, same: Mapping[Pair, bool]) -> Chains:
        objects = objects_of(tracklets, switch, same)
        order = np.lexsort((tracklets.heads.frames, objects))
        chains = Chains(objects, order, np.ones(len(order)))
        kept = ~tracklets.is_last & (objects == np.roll(objects, -1))
        revised = _after_cuts(tracklets, switch, kept, [node for pair in same for node in pair])
        chains.risk[chains.following != NONE] = ANSWERED_RISK
        chains.risk[kept & (chains.following != NONE)] = revised[kept & (chains.following != NONE)]
        is_confirmed = np.zeros(len(order), bool)
        for pair in (pair for pair, is_same in same.items() if is_same):
            is_confirmed[order[slice(*sorted(chains.place[[*pair]]))]] = True
        chains.risk[is_confirmed] *= CONFIRMED
        return chains

    @cached_property
    def place(self) -> Ints:
        return np.argsort(self.order)

    @cached_property
    def following(self) -> Ints:
        return self._neighbours(1)

    @cached_property
    def preceding(self) -> Ints:
        return self._neighbours(-1)

    @cached_property
    def head_risk(self) -> Floats:
        """For each tracklet, of the link from its predecessor."""
        return np.append(self.risk, 1.0)[self.preceding]

    def sums(self, values: Floats, kept: Floats | None = None) -> tuple[Floats, Floats]:
        """Sum up to each tracklet, and from it on. Each link passes on the share that is `kept`, or else is sure."""
        kept = (1 - self.risk if kept is None else kept * (self.following != NONE))[self.order]
        before = faded_sums(values[self.order], kept)
        after = faded_sums(values[self.order[::-1]], np.roll(kept, 1)[::-1].copy())[::-1]
        return before[self.place], after[self.place]

    def around(self, values: Floats, kept: Floats) -> Floats:
        return np.add(*self.sums(values, kept)) - values

    def _neighbours(self, side: int) -> Ints:
        places = self.place + side
        other = self.order[places.clip(0, max(len(places) - 1, 0))]
        return np.where((self.objects[other] == self.objects) & (self.place[other] == places), other, NONE)


def _after_cuts(tracklets: Tracklets, switch: Floats, kept: Flags, answered: list[int]) -> Floats:
    """Where a track was cut between two answered tracklets, the true place may be any link between them."""
    is_answered = np.isin(np.arange(len(tracklets)), answered)
    stretch = np.cumsum(is_answered | np.roll(tracklets.is_last, 1))
    is_link, count = ~tracklets.is_last, stretch.max(initial=0) + 1
    starts_answered = np.bincount(stretch, is_answered, count) > 0
    ends_answered = np.bincount(stretch, is_link & np.roll(is_answered, -1), count) > 0
    is_cut = (np.bincount(stretch, is_link & ~kept, count) > 0) & starts_answered & ends_answered
    odds = is_link * switch / (1 - switch)
    shares = odds / (np.bincount(stretch, odds, count)[stretch] + 1e-12)
    return np.where(is_cut[stretch], np.maximum(switch, shares), switch)
