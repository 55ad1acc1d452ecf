"""Which columns of an event list or a tally hold the type, the time and the rest, and in which unit."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

UNIT_OF = {
    word: unit
    for unit, words in {
        "seconds": "s sec secs second seconds",
        "frames": "f frame frames",
        "milliseconds": "ms msec msecs millis millisecond milliseconds",
        "microseconds": "us µs μs usec microsecond microseconds",
        "nanoseconds": "ns nsec nanosecond nanoseconds",
        "minutes": "m min mins minute minutes",
        "hours": "h hr hrs hour hours",
    }.items()
    for word in words.split()
}
UNCLEAR = "unclear"
"""The unit of a heading such as `time (mm.ss)`, under which a plain number has no sure meaning."""

_TIME = {"time", "timestamp", "timecode", "start", "t", "when", "onset"}
_BESIDE_TIME = {
    *("event", "video", "clip", "stamp", "at", "in", "of", "from", "offset", "elapsed"),
    *("number", "num", "no", "nr", "index", "idx", "id"),
}
_CLOCK_PARTS = {"hh", "mm", "ss", "sss", "fff"}
_NOT_A_MOMENT = {
    *(
        "end",
        "stop",
        "last",
        "duration",
        "length",
        "dwell",
        "wait",
        "waiting",
        "stay",
        "spent",
        "gap",
        "since",
    ),
    *(
        "travel",
        "processing",
        "inference",
        "total",
        "count",
        "rate",
        "per",
        "speed",
        "zone",
        "width",
        "height",
    ),
}
_TYPE = {"event", "type", "kind", "label", "class", "name"}
_NOT_A_TYPE = {"id", "no", "number", "count", "file", "camera", "video", "end", "duration"}
_CONFIDENCE = ("confidence", "conf", "score", "probability", "prob")
_COUNT = {
    "count",
    "counts",
    "counted",
    "tally",
    "total",
    "volume",
    "quantity",
    "qty",
    "amount",
    "n",
    "number",
}
_START, _END = (
    {"start", "from", "begin", "beginning", "first"},
    {"end", "to", "until", "till", "stop", "last"},
)
_INTERVAL = {"interval", "period", "bin", "slot", "window", "stretch"}


@dataclass(frozen=True)
class Headings:
    """For each part of an event, the columns whose headings fit it best. There may be a tie."""

    types: list[int]
    times: dict[int, str | None]
    """Each column has the unit that its heading states. Those in seconds or frames come first."""
    confidences: list[int]
    percent: bool = False
    """Whether the confidences are in percent."""

    @staticmethod
    def of(header: Sequence[str]) -> Headings:
        units = {column: unit_of(header[column]) for column in _best(header, _time_rank)}
        order = sorted(units, key=lambda column: (units[column] != "seconds", units[column] != "frames"))
        sure = _best(header, _confidence_rank)
        percent = any("%" in header[column] or "percent" in header[column].lower() for column in sure)
        return Headings(_best(header, _type_rank), {column: units[column] for column in order}, sure, percent)


@dataclass(frozen=True)
class TallyHeadings:
    """The columns of a tally. Each is None where no heading fits."""

    kind: int | None
    count: int | None
    start: int | None
    end: int | None
    when: int | None
    """A column such as `minute` or `interval`, which does not say which end of an interval it gives."""

    @staticmethod
    def of(header: Sequence[str]) -> TallyHeadings:
        names, headings = [*map(_name, header)], Headings.of(header)
        beside_time = {*_TIME, *_BESIDE_TIME, *UNIT_OF, *_CLOCK_PARTS, *_INTERVAL}

        def find(words: set[str], beside: set[str]) -> int | None:
            return next(
                (at for at, name in enumerate(names) if name & words and name <= words | beside), None
            )

        # A row's `number` or a running `total` may stand beside its `count`.
        counts = (
            find(words, {*_COUNT, "of", "event", "events", "people", "vehicles"})
            for words in ({"count", "counts"}, _COUNT)
        )
        start, end = find(_START, beside_time), find(_END, beside_time)
        when = [find(_INTERVAL, beside_time), *headings.times] if start is None and end is None else []
        return TallyHeadings(
            _first([*headings.types, find({"direction"}, set())]), _first(counts), start, end, _first(when)
        )

    @property
    def times(self) -> list[int]:
        return [column for column in (self.start, self.when, self.end) if column is not None]


def _first(columns: Iterable[int | None]) -> int | None:
    return next((column for column in columns if column is not None), None)


def counted_type(heading: str) -> str:
    """Return the type that a heading such as `in count` names."""
    return re.sub(r"(?i)^(count|number of|n)[ _-]+|[ _-]+\(?count\)?$", "", heading)


def words_of(heading: str) -> list[str]:
    """Split a heading such as `startTime_ms` into words in lower case."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower())


def _best(header: Sequence[str], rank: Callable[[str], int | None]) -> list[int]:
    ranks = {column: own for column, heading in enumerate(header) if (own := rank(heading)) is not None}
    return [column for column, own in ranks.items() if own == min(ranks.values())]


def _name(heading: str) -> set[str]:
    """Return the words outside brackets, since those inside give a unit."""
    return {*words_of(re.sub(r"\(.*\)|\[.*\]", "", heading))}


def _time_rank(heading: str) -> int | None:
    """A unit alone makes no time: `dwell (s)` is a duration, and `h` may be a height."""
    name = _name(heading)
    units = {word for word in name if word in UNIT_OF and word not in ("f", "m", "h")} | (name & _CLOCK_PARTS)
    if name & _NOT_A_MOMENT:
        return None
    if (name & _TIME or units) and name <= {*_TIME, *_BESIDE_TIME, *UNIT_OF, *_CLOCK_PARTS}:
        return 0
    return 1 if name & {"time", "timestamp", "frame"} else None


def unit_of(heading: str) -> str | None:
    words = words_of(heading)
    if len(units := {UNIT_OF[word] for word in words if word in UNIT_OF}) == 1 and "mm" not in words:
        return units.pop()
    if re.search(r"\bhh?:mm\b(?!:)", heading.lower()):
        return "hours"
    return UNCLEAR if units or {*words} & _CLOCK_PARTS or {*words} - _name(heading) else None


def _type_rank(heading: str) -> int | None:
    name = _name(heading)
    if not name & _TYPE or name & {*_NOT_A_TYPE, *_TIME, *UNIT_OF, *_CONFIDENCE}:
        return None
    if name <= _TYPE and "event" in name:
        return 0 if len(name) > 1 else 1
    # `class` and `name` often describe the object, and so yield to any word for the event.
    ranks = {"type": 1, "kind": 2, "label": 3, "class": 3, "name": 3}
    return ranks[name.pop()] if len(name) == 1 else 2 if "event" in name else 4


def _confidence_rank(heading: str) -> int | None:
    name = _name(heading)
    places = [place for place, word in enumerate(_CONFIDENCE) if word in name]
    return places[0] + len(_CONFIDENCE) * bool(name - {"event", *_CONFIDENCE}) if places else None
