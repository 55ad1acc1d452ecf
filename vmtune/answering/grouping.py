"""Tracklets into objects: the surest links are made first, as far as the verdicts allow them.

So a track that must be cut is cut at its weakest link. Tracks that no verdict touches stay as they are.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from vmtune.answering.tracklets import Tracklets
from vmtune.arrays import Floats, Ints

SHARED_SECONDS = 0.2
"""Two tracks of one object may run side by side for so long."""

type Pair = tuple[int, int]


@dataclass
class _Group:
    """Only groups that hold an answered tracklet can be in conflict."""

    frames: int
    """It has a bit for each frame that the group occupies."""
    members: set[int]
    others: set[int] = field(default_factory=set)
    """The tracklets that are said to be another object."""


class _Groups:
    def __init__(self, tracklets: Tracklets) -> None:
        self.parent = list(range(len(tracklets)))
        self.first, self.last = tracklets.heads.frames.tolist(), tracklets.tails.frames.tolist()
        self.answered: dict[int, _Group] = {}
        self.tolerance = SHARED_SECONDS * tracklets.fps

    def root(self, node: int) -> int:
        parent = self.parent
        while parent[node] != node:
            parent[node] = parent[parent[node]]
            node = parent[node]
        return node

    def mark(self, node: int) -> _Group:
        return self.answered.setdefault(node, _Group(self._span(node), {node}))

    def join(self, a: int, b: int, *, is_forced: bool = False) -> None:
        a, b = self.root(a), self.root(b)
        a, b = (b, a) if b in self.answered else (a, b)
        if a not in self.answered:
            self.first[a], self.last[a] = min(self.first[a], self.first[b]), max(self.last[a], self.last[b])
        elif a != b:
            own, other = self.answered[a], self.answered.get(b) or _Group(self._span(b), set())
            is_torn = (own.frames & other.frames).bit_count() > self.tolerance or own.others & other.members
            if is_torn and not is_forced:
                return
            own.frames |= other.frames
            own.members |= other.members
            own.others |= other.others
        self.parent[b] = a

    def _span(self, node: int) -> int:
        return (2 << self.last[node]) - (1 << self.first[node])


def objects_of(tracklets: Tracklets, switch: Floats, same: Mapping[Pair, bool]) -> Ints:
    """Give each tracklet the number of one in its object."""
    groups, marked = _Groups(tracklets), [node for pair in same for node in pair]
    for node in marked:
        groups.mark(node)
    for (a, b), is_same in same.items():
        if not is_same:
            groups.mark(a).others.add(b)
            groups.mark(b).others.add(a)
    for a, b in (pair for pair, is_same in same.items() if is_same):
        groups.join(a, b, is_forced=True)
    touched = np.flatnonzero(np.isin(tracklets.track, tracklets.track[marked]))
    links = touched[~tracklets.is_last[touched]]
    for link in links[np.argsort(switch[links], kind="stable")].tolist():
        groups.join(link, link + 1)
    objects = np.searchsorted(tracklets.track, tracklets.track)
    objects[touched] = [*map(groups.root, touched.tolist())]
    return objects
