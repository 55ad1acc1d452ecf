"""Files that give each box a time in place of a frame."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from math import nan

import numpy as np

from vmtune.arrays import Floats
from vmtune.errors import InputError, notice
from vmtune.formats.rows import Rows, Stamps
from vmtune.formats.table import Table, to_number
from vmtune.formats.times import clock_seconds

TIME = re.compile(r"t|ts|pts|[mun]s|secs?|seconds|datetime|(?:frame|video|pos)?time(?!step).*|posmsec")
"""Of a heading without its punctuation."""
UNITS = {"ns|nano": 1e-9, "us|micro": 1e-6, "ms|milli": 1e-3, "s|sec": 1.0}
FIRST_EPOCH = 1e9
TIME_OF_DAY = 3600
"""A file whose first time is later counts from that, and not from 0."""
MOST_FPS = 500
MOST_PUSHED = 3
"""The frames by which bursts of timestamps may be spread."""


def look_like_times(column: Floats) -> bool:
    return bool(
        len(column) and np.ptp(column) and (column.min() >= FIRST_EPOCH or (column % 1 != 0).mean() > 0.5)
    )


def seconds_in(table: Table, column: int) -> Floats:
    """Read numbers in any unit, times on a clock, or ISO dates."""
    if column not in table.words:
        return in_seconds(table.numbers(column), table.header[column], table.origin)
    if np.isfinite(numbers := table.lenient(column)).all():
        return in_seconds(numbers, table.header[column], table.origin)
    seconds = np.array([*map(_parsed, table.words[column])])[table.values[:, column].astype(np.int64)]
    table.refuse(np.isnan(seconds), f"{table.header[column].strip()} is no number, h:mm:ss or ISO date")
    return seconds


def in_seconds(numbers: Floats, heading: str, origin: str) -> Floats:
    """The unit is the heading's, or else the one that gives a date of our time, or a likely frame rate."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]", " ", heading).lower().split()
    for pattern, unit in UNITS.items():
        if any(re.fullmatch(f"(?:{pattern})(?:s|ec|seconds?|onds?)?", word) for word in words):
            return numbers * unit
    steps = np.diff(np.unique(numbers))
    step = np.median(steps) if len(steps) else nan
    if numbers.min() >= FIRST_EPOCH and not (1e6 < step < 1e9 and numbers.min() < 1e15):
        return numbers / 1000 ** (np.log10(numbers.min() / FIRST_EPOCH) // 3)
    if step < 1 or (step < 8 and (numbers % 1 != 0).any()):
        return numbers
    if not step >= 8:
        raise InputError(
            f"{origin}: the column {heading.strip()!r} may count frames or seconds; head it `frame` or `seconds`"
        )
    return numbers / 1000 ** (np.log10(step / 2) // 3 + 1)


def on_frames(rows: Rows, stamps: Stamps | None, fps: float | None) -> Rows:
    """Number the frames of timed rows, by the `stamps` of the footage or of the scene's first file, if any."""
    times = rows.frames
    rows.refuse(times < 0, "the time is negative")
    distinct, place = np.unique(times, return_inverse=True)
    if stamps is None or (stamps.seconds[0] < TIME_OF_DAY < stamps.seconds[-1] + TIME_OF_DAY < distinct[0]):
        stamps = _own_stamps(distinct, fps or (stamps and stamps.fps), rows.origin)
    nearest, counted = np.round(stamps.frames_at(distinct)), np.arange(len(distinct), dtype=float)
    frames = np.maximum.accumulate(nearest - counted) + counted  # a frame holds one time
    if (frames - nearest).max() > MOST_PUSHED:
        raise InputError(
            f"{rows.origin}: it has more times than there are frames at {stamps.fps:g} fps; see --fps"
        )
    rows.refuse(frames[place] < 0, "the time is before the scene's first frame")
    return replace(rows, frames=frames[place] + 1, first_frame=1, stamps=stamps, is_timed=False)


def _own_stamps(times: Floats, fps: float | None, origin: str) -> Stamps:
    zero = times[0] if times[0] > TIME_OF_DAY else 0.0
    begins = "its first time" if zero else "0 s"
    if fps:
        notice(f"{origin}: times are taken as frames at {fps:g} fps, from {begins}")
        return Stamps(np.zeros(1), np.array([zero]), fps)
    steps = np.diff(times)
    usual = np.quantile(steps, 0.5, method="lower") if len(steps) else nan
    if not usual > 1 / MOST_FPS:
        raise InputError(
            f"{origin}: its times show no frame rate; give --fps, and one time for all of a frame's boxes"
        )
    fps = float(f"{1 / steps[np.abs(steps / usual - 1) < 0.5].mean():.4g}")
    notice(
        f"{origin}: times are taken as frames at their own {fps:g} fps, from {begins}; --fps overrides that"
    )
    frames = np.cumsum(np.append(round((times[0] - zero) * fps), np.round(steps * fps).clip(1)))
    return Stamps(frames, times, fps)


def _parsed(text: str) -> float:
    with suppress(ValueError):
        if np.isnan(to_number(text)):
            moment = datetime.fromisoformat(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return clock_seconds(text)
