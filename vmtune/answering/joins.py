"""The places where an object may go on under another id."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from vmtune.answering.chains import Chains
from vmtune.answering.detected import Ends
from vmtune.answering.features import agreement, describe_links
from vmtune.answering.grouping import SHARED_SECONDS, Pair
from vmtune.answering.tracklets import Tracklets
from vmtune.arrays import NONE, Flags, Floats, Ints, Vectors
from vmtune.scene.boxes import spread

MOST_ENDS = 200
"""Of each kind, so that the work does not grow with the clip."""
NEAR_SECONDS = 1.5
FAR_SECONDS = 2.0
CANDIDATES = 6


class Joins(NamedTuple):
    earlier: Ints
    later: Ints
    features: Vectors
    stakes: Floats
    """The seconds of boxes that would get their right id."""
    harms: Floats
    """Those that would lose it, if the join were made by mistake."""


class OpenEnds(NamedTuple):
    """The tails of all tracklets, or their heads."""

    ends: Ends
    risk: Floats
    is_freed: Flags
    """Whether an answer has cut the track here."""
    own: Floats
    """The boxes on the tracklet's side."""
    beyond: Floats

    @staticmethod
    def both(tracklets: Tracklets, chains: Chains, sizes: Floats) -> tuple[OpenEnds, OpenEnds]:
        before, after = chains.sums(sizes)
        is_last = tracklets.is_last
        return (
            OpenEnds(
                tracklets.tails,
                chains.risk,
                (chains.following == NONE) & ~is_last,
                before,
                np.append(after, 0)[chains.following],
            ),
            OpenEnds(
                tracklets.heads,
                chains.head_risk,
                (chains.preceding == NONE) & ~np.roll(is_last, 1),
                after,
                np.append(before, 0)[chains.preceding],
            ),
        )

    def most_open(self) -> Ints:
        worth = self.risk * np.sqrt(np.where(self.risk < 1, np.minimum(self.own, self.beyond), self.own))
        worth *= 1 + 3 * self.is_freed
        ranked = np.argsort(-worth)[:MOST_ENDS]
        return ranked[worth[ranked] > 0.02]

    def columns(self, rows: Ints) -> list[Floats | Flags]:
        risk = self.risk[rows]
        return [
            np.log(risk + 1e-3),
            risk == 1,
            self.is_freed[rows],
            np.log1p(self.own[rows]),
            np.log1p(self.beyond[rows]),
        ]


def possible_joins(tracklets: Tracklets, chains: Chains, sizes: Floats, same: Mapping[Pair, bool]) -> Joins:
    """`sizes` are in seconds."""
    tails, heads = OpenEnds.both(tracklets, chains, sizes)
    open_tails, open_heads = tails.most_open(), heads.most_open()
    near, slack = NEAR_SECONDS * tracklets.fps, SHARED_SECONDS * tracklets.fps
    earlier, later = np.hstack(
        [
            _all_pairs(open_tails, open_heads),
            _within(open_tails, tails.ends.frames, heads.ends.frames, -slack, near),
            _within(open_heads, heads.ends.frames, tails.ends.frames, -near, slack)[::-1],
        ]
    )
    is_possible = (chains.objects[earlier] != chains.objects[later]) & (
        heads.ends.frames[later] - tails.ends.frames[earlier] > -slack
    )
    earlier, later = earlier[is_possible], later[is_possible]
    is_possible = ~_are_told_apart(chains, same, earlier, later)
    earlier, later = earlier[is_possible], later[is_possible]
    cost = _rough_cost(tails, heads, earlier, later, tracklets.fps)
    order = np.argsort(cost)
    earlier, later, cost = earlier[order], later[order], cost[order]
    for _ in range(2):  # an end has one candidate in each other object
        first = np.sort(np.unique(earlier * len(tracklets) + chains.objects[later], return_index=True)[1])
        earlier, later, cost = later[first], earlier[first], cost[first]
    ranks = [ranks_within(own) for own in (earlier, later)]
    lags = [cost - _least_by(own, cost, len(tracklets))[own] for own in (earlier, later)]
    kept = np.minimum(*ranks) + np.maximum(*ranks) / 4 < CANDIDATES
    earlier, later = earlier[kept], later[kept]
    more = [
        *tails.columns(earlier),
        *heads.columns(later),
        cost[kept],
        *(np.log1p(own[kept]) for own in (*ranks, *lags)),
        np.full(len(earlier), _far_share(tracklets, same)),
    ]
    stakes = (
        np.minimum(tails.own[earlier], heads.own[later])
        + np.minimum(tails.beyond[earlier], heads.beyond[later]) / 2
    )
    harms = np.minimum(tails.own[earlier], heads.own[later])
    harms += sum(
        np.minimum(side.own[rows], side.beyond[rows]) for side, rows in ((tails, earlier), (heads, later))
    )
    return Joins(
        earlier, later, describe_links(tracklets, earlier, later, np.column_stack(more)), stakes, harms
    )


