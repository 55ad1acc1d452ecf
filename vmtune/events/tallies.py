"""Tallies: how many events of each type fell in each interval, with no time for any one of them."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vmtune.errors import InputError
from vmtune.events.matching import SLACK
from vmtune.events.rules import Rules
from vmtune.events.spans import ROUNDING, Span, Spans, covers, cut, inside, spans_text
from vmtune.events.timeline import Events


@dataclass(frozen=True)
class Tallies:
    types: tuple[str, ...]
    """Nobody counted any other type."""
    counts: dict[Span, Counter[str]]
    """The intervals are sorted, and do not overlap."""
    has_stretch: bool = True
    """Whether the list says which time it covers."""
    watched: Spans | None = None
    """Where one total covers several stretches, the only time that it counts."""

    @property
    def intervals(self) -> Spans:
        return tuple(self.counts)

    def between(self, start: float, stop: float, next_frame: float) -> Tallies:
        """Keep the intervals that lie from `start` to before the frame after `stop`, in seconds from `start`."""
        counts = {
            (first - start, min(last, stop) - start): own
            for (first, last), own in self.counts.items()
            if start - SLACK <= first < stop and last < next_frame - SLACK
        }
        return replace(self, counts=counts, watched=self.watched and cut(self.watched, start, stop))


class IntervalCount(NamedTuple):
    start: float
    stop: float
    kind: str
    true: int
    reported: int


@dataclass(frozen=True)
class TallyMatch:
    """True and reported counts side by side, where either side is a tally."""

    rows: tuple[IntervalCount, ...]
    rules: Rules

    @staticmethod
    def of(true: Events | Tallies, reported: Events | Tallies, rules: Rules, first: float) -> TallyMatch:
        """An interval that begins before `first` is not counted."""
        intervals = [span for span in _shared_intervals(true, reported) if span[0] >= first - SLACK]
        watched = true.watched or reported.watched
        if isinstance(true, Tallies):
            types = true.types
        else:
            assert isinstance(reported, Tallies)
            types = tuple(dict.fromkeys([*reported.types, *true.types.tolist()]))
        sides = [_counts_in(side, intervals, watched) for side in (true, reported)]
        rows = (
            IntervalCount(start, stop, kind, truly[kind], found[kind])
            for (start, stop), truly, found in zip(intervals, *sides)
            for kind in types
        )
        return TallyMatch(tuple(rows), rules)


def _shared_intervals(true: Events | Tallies, reported: Events | Tallies) -> Spans:
    """Find the shortest intervals for which both sides have a count."""
    if not isinstance(reported, Tallies):
        assert isinstance(true, Tallies)
        return true.intervals
    if isinstance(true, Tallies):
        known, theirs = true.intervals, np.ravel(reported.intervals)
        edges = [edge for edge in np.unique(known).tolist() if np.isclose(theirs, edge, 0, ROUNDING).any()]
        shared = [
            span for span in pairwise(edges) if covers(known, span) and covers(reported.intervals, span)
        ]
    elif true.watched is None or reported.watched:
        return reported.intervals
    else:
        known = true.watched
        shared = [span for span in reported.intervals if covers(known, span)]
    if not shared:
        raise InputError(
            f"the reported tallies are for {spans_text(reported.intervals)}, and the true events for "
            f"{spans_text(known)}: no interval can be compared, so give both the same start and end"
        )
    return tuple(shared)


def _counts_in(side: Events | Tallies, intervals: list[Span], watched: Spans | None) -> list[Counter[str]]:
    if isinstance(side, Tallies):
        return [
            sum((own for part, own in side.counts.items() if covers((span,), part)), Counter())
            for span in intervals
        ]
    if watched is not None:
        side = side.where(inside(watched, side.times + SLACK))
    places = np.searchsorted(side.times + SLACK, np.reshape(intervals, (-1, 2)))
    return [Counter(side.types[first:stop].tolist()) for first, stop in places]
