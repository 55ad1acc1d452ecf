"""Times and stretches of footage, as people type them."""

import re
from math import nan
from typing import NamedTuple

import numpy as np

from vmtune.arrays import Floats
from vmtune.errors import InputError
from vmtune.scene import Scene

SECONDS_IN = {"": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600}
CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]\d(?:\.\d+)?)")
_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+) ?([a-z]*)")
_TO = re.compile(r"-|\N{EN DASH}|\.\.| to ")
FORMS = "seconds, m:ss, h:mm:ss, a number with min or h, or a frame such as 300f"


def clock_seconds(text: str) -> float:
    """Read `m:ss` or `h:mm:ss`. Anything else is NaN."""
    found = CLOCK.fullmatch(text)
    return 3600 * float(found[1] or 0) + 60 * float(found[2]) + float(found[3]) if found else nan


def seconds_in(text: str) -> float:
    """Read a clock time, or a number with any unit of time. Anything else is NaN."""
    found = _NUMBER.fullmatch(text)
    return float(found[1]) * SECONDS_IN[found[2]] if found and found[2] in SECONDS_IN else clock_seconds(text)


class Timeline(NamedTuple):
    length: int
    fps: float
    times: Floats | None
    """As `Scene.frame_times` has them."""

    @staticmethod
    def of(scene: Scene) -> Timeline:
        return Timeline(scene.length, scene.fps, scene.frame_times)

    def frame_at(self, given: str | float, option: str, *, is_end: bool = False) -> int:
        """The first frame from this time on, counted from 0. An end that is given as a frame includes it."""
        text = str(given).strip().lower()
        seconds, found = seconds_in(text), _NUMBER.fullmatch(text)
        if found and found[2] == "f" and found[1].isdecimal():
            return max(int(found[1]) - (not is_end), 0)
        if not seconds < 1e9:
            raise InputError(f"{option} is {given!r}, but a time is {FORMS}")
        if self.times is None or seconds > self.times[-1]:
            return int(np.ceil(seconds * self.fps - 1e-6)) if self.times is None else self.length
        return int(np.searchsorted(self.times, seconds - 1e-6))

    def stretch(self, start: str | float | None, end: str | float | None, options: tuple[str, str]) -> slice:
        first = self.frame_at(start or 0, options[0])
        stop = self.length if end in (None, "") else self.frame_at(end, options[1], is_end=True)
        if first >= self.length:
            raise InputError(
                f"{options[0]} {start} is past the end of the footage, at {self.time_at(self.length):g} s"
            )
        if stop <= first:
            raise InputError(f"{options[1]} {end} leaves no frame after {start or 'the start'}")
        return slice(first, min(stop, self.length))

    def stretches(self, ranges: str) -> list[slice]:
        """Read `--labelled`, as in `0-60, 2:00-2:30, 5:00-`. Two plain numbers may also have a colon between them."""
        parts = [
            _TO.split(text) if _TO.search(text) else text.split(":")
            for text in re.split("[,;]", ranges)
            if text.strip()
        ]
        if not parts or any(len(ends) != 2 for ends in parts):
            raise InputError(f"--labelled is {ranges!r}, but must be `all`, or ranges such as 0-60,2:00-2:30")
        return [
            self.stretch(start.strip(), end.strip(), ("--labelled", "--labelled")) for start, end in parts
        ]

    def time_at(self, frame: int) -> float:
        return frame / self.fps if self.times is None else float(self.times[frame])
