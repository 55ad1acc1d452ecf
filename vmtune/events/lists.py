"""Lists of events as CSV: a type, a time and perhaps a confidence."""

import csv
import io
import re
from collections.abc import Iterable
from contextlib import suppress
from math import isfinite
from pathlib import Path

from vmtune.errors import InputError
from vmtune.events.clock import Clock
from vmtune.events.sheets import (
    Lines,
    Sheet,
    is_event_header,
    is_summary,
    type_column,
    type_key,
    type_of,
    without_summaries,
)
from vmtune.events.tallies import Tallies
from vmtune.events.tally_lists import read_tallies
from vmtune.events.timeline import Events
from vmtune.events.times import is_time, plain, read_times, seconds_of
from vmtune.formats.event_headings import Headings, words_of
from vmtune.formats.table import GROUPED, to_number

AGREEMENT = 1.0
"""The seconds by which two columns of times may differ, since mm:ss is often rounded down."""


def read_events(
    path: Path, clock: Clock, types: Iterable[str] = (), *, closed: bool = False
) -> Events | Tallies:
    """Read a list of events, or tallies. A type is spelled as in `types`, and with `closed` no other is allowed."""
    sheet, names = Sheet.read(path), {type_key(name): name for name in types}
    if tallies := read_tallies(sheet, clock, names, closed=closed):
        return tallies
    header, rows = _table(sheet, names)
    headings = Headings.of(header)
    column = type_column(path, header, rows, names)
    rows = without_summaries(sheet, rows, column, names)
    if sheet.delimiter != ",":
        _refuse_thousands(path, headings, rows, clock)
    kinds, confidences = [], []
    for line, cells in rows.items():
        try:
            kinds.append(type_of(cells[column], names, closed=closed))
            cell = plain(cells[headings.confidences[0]]) if headings.confidences else ""
            confidences.append(_confidence(cell, headings.percent))
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    return Events.of(kinds, _times(path, header, rows, clock), confidences)


def event_csv(events: Events) -> str:
    text = io.StringIO()
    # A leading apostrophe, which the reader drops, keeps a type from being taken for a comment or a total.
    types = events.types.tolist()
    known = {*map(type_key, types)}
    kinds = (
        f"'{kind}" if kind.startswith(("'", "#")) or is_summary(kind, known) else inert(kind)
        for kind in types
    )
    rows = zip(kinds, events.times.tolist(), events.confidences.tolist())
    csv.writer(text).writerows([("type", "seconds", "confidence"), *rows])
    return text.getvalue()


def inert(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def _table(sheet: Sheet, names: dict[str, str]) -> tuple[list[str], Lines]:
    """Return the header, which is made up if there is none, and the rows below it at its width."""
    path, rows = sheet.path, sheet.rows
    top = next((line for line, cells in rows.items() if is_event_header(cells)), 0)
    header = rows[top] if top else _assumed_header(path, rows)
    headings = Headings.of(header)
    for columns in (headings.types, [*headings.times], headings.confidences):
        if len({tuple(words_of(header[column])) for column in columns}) < len(columns):
            raise InputError(
                f"{path}, line {top}: two columns are headed {header[columns[-1]]!r}; rename one"
            )
    body = sheet.below(top, header)
    kinds = {*names, *(type_key(cells[headings.types[0]]) for cells in body.values())} - {""}
    for line, cells in rows.items():
        if line < top and kinds & {*map(type_key, cells)} and any(map(is_time, cells)):
            raise InputError(f"{path}, line {line}: an event stands above the header; move the header up")
    return header, body


def _assumed_header(path: Path, rows: Lines) -> list[str]:
    first = next(iter(rows.values()))
    has_time = any(map(is_time, first)) or re.search(r"\d", "".join(first[1:]))
    if not has_time or any(any(cells[2:]) for cells in rows.values()):
        raise InputError(
            f"{path}: no header names the type and the time; begin with one, such as type,seconds, "
            "or start,end,type,count for tallies"
        )
    return ["time", "type"] if is_time(first[0]) and not all(map(is_time, first[1:2])) else ["type", "time"]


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
            times = read_times(
                path, {line: plain(cells[column]) for line, cells in rows.items()}, stated, clock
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
                    meanings.append(seconds_of(plain(cells[other]), unit, clock))
            if meanings and min(abs(own - time) for own in meanings) > AGREEMENT:
                raise InputError(
                    f"{path}, line {line}: {header[column]!r} and {header[other]!r} give different times; "
                    "rename the column that does not say when the event happened"
                )
    return times


def _confidence(cell: str, percent: bool) -> float:
    value = to_number(cell.removesuffix("%") or "1") / (
        100 if cell.endswith("%") or (cell and percent) else 1
    )
    if not isfinite(value):
        raise InputError(f"the confidence {cell!r} is not a number")
    return value
