"""The time for which true events hold: as it is stated, or as a list that starts late or stops early shows it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from vmtune.arrays import NONE, Flags, Ints
from vmtune.errors import InputError, notice
from vmtune.events.matching import SLACK, EventMatch
from vmtune.events.rules import Rules
from vmtune.events.spans import Span, Spans, covers, cut, inside, joined, spans_text
from vmtune.events.tallies import Tallies, TallyMatch
from vmtune.events.timeline import Events
from vmtune.formats.classes import unless_all
from vmtune.formats.times import Timeline
from vmtune.scene import Scene
from vmtune.scene.boxes import runs_of

Stated = Sequence[Span] | str | None
"""The watched time as the user gives it: in seconds, or as `--labelled`. None leaves it to be noticed."""

MOMENT = 1e-3  # seconds, which keep the last event inside a span
LEAST_EVENTS = 5
"""An end of the clip is left out only if it shows this many events, and the list's own rate would give as many."""
LEAST_RATE = 0.25
"""Of the list's own rate. False events in a quiet stretch are rarer than that."""
CHANCE = 0.002
"""False events come in bursts, so the test must be stricter than one for independent events."""


def with_watched_time(
    truth: Events | Tallies,
    origin: object,
    stated: Stated,
    seconds: float | None,
    rules: Rules,
    activity: Callable[[], Events] | None = None,
) -> Events | Tallies:
    """Settle the time that a list is scored on, and say so. What is `stated` overrides the guess.

    `activity` gives the events that the footage seems to hold. It must not depend on the settings under test.
    """
    spans = None if stated is None or isinstance(stated, str) else cut(joined(stated), 0, seconds or inf)
    if spans == ():
        raise InputError(f"{origin}: none of the labelled time lies inside the clip")
    if isinstance(truth, Tallies):
        return _tallies_within(truth, origin, spans, seconds, is_stated=stated is not None)
    if spans and activity and (left := int((~inside(spans, truth.times + SLACK)).sum())):
        notice(f"{origin}: {left} of its events lie outside the labelled time, and are not scored")
    if stated is None and activity and seconds and len(truth):
        spans = _guess(truth, origin, seconds, rules, activity)
    return replace(truth, watched=spans)


def in_seconds(stated: Stated, timeline: Timeline) -> Stated:
    """Read ranges that are given as text. `all` stays as it is."""
    if not isinstance(stated, str) or not unless_all(stated):
        return stated
    return [(timeline.time_at(own.start), timeline.time_at(own.stop)) for own in timeline.stretches(stated)]


def within_frames(truth: Events | Tallies, frames: Flags, scene: Scene) -> Events | Tallies:
    """Keep the truth to those frames. Its counts must be known for them."""
    spans = tuple((scene.time_at(first), scene.time_at(stop)) for first, stop in runs_of(frames))
    if isinstance(truth, Events):
        shared = (
            (max(one[0], other[0]), min(one[1], other[1]))
            for one in spans
            for other in truth.watched or [(0, inf)]
        )
        return replace(truth, watched=tuple(span for span in shared if span[0] < span[1]))
    if not truth.has_stretch and spans[1:]:
        raise InputError(f"{scene.name}: one total says nothing of a few stretches; leave out --budget")
    return _tallies_within(truth, scene.name, spans, scene.duration, is_stated=True)


def _tallies_within(
    tallies: Tallies, origin: object, spans: Spans | None, seconds: float | None, *, is_stated: bool
) -> Tallies:
    if not tallies.has_stretch:
        if not is_stated:
            notice(
                f"{origin} states no stretch, so its counts are taken for the whole clip; "
                "add `start` and `end` columns, or give --labelled"
            )
        if not spans:
            return tallies
        (counts,) = tallies.counts.values()
        return replace(tallies, counts={(spans[0][0], spans[-1][1]): counts}, watched=spans)
    kept = {span: own for span, own in tallies.counts.items() if not spans or covers(spans, span)}
    if not kept:
        raise InputError(
            f"{origin}: none of its intervals lies inside the labelled time, {spans_text(spans or ())}"
        )
    if seconds and not covers(tuple(kept), (0, seconds)):
        notice(f"{origin}: only the time that it counts is scored, {spans_text(joined(kept))}")
    return replace(tallies, counts=kept)


def _guess(
    truth: Events, origin: object, seconds: float, rules: Rules, activity: Callable[[], Events]
) -> Spans | None:
    """Leave out an end of the clip that is about as busy as the rest, though the list has nothing there."""
    earliest, latest = truth.times[[0, -1]].tolist()
    start, stop = max(0, earliest - rules.tolerance), min(seconds, latest + rules.tolerance)
    rate, ends = len(truth) / (stop - start), [(0.0, start), (stop, seconds)]
    expected = [rate * (last - first) for first, last in ends]
    if max(expected) < LEAST_EVENTS:
        return None
    seen = activity()
    seen = seen.where(np.isin(seen.types, truth.types))
    within = int(inside(((start, stop),), seen.times).sum())
    confirmed = int((EventMatch(truth, seen, rules, seconds).partners() != NONE).sum())
    outside = [int(inside((end,), seen.times).sum()) for end in ends]
    starts_late, stops_early = (
        min(count, usual) >= LEAST_EVENTS
        and count >= LEAST_RATE * usual
        and _chance_of_none(confirmed, max(within, confirmed), count) < CHANCE
        for count, usual in zip(outside, expected)
    )
    if not (starts_late or stops_early):
        return None
    # The watching may have ended just after the last event, whose partner can still lie beyond it.
    spans = ((earliest if starts_late else 0.0, latest + MOMENT if stops_early else seconds),)
    how = " and ".join(["starts late"] * starts_late + ["stops early"] * stops_early)
    notice(
        f"{origin} {how}, with none of about {outside[0] * starts_late + outside[1] * stops_early} more events in the "
        f"footage, so only {spans_text(spans)} is scored; --labelled all scores the whole clip"
    )
    return spans


def _chance_of_none(confirmed: int, within: int, outside: int) -> float:
    """The chance that a complete list confirms none of the events outside, as in Fisher's exact test."""
    left = within - np.arange(confirmed)
    return float(np.prod(left / (left + outside)))


@dataclass(frozen=True, eq=False)
class WatchedMatch(EventMatch):
    """Events outside the watched time may be matched, but are not counted."""

    def counted(self, partners: Ints) -> tuple[Flags, Flags]:
        (reported, missed), watched = super().counted(partners), self.true.watched or ()
        times = np.where(partners == NONE, self.reported.times, np.append(self.true.times, 0)[partners])
        return reported & inside(watched, times + SLACK), missed & inside(watched, self.true.times + SLACK)

    def quiet_windows(self) -> int:
        return sum(
            EventMatch(
                self.true, self.reported, self.rules, self.first + stop, self.first + start
            ).quiet_windows()
            for start, stop in cut(self.true.watched or (), self.first, self.seconds)
        )


def match_events(
    true: Events | Tallies, reported: Events | Tallies, rules: Rules, seconds: float, first: float = 0.0
) -> EventMatch | TallyMatch:
    """Set reported events beside true ones, from the time `first` on, as closely as both lists allow."""
    if isinstance(true, Tallies) or isinstance(reported, Tallies):
        return TallyMatch.of(true, reported, rules, first)
    return (EventMatch if true.watched is None else WatchedMatch)(true, reported, rules, seconds, first)
