"""Stretches of a clip's time."""

from collections.abc import Iterable
from math import isinf

import numpy as np

from vmtune.arrays import Flags, Floats
from vmtune.events.times import as_clock

Span = tuple[float, float]
"""The seconds at which a stretch starts, and those before which it stops."""
Spans = tuple[Span, ...]
"""They are sorted, and do not overlap."""
ROUNDING = 0.5
"""The seconds by which two people may differ on the same edge."""


def joined(spans: Iterable[Span]) -> Spans:
    """Sort spans, and join those that touch or overlap."""
    whole: list[Span] = []
    for start, stop in sorted(spans):
        if whole and start <= whole[-1][1]:
            whole[-1] = whole[-1][0], max(stop, whole[-1][1])
        else:
            whole.append((start, stop))
    return tuple(whole)


def cut(spans: Spans, start: float, stop: float) -> Spans:
    """Return what lies from `start` to `stop`, in seconds from `start`."""
    parts = ((max(first, start) - start, min(last, stop) - start) for first, last in spans)
    return tuple(part for part in parts if part[0] < part[1])


def inside(spans: Spans, times: Floats) -> Flags:
    # A time inside a span has passed an odd number of edges.
    return np.searchsorted(np.ravel(spans), times, "right") % 2 == 1


def covers(spans: Spans, span: Span) -> bool:
    return any(start - ROUNDING <= span[0] and span[1] <= stop + ROUNDING for start, stop in joined(spans))


def spans_text(spans: Spans, most: int = 4) -> str:
    parts = [f"{as_clock(start)} to {'the end' if isinf(stop) else as_clock(stop)}" for start, stop in spans]
    return ", ".join(parts[:most]) + f" and {len(parts) - most} more stretches" * (len(parts) > most)
