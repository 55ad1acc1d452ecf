"""Columns of numbers or words, from delimited text, with the place that each row came from."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import count, islice
from typing import Any

import numpy as np

from vmtune.arrays import Flags, Floats, Ints
from vmtune.errors import InputError
from vmtune.formats.limits import MAX_BOXES, MAX_LINE, refuse_past

Place = Callable[[int], str]
"""From a row's index to its place for a message, such as "det.txt, line 3"."""

FILLER = ' \t,;"\xa0\x1a'
TOP_LINES = 20
LEAST_FIELDS = 5
EXACT_IN_A_FLOAT = 2**53


@dataclass(frozen=True, eq=False)
class Table:
    origin: str
    place: Place
    values: Floats
    words: dict[int, list[str]] = field(default_factory=dict)
    """The distinct cells of each column that was read as text. Its values are places in this list."""
    header: Sequence[str] = ()
    exact: Callable[[int], Sequence[object]] | None = None
    """A column's cells before they were rounded to floats."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def width(self) -> int:
        return self.values.shape[1]

    def refuse(self, bad: Flags, problem: str) -> None:
        if bad.any():
            raise InputError(f"{self.place(int(bad.argmax()))}: {problem}")

    def lenient(self, column: int, empty: float = np.nan) -> Floats:
        """A column as numbers, with NaN for text."""
        if column not in self.words:
            return self.values[:, column]
        distinct = np.array([to_number(word) if word else empty for word in self.words[column]])
        return distinct[self.values[:, column].astype(np.int64)]

    def numbers(self, column: int, empty: float = np.nan) -> Floats:
        numbers = self.lenient(column, empty)
        self.refuse(
            ~np.isfinite(numbers), f"column {column + 1} is empty, text, NaN or infinite, not a number"
        )
        return numbers

    def block(self, columns: Sequence[int]) -> Floats:
        block = self.values.take(columns, axis=1)
        if self.words.keys().isdisjoint(columns) and np.isfinite(block).all():
            return block
        return np.column_stack([self.numbers(column) for column in columns])

    def ids(self, column: int) -> Ints:
        """An empty cell is id -1."""
        numbers = self.numbers(column, empty=-1)
        self.refuse(numbers != np.floor(numbers), "the id is not a whole number")
        if self.exact is None or np.abs(numbers).max(initial=0) < EXACT_IN_A_FLOAT:
            ids = numbers
        else:
            ids = np.array([int(Decimal(str(cell).strip() or -1)) for cell in self.exact(column)], object)
        self.refuse(np.abs(ids) >= 2**63, "the id is past the limit of 2^63 - 1")
        return ids.astype(np.int64)


def to_number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return np.nan


def lines_of(data: bytes, origin: object) -> list[str]:
    if b"\0" in data:
        raise InputError(f"{origin}: not UTF-8 text; save it as UTF-8, or as CSV UTF-8 in a spreadsheet")
    if len(data) > MAX_BOXES:
        refuse_past(MAX_BOXES, data.count(b"\n") or data.count(b"\r"), "lines", origin)
    return data.decode("utf-8-sig", errors="replace").splitlines()


def read_table(data: bytes, origin: str) -> Table:
    """Skips blank lines and titles, and keeps the header."""
    lines = lines_of(data, origin)
    rows = [line for line in lines if line.lstrip(FILLER)]
    refuse_past(MAX_LINE, max(map(len, rows), default=0), "characters in a line", origin)
    separator = _separator(rows[:TOP_LINES])
    if b"," in data and (separator == ";" or (separator == "\t" and b"." not in data)):
        rows = [row.replace(",", ".") for row in rows]
    top = [_fields(row, separator) for row in rows[:TOP_LINES]]
    skipped = next((index for index, fields in enumerate(top) if not _is_heading(fields)), len(top))
    header = max(reversed(top[:skipped]), key=len, default=[])
    if rows and skipped == len(top) and (skipped > 1 or len(header) < LEAST_FIELDS):
        raise InputError(f"{origin}: no row of numbers is here, from line 1 on")

    def place(row: int) -> str:
        numbers = (number for number, line in enumerate(lines, 1) if line.lstrip(FILLER))
        return f"{origin}, line {next(islice(numbers, skipped + row, None))}"

    table = parse_rows(rows[skipped:], separator, origin, place)
    return replace(table, header=header if len(header) >= LEAST_FIELDS else ())


def parse_rows(rows: list[str], separator: str | None, origin: str, place: Place) -> Table:
    if not rows:
        return Table(origin, place, np.empty((0, 0)))
    first = _fields(rows[0], separator)
    try:
        values, words = _load(
            rows, separator, [c for c, cell in enumerate(first) if np.isnan(to_number(cell))]
        )
    except ValueError:
        rows = _evened(rows, separator, place)
        try:
            values, words = _load(rows, separator, range(len(_fields(rows[0], separator))))
        except ValueError:
            raise InputError(f"{origin}: not a table; look for a stray quotation mark") from None
    if len(values) != len(rows):
        raise InputError(
            f"{place(next(i for i, row in enumerate(rows) if row.count(chr(34)) % 2))}: an open quote"
        )
    while values.shape[1] - 1 in words and not any(words[values.shape[1] - 1]):
        values = values[:, :-1]
    return Table(origin, place, values, words, exact=lambda c: [_fields(row, separator)[c] for row in rows])


def _load(rows: list[str], separator: str | None, text: Sequence[int]) -> tuple[Floats, dict[int, list[str]]]:
    codes: dict[int, dict[str, int]] = {column: defaultdict(count().__next__) for column in text}
    converters: Any = {column: code.__getitem__ for column, code in codes.items()}
    values = np.loadtxt(
        rows, delimiter=separator, converters=converters, quotechar='"', comments=None, ndmin=2
    )
    return values, {column: [word.strip().strip('"') for word in code] for column, code in codes.items()}


def _evened(rows: list[str], separator: str | None, place: Place) -> list[str]:
    """Rows may differ in their trailing separators, and in nothing else."""
    if len({len(_fields(row, separator)) for row in rows}) == 1:
        return rows
    rows = [row.rstrip(" \t,;\xa0\x1a") for row in rows]
    widths = [len(_fields(row, separator)) for row in rows]
    usual = max(Counter(widths).items(), key=lambda item: item[::-1])[0]
    for row, width in enumerate(widths):
        if width != usual:
            raise InputError(f"{place(row)}: {width} fields, where other rows have {usual}")
    return rows


def _fields(row: str, separator: str | None) -> list[str]:
    if '"' not in row:
        return row.split(separator)
    return next(
        csv.reader([row if separator else row.strip()], delimiter=separator or " ", skipinitialspace=True)
    )


def _separator(rows: list[str]) -> str | None:
    """None stands for any run of spaces and tabs."""
    bare = [re.sub(r'"[^"]*"', "x", row).strip() for row in rows[len(rows) // 2 :]]
    for separator in ";\t,":
        padding = separator == "\t" and any(re.search(r",\s*\t|\t\s*,|\d +-?\d", row) for row in bare)
        if not padding and any(row.count(separator) >= LEAST_FIELDS - 1 for row in bare):
            return separator
    return "," if any("," in row for row in bare) else None


def _is_heading(fields: list[str]) -> bool:
    cells = [cell.strip() for cell in fields if cell.strip()]
    if len(cells) >= LEAST_FIELDS and cells == [str(column) for column in range(len(cells))]:
        return True  # as pandas heads columns that have no names
    is_number = [not np.isnan(to_number(cell)) for cell in cells]
    return not any(is_number[:1]) and sum(is_number) < LEAST_FIELDS - 1
