"""The rows and cells of a CSV of events or tallies, and the names of types in them."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

from vmtune.errors import InputError, notice, unknown
from vmtune.events.rules import NOTHING
from vmtune.events.times import is_time
from vmtune.formats.classes import name_key
from vmtune.formats.event_headings import Headings
from vmtune.formats.limits import read_bytes
from vmtune.formats.text import lines_of
from vmtune.metrics.families import spelling

SUMMARY = re.compile(r"\b((grand-|sub-?)?totals?|sum|count|average|mean|overall)\b")

Lines = dict[int, list[str]]
"""The cells of each row, by its line number."""


@dataclass(frozen=True)
class Sheet:
    path: Path
    rows: Lines
    delimiter: str
    marked: set[int]
    """The lines that begin with an apostrophe, which marks text in a spreadsheet."""

    @staticmethod
    def read(path: Path) -> Sheet:
        lines = lines_of(read_bytes(path), path)
        delimiter = max("\t;,", key=lambda mark: sum(mark in line for line in lines))
        rows = _cells(path, lines, delimiter)
        if not rows:
            raise InputError(
                f"{path}: the file is empty; a list with no events has a header, such as type,time"
            )
        return Sheet(
            path, rows, delimiter, {line for line in rows if lines[line - 1].startswith(("'", "\"'"))}
        )

    def below(self, top: int, header: list[str]) -> Lines:
        """Return the rows below the header's line, at its width."""
        body = {line: cells for line, cells in self.rows.items() if line > top and cells != header}
        for line, cells in body.items():
            if any(cells[len(header) :]):
                raise InputError(
                    f"{self.path}, line {line}: more fields than the header has; is a decimal comma unquoted?"
                )
        return {line: cells + [""] * (len(header) - len(cells)) for line, cells in body.items()}


def type_of(cell: str, names: dict[str, str], *, closed: bool) -> str:
    """Spell a type as in `names`, which gains any new one unless it is `closed`."""
    if type_key(cell) in ("", NOTHING):
        raise InputError("the event has no type")
    if closed and type_key(cell) not in names:
        raise unknown("event type", cell, names.values())
    return names.setdefault(type_key(cell), cell)


def type_key(kind: str) -> str:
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
        if any(map(str.isalnum, "".join(cells))) and (not cells[0].startswith("# ") or is_event_header(cells))
    }


def is_event_header(cells: list[str]) -> bool:
    headings = Headings.of(cells)
    return bool(headings.types and headings.times) and not any(map(is_time, cells))


def type_column(path: Path, header: list[str], rows: Lines, names: dict[str, str]) -> int:
    """Of columns whose headings fit equally, take the one with known types, or else the one with words."""
    cells = {column: [type_key(row[column]) for row in rows.values()] for column in Headings.of(header).types}
    columns = (
        [column for column, own in cells.items() if names.keys() & own]
        or [column for column, own in cells.items() if not all(map(is_time, own))]
        or [*cells]
    )
    if other := next((column for column in columns if cells[column] != cells[columns[0]]), None):
        raise InputError(
            f"{path}: {header[columns[0]]!r} and {header[other]!r} may each be the event's type; "
            "head the right one `event type`"
        )
    return columns[0]


def is_summary(cell: str, kinds: set[str]) -> bool:
    rest, found = SUMMARY.subn("", "-".join(re.findall(r"[^\W_]+", cell.lower())))
    return bool(found) and (rest.strip("-") in ("", "events") or rest.strip("-") in kinds)


def without_summaries(sheet: Sheet, rows: Lines, column: int, names: dict[str, str]) -> Lines:
    """Leave out rows such as `Total` and `Total in`, unless that is a known type or is marked as text."""
    kinds, kept = {*names, *(type_key(cells[column]) for cells in rows.values())}, {}
    for line, cells in rows.items():
        is_event = line in sheet.marked or type_key(cells[column]) in names
        if not is_event and is_summary(cells[column] or next(filter(None, cells), ""), kinds):
            notice(f"{sheet.path}, line {line}: left out, since it sums up the list and is no event")
        else:
            kept[line] = cells
    return kept
