"""The intervals of a tally, from the cells that give their starts, their ends or both."""

import re
from dataclasses import replace
from itertools import pairwise
from math import inf
from pathlib import Path

from vmtune.errors import InputError, notice
from vmtune.events.clock import Clock
from vmtune.events.sheets import Lines
from vmtune.events.spans import Span, spans_text
from vmtune.events.times import SECONDS_IN, are_frames, as_clock, is_time, plain, read_times
from vmtune.formats.event_headings import TallyHeadings, unit_of

RANGE = re.compile(r"(.+?)\s*(?:-|\N{EN DASH}|\N{EM DASH}|\bto\b)\s*(.+)")
LAST_SECOND = 1.0
"""An interval that is written to end at 0:59 runs up to one that starts at 1:00."""
OVERRUN = 0.05
"""The share by which a single interval may outlast the clip, since its end is often rounded."""

Cells = dict[int, str]


def range_of(cell: str) -> tuple[str, str] | None:
    """Split a cell such as `0:00-1:00`."""
    found = RANGE.fullmatch(cell)
    return (found[1], found[2]) if found and is_time(found[1]) and is_time(found[2]) else None


def read_intervals(path: Path, header: list[str], rows: Lines, clock: Clock) -> dict[int, Span]:
    """Return each row's interval, by its line number."""
    headings = TallyHeadings.of(header)
    columns = [{line: plain(cells[at]) for line, cells in rows.items()} for at in headings.times]
    ranges = {line: both for line, cell in columns[0].items() if (both := range_of(cell))}
    if len(columns) == 1 and len(ranges) == len(rows):
        columns = [{line: both[side] for line, both in ranges.items()} for side in (0, 1)]
    stated = [unit_of(header[at]) for at in headings.times]
    unit = next(filter(None, stated), None) or clock.unit or _evident_unit(path, columns, clock)
    # The last interval may outlast the clip, so the end is checked apart.
    endless = replace(clock, seconds=None)
    starts = read_times(path, columns[0], unit, endless)
    if len(columns) == 1:
        spans = _evenly_spaced(path, starts, unit, headings)
    else:
        last_unit = stated[-1] or unit
        # A last frame belongs to its interval.
        frame = 1 / clock.fps if clock.fps and last_unit == "frames" else 0
        spans = [*zip(starts, (end + frame for end in read_times(path, columns[1], last_unit, endless)))]
    if not any(stated) and _may_be_times_of_day(columns, spans, clock):
        raise InputError(
            f"{path}: {next(iter(columns[0].values()))} may be a time of day, or minutes and seconds: "
            "count from the clip's first frame, and write h:mm:ss, as in 0:15:00"
        )
    return _fitted(path, dict(zip(rows, spans)), clock.seconds)


def _may_be_times_of_day(columns: list[Cells], spans: list[Span], clock: Clock) -> bool:
    """Whether the intervals would fill most of the clip if they were hours and minutes, and start within the day."""
    first, last = min(start for start, _ in spans), max(end for _, end in spans)
    are_short = all(re.fullmatch(r"\d\d?:\d\d", cell) for column in columns for cell in column.values())
    return (
        are_short
        and 60 <= first < 24 * 60
        and 0.5 < 60 * (last - first) / (clock.seconds or inf) < 1 + OVERRUN
    )


def _evident_unit(path: Path, columns: list[Cells], clock: Clock) -> str | None:
    """Whole numbers have a unit where only one makes them fit the clip."""
    cells = [cell for column in columns for cell in column.values() if re.fullmatch(r"[\d.]+", cell)]
    numbers = [float(cell) for cell in cells if is_time(cell)]
    if not any(numbers) or any(number % 1 for number in numbers):
        return "seconds"
    if are_frames(numbers, clock):
        unit = "frames"
    elif (min(numbers) > 0 and len(columns) > 1 and max(numbers) < (clock.seconds or 0) * (1 - OVERRUN)) or (
        clock.seconds and 60 * max(numbers) < clock.seconds + 60
    ):
        raise InputError(
            f"{path}: the intervals may be in seconds, minutes or frames: "
            "write them as mm:ss, or name the unit in the heading, as in `start (s)`"
        )
    else:
        unit = "seconds"
    notice(f"{path}: the intervals have no unit, and are taken as {unit}")
    return unit


def _evenly_spaced(path: Path, times: list[float], unit: str | None, headings: TallyHeadings) -> list[Span]:
    """One time for each interval gives their length by its steps."""
    marks = sorted({*times})
    steps = [later - earlier for earlier, later in pairwise(marks)]
    # A row of a table by minutes or hours may be missing, and one row alone is one of them.
    one = SECONDS_IN[unit][0] if unit in ("minutes", "hours") else 0
    step = min(steps, default=one)
    if not step or any(abs(own - step) > LAST_SECOND / 2 and (not one or own % step) for own in steps):
        raise InputError(f"{path}: the times do not show how long each interval is; add an `end` column")
    are_ends = headings.end is not None or (headings.start is None and marks[0] == step)
    spans = [(time - step, time) if are_ends else (time, time + step) for time in times]
    if headings.when is not None and marks[0] > 0:
        notice(
            f"{path}: the first row is taken as {spans_text((min(spans),))}; "
            "head the column `start` or `end` to say otherwise"
        )
    return spans


def _fitted(path: Path, spans: dict[int, Span], seconds: float | None) -> dict[int, Span]:
    """Make neighbours meet, and end the last interval with the clip."""
    lines = {span: line for line, span in reversed(spans.items())}
    ordered = sorted(lines)
    stops = {span: span[1] for span in ordered}
    for span in ordered:
        if not 0 <= span[0] < span[1]:
            raise InputError(f"{path}, line {lines[span]}: the interval must end after it starts")
    for earlier, later in pairwise(ordered):
        if later[0] < earlier[1] - LAST_SECOND or later[0] == earlier[0]:
            raise InputError(
                f"{path}, line {lines[later]}: {spans_text((later,))} overlaps {spans_text((earlier,))}; "
                "count every type in the same intervals"
            )
        if later[0] <= earlier[1] + LAST_SECOND:
            stops[earlier] = later[0]
    last = ordered[-1]
    if seconds and last[1] > seconds:
        is_rounded = last[1] - seconds <= max(LAST_SECOND, OVERRUN * seconds)
        if last[0] >= seconds or not (is_rounded or len(ordered) > 1):
            raise InputError(
                f"{path}, line {lines[last]}: {spans_text((last,))} runs past the end of the clip, at "
                f"{as_clock(seconds)}; times count from its first frame"
            )
        if not is_rounded:
            notice(f"{path}: the last interval is taken to end with the clip, at {as_clock(seconds)}")
        stops[last] = seconds
    return {line: (span[0], stops[span]) for line, span in spans.items()}
