"""Times as people write them: on a clock, with a unit, or as plain numbers."""

import re
from collections.abc import Iterable
from pathlib import Path
from unicodedata import normalize

from vmtune.errors import InputError, notice
from vmtune.events.clock import Clock
from vmtune.formats.event_headings import UNCLEAR, UNIT_OF
from vmtune.formats.times import CLOCK, clock_seconds

NUMBER = re.compile(rf"(\d+\.?\d*(?:e[+-]?\d+)?|\.\d+) ?({'|'.join(UNIT_OF)})?")
SECONDS_IN = {
    "hours": (3600, 1),
    "minutes": (60, 1),
    "seconds": (1, 1),
    "milliseconds": (1, 10**3),
    "microseconds": (1, 10**6),
    "nanoseconds": (1, 10**9),
}
"""Each is a fraction, so that 1100 ms is exactly 1.1 s."""


def read_times(path: Path, cells: dict[int, str], stated: str | None, clock: Clock) -> list[float]:
    unit = clock.unit or stated if stated in (None, UNCLEAR) else stated
    unit, times = unit or evident_unit(path, cells.values(), clock), []
    for line, cell in cells.items():
        try:
            times.append(seconds_of(cell, unit, clock))
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    return times


def plain(cell: str) -> str:
    """Turn a decimal comma into a point. One before three digits may mark thousands, and is left to be refused."""
    cell = normalize("NFKC", cell).lower()
    return cell if re.fullmatch(r"[1-9]\d{0,2},\d{3}\D*", cell) else cell.replace(",", ".")


def is_time(cell: str) -> bool:
    return bool(CLOCK.fullmatch(plain(cell)) or NUMBER.fullmatch(plain(cell)))


def evident_unit(path: Path, cells: Iterable[str], clock: Clock) -> str | None:
    """Tell the unit from the numbers: frames are whole, and seconds end with the clip."""
    numbers = [float(found[1]) for cell in cells if (found := NUMBER.fullmatch(cell)) and not found[2]]
    if any(value % 1 for value in numbers):
        return "seconds"
    if are_frames(numbers, clock):
        notice(
            f"{path}: the times run far past the clip's {clock.seconds:.0f} s, so they are taken as frames"
        )
        return "frames"
    return None


def seconds_of(cell: str, unit: str | None, clock: Clock) -> float:
    if found := CLOCK.fullmatch(cell):
        seconds = clock_seconds(cell) * (60 if unit == "hours" and not found[1] else 1)
    elif found := NUMBER.fullmatch(cell):
        number, unit = float(found[1]), UNIT_OF[found[2]] if found[2] else unit
        if not unit or unit == UNCLEAR:
            cause = "is in no unit that its heading makes clear" if unit else "may be seconds or a frame"
            raise InputError(f"{cell} {cause}: head the column `seconds` or `frame`, or give --time-unit")
        if unit != "frames":
            seconds = number * SECONDS_IN[unit][0] / SECONDS_IN[unit][1]
        elif number % 1 or number < 1:
            raise InputError(f"frame {cell} is not a whole number from 1")
        else:
            seconds = clock.time_of(number)
    else:
        raise InputError(f"{cell!r} is not a time such as 83.5, 01:23.5 or 0:01:23")
    if seconds > (clock.seconds or 1e9):
        hint = "; a spreadsheet may have turned mm:ss into hh:mm:00" * bool(re.fullmatch(r"\d+:\d+:00", cell))
        raise InputError(f"{cell} is past the end of the clip, at {clock.seconds or 1e9:.1f} s{hint}")
    return seconds


def are_frames(numbers: list[float], clock: Clock) -> bool:
    """Whether whole numbers fit the clip as frames, and run far past its end as seconds."""
    return bool(
        clock.seconds
        and clock.fps
        and 2 * clock.seconds < max(numbers, default=0) <= clock.seconds * clock.fps
    )


def as_clock(seconds: float) -> str:
    """Write a time as m:ss, with tenths where it has any."""
    minutes, tenths = divmod(round(10 * seconds), 600)
    return f"{minutes}:{tenths / 10:04.1f}".removesuffix(".0")
