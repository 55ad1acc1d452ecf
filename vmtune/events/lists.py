"""Lists of events as CSV: a type, a time and perhaps a confidence."""

import csv
import io
import re
from collections.abc import Iterable
from contextlib import suppress
from math import isfinite
from pathlib import Path

from vmtune.errors import InputError, notice, unknown
from vmtune.events.clock import Clock
from vmtune.events.rules import NOTHING
from vmtune.events.timeline import Events
from vmtune.formats.classes import name_key
from vmtune.formats.event_headings import UNCLEAR, UNIT_OF, Headings, words_of
from vmtune.formats.limits import read_bytes
from vmtune.formats.table import GROUPED, to_number
from vmtune.formats.text import lines_of
from vmtune.metrics.families import spelling

CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]\d(?:\.\d+)?)")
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
SUMMARY = re.compile(r"\b((grand-|sub-?)?totals?|sum|count|average|mean|overall)\b")
AGREEMENT = 1.0
"""The seconds by which two columns of times may differ, since mm:ss is often rounded down."""

Lines = dict[int, list[str]]
"""The cells of each row, by its line number."""


def read_events(path: Path, clock: Clock, types: Iterable[str] = (), *, closed: bool = False) -> Events:
    """Read a list of events. A type is spelled as in `types`, and with `closed` no other is allowed."""
    names = {_key(name): name for name in types}
    lines = lines_of(read_bytes(path), path)
    delimiter = max("\t;,", key=lambda mark: sum(mark in line for line in lines))
    header, rows = _table(path, _cells(path, lines, delimiter), names)
    headings = Headings.of(header)
    column = _type_column(path, header, rows, names)
    marked = {line for line in rows if lines[line - 1].startswith(("'", "\"'"))}
    rows = _without_summaries(path, rows, column, names, marked)
    if delimiter != ",":
        _refuse_thousands(path, headings, rows, clock)
    kinds, confidences = [], []
    for line, cells in rows.items():
        try:
            kind = cells[column]
            if _key(kind) in ("", NOTHING):
                raise InputError("the event has no type")
            if closed and _key(kind) not in names:
                raise unknown("event type", kind, names.values())
            kinds.append(names.setdefault(_key(kind), kind))
            cell = _plain(cells[headings.confidences[0]]) if headings.confidences else ""
            confidences.append(_confidence(cell, headings.percent))
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    return Events.of(kinds, _times(path, header, rows, clock), confidences)


def event_csv(events: Events) -> str:
    text = io.StringIO()
    # A leading apostrophe, which the reader drops, keeps a type from being taken for a comment or a total.
    types = events.types.tolist()
    known = {*map(_key, types)}
    kinds = (
        f"'{kind}" if kind.startswith(("'", "#")) or _is_summary(kind, known) else inert(kind)
        for kind in types
    )
    rows = zip(kinds, events.times.tolist(), events.confidences.tolist())
    csv.writer(text).writerows([("type", "seconds", "confidence"), *rows])
    return text.getvalue()


def inert(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def _key(kind: str) -> str:
    return spelling(name_key(kind))


def _cells(path: Path, lines: list[str], delimiter: str) -> Lines:
    try:
        reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
        rows, last = {}, 0
        for cells in reader:
            # A note may span lines, but a quotation mark that is left open swallows the events after it.
            if "".join(lines[last : reader.line_num]).count('"') % 2 and reader.line_num > last + 1:
                raise InputError(f"{path}, line {last + 1}: a quotation mark is not closed")
            rows[last + 1], last = [cell.strip() for cell in cells], reader.line_num
    except csv.Error as error:
        raise InputError(f"{path}: {error}") from None
    return {
        line: [cell.removeprefix("'") for cell in cells]
        for line, cells in rows.items()
        if any(cells) and (not cells[0].startswith("# ") or _is_header(cells))
    }


def _is_header(cells: list[str]) -> bool:
    headings = Headings.of(cells)
    return bool(headings.types and headings.times) and not any(map(_is_time, cells))


def _table(path: Path, rows: Lines, names: dict[str, str]) -> tuple[list[str], Lines]:
    """Return the header, which is made up if there is none, and the rows below it at its width."""
    if not rows:
        raise InputError(f"{path}: the file is empty; a list with no events has a header, such as type,time")
    top = next((line for line, cells in rows.items() if _is_header(cells)), 0)
    header = rows[top] if top else _assumed_header(path, rows)
    headings = Headings.of(header)
    for columns in (headings.types, [*headings.times], headings.confidences):
        if len({tuple(words_of(header[column])) for column in columns}) < len(columns):
            raise InputError(
                f"{path}, line {top}: two columns are headed {header[columns[-1]]!r}; rename one"
            )
    body = {line: cells for line, cells in rows.items() if line > top and cells != header}
    for line, cells in body.items():
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {line}: more fields than the header has; is a decimal comma unquoted?"
            )
        cells += [""] * (len(header) - len(cells))
    kinds = {*names, *(_key(cells[headings.types[0]]) for cells in body.values())} - {""}
    for line, cells in rows.items():
        if line < top and kinds & {*map(_key, cells)} and any(map(_is_time, cells)):
            raise InputError(f"{path}, line {line}: an event stands above the header; move the header up")
    return header, body


def _assumed_header(path: Path, rows: Lines) -> list[str]:
    first = next(iter(rows.values()))
    has_time = any(map(_is_time, first)) or re.search(r"\d", "".join(first[1:]))
    if not has_time or any(any(cells[2:]) for cells in rows.values()):
        raise InputError(
            f"{path}: no header names the type and the time; begin with one, such as type,seconds"
        )
    return ["time", "type"] if _is_time(first[0]) and not all(map(_is_time, first[1:2])) else ["type", "time"]