def _all_pairs(a: Ints, b: Ints) -> Ints:
    return np.array([a.repeat(len(b)), np.tile(b, len(a))])


def _within(rows: Ints, own: Ints, others: Ints, least: float, most: float) -> Ints:
    """Pair each row with the others whose frames lie so far from its own."""
    order = np.argsort(others)
    first, stop = (np.searchsorted(others[order], own[rows] + frames) for frames in (least, most + 1))
    group, place = spread(stop - first)
    return np.array([rows[group], order[first[group] + place]])


def _are_told_apart(chains: Chains, same: Mapping[Pair, bool], earlier: Ints, later: Ints) -> Flags:
    """Whether a `no` lies between the two sides that a join would bring together."""
    objects, place, count = chains.objects, chains.place, len(chains.objects)
    keys, is_apart = objects[earlier] * count + objects[later], np.zeros(len(earlier), bool)
    pairs = np.array([pair for pair, is_same in same.items() if not is_same], np.int64).reshape(-1, 2)
    pairs = np.vstack([pairs, pairs[:, ::-1]])
    rows = np.flatnonzero(np.isin(keys, objects[pairs] @ [count, 1]))
    for a, b in pairs:
        is_theirs = keys[rows] == objects[a] * count + objects[b]
        is_apart[rows] |= is_theirs & (place[a] <= place[earlier[rows]]) & (place[b] >= place[later[rows]])
    return is_apart


def _rough_cost(tails: OpenEnds, heads: OpenEnds, earlier: Ints, later: Ints, fps: float) -> Floats:
    tail, head = tails.ends, heads.ends
    seconds = np.abs(head.frames[later] - tail.frames[earlier]) / fps
    change = head.shapes[later] - tail.shapes[earlier]
    carried = (seconds / (2 + seconds))[:, None] * (tail.velocities[earlier] + head.velocities[later])
    apart = np.minimum(np.hypot(*change[:, :2].T), np.hypot(*(change[:, :2] - carried).T))
    apart /= np.exp(tail.shapes[earlier, 2:].mean(axis=1)) * (0.4 + seconds**0.7)
    cost = 3 * np.log1p(apart) + 3 * np.abs(change[:, 3]) / (1 + seconds / 3) + np.log1p(seconds)
    cost -= 0.4 * np.log((tails.risk[earlier] + 1e-3) * (heads.risk[later] + 1e-3))
    cost -= 0.3 * np.log(np.minimum(tails.own[earlier], heads.own[later]).clip(0.03, 5))
    cost -= agreement(tail.pass_ids[earlier], head.pass_ids[later]).mean(axis=1)
    return cost - 3 * np.einsum("ij,ij->i", tail.looks[earlier], head.looks[later])


def ranks_within(groups: Ints) -> Ints:
    """Each row's place among those of its group."""
    order, ranks = np.argsort(groups, kind="stable"), np.empty(len(groups), np.int64)
    ranks[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return ranks


def _least_by(groups: Ints, values: Floats, count: int) -> Floats:
    least = np.full(count, np.inf)
    np.minimum.at(least, groups, values)
    return least


def _far_share(tracklets: Tracklets, same: Mapping[Pair, bool]) -> float:
    """How often objects have come back after a long absence, by the answers so far."""
    values = [
        is_same
        for (a, b), is_same in same.items()
        if tracklets.track[a] != tracklets.track[b]
        and abs(tracklets.heads.frames[a] - tracklets.heads.frames[b]) > 2 * FAR_SECONDS * tracklets.fps
    ]
    return (sum(values) + 0.5) / (len(values) + 2)