def _type_column(path: Path, header: list[str], rows: Lines, names: dict[str, str]) -> int:
    """Of columns whose headings fit equally, take the one with known types, or else the one with words."""
    cells = {column: [_key(row[column]) for row in rows.values()] for column in Headings.of(header).types}
    columns = (
        [column for column, own in cells.items() if names.keys() & own]
        or [column for column, own in cells.items() if not all(map(_is_time, own))]
        or [*cells]
    )
    if other := next((column for column in columns if cells[column] != cells[columns[0]]), None):
        raise InputError(
            f"{path}: {header[columns[0]]!r} and {header[other]!r} may each be the event's type; "
            "head the right one `event type`"
        )
    return columns[0]


def _is_summary(cell: str, kinds: set[str]) -> bool:
    rest, found = SUMMARY.subn("", "-".join(re.findall(r"[^\W_]+", cell.lower())))
    return bool(found) and (rest.strip("-") in ("", "events") or rest.strip("-") in kinds)


def _without_summaries(
    path: Path, rows: Lines, column: int, names: dict[str, str], marked: set[int]
) -> Lines:
    """Leave out rows such as `Total` and `Total in`, unless that is a known type or is marked as text."""
    kinds, kept = {*names, *(_key(cells[column]) for cells in rows.values())}, {}
    for line, cells in rows.items():
        is_event = line in marked or _key(cells[column]) in names
        if not is_event and _is_summary(cells[column] or next(filter(None, cells), ""), kinds):
            notice(f"{path}, line {line}: left out, since it sums up the list and is no event")
        else:
            kept[line] = cells
    return kept


def _refuse_thousands(path: Path, headings: Headings, rows: Lines, clock: Clock) -> None:
    """Refuse 1.500 where it may well be 1500: among whole numbers, or in a unit that is counted in them."""
    column, stated = next(iter(headings.times.items()))
    marked = {line: cells[column] for line, cells in rows.items() if re.search(r"[.,:]", cells[column])}
    if not marked or not all(map(GROUPED.fullmatch, marked.values())):
        return
    unit = stated or clock.unit
    largest = 1000 * max(map(float, marked.values()))
    fits_as_whole = len(marked) < len(rows) and largest <= (clock.seconds or largest)
    if fits_as_whole or unit in ("frames", "milliseconds", "microseconds", "nanoseconds"):
        line, cell = next(iter(marked.items()))
        raise InputError(
            f"{path}, line {line}: the point in {cell} may mark thousands; write {cell.replace('.', '')} or {cell}0"
        )


def _times(path: Path, header: list[str], rows: Lines, clock: Clock) -> list[float]:
    """Return each row's seconds, from the first column of times that can be read. The others must agree."""
    units, faults = Headings.of(header).times, []
    for column, stated in units.items():
        try:
            times = _column(
                path, {line: _plain(cells[column]) for line, cells in rows.items()}, stated, clock
            )
            break
        except InputError as error:
            faults.append(error)
    else:
        raise faults[0]
    for other in units.keys() - {column}:
        for (line, cells), time in zip(rows.items(), times):
            meanings = []
            for unit in [units[other]] if units[other] else ["seconds", "frames", "milliseconds"]:
                with suppress(InputError):
                    meanings.append(_seconds(_plain(cells[other]), unit, clock))
            if meanings and min(abs(own - time) for own in meanings) > AGREEMENT:
                raise InputError(
                    f"{path}, line {line}: {header[column]!r} and {header[other]!r} give different times; "
                    "rename the column that does not say when the event happened"
                )
    return times


def _column(path: Path, cells: dict[int, str], stated: str | None, clock: Clock) -> list[float]:
    unit = clock.unit or stated if stated in (None, UNCLEAR) else stated
    unit, times = unit or _evident_unit(path, cells.values(), clock), []
    for line, cell in cells.items():
        try:
            times.append(_seconds(cell, unit, clock))
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    return times


def _plain(cell: str) -> str:
    """Turn a decimal comma into a point. One before three digits may mark thousands, and is left to be refused."""
    return cell.lower() if re.fullmatch(r"[1-9]\d{0,2},\d{3}\D*", cell) else cell.lower().replace(",", ".")


def _is_time(cell: str) -> bool:
    return bool(CLOCK.fullmatch(_plain(cell)) or NUMBER.fullmatch(_plain(cell)))


def _evident_unit(path: Path, cells: Iterable[str], clock: Clock) -> str | None:
    """Tell the unit from the numbers: frames are whole, and seconds end with the clip."""
    plain = [float(found[1]) for cell in cells if (found := NUMBER.fullmatch(cell)) and not found[2]]
    if any(value % 1 for value in plain):
        return "seconds"
    if plain and clock.seconds and clock.fps and 2 * clock.seconds < max(plain) <= clock.seconds * clock.fps:
        notice(
            f"{path}: the times run far past the clip's {clock.seconds:.0f} s, so they are taken as frames"
        )
        return "frames"
    return None


def _seconds(cell: str, unit: str | None, clock: Clock) -> float:
    if found := CLOCK.fullmatch(cell):
        seconds = 3600 * float(found[1] or 0) + 60 * float(found[2]) + float(found[3])
        seconds *= 60 if unit == "hours" and not found[1] else 1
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


def _confidence(cell: str, percent: bool) -> float:
    value = to_number(cell.removesuffix("%") or "1") / (
        100 if cell.endswith("%") or (cell and percent) else 1
    )
    if not isfinite(value):
        raise InputError(f"the confidence {cell!r} is not a number")
    return value
