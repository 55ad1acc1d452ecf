"""Rows of numbers in a text file, each with the line that it came from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vmtune.arrays import Flags, Floats
from vmtune.errors import InputError


@dataclass(frozen=True)
class Table:
    path: Path
    values: Floats
    lines: list[int]

    def refuse(self, bad: Flags, problem: str) -> None:
        if bad.any():
            raise InputError(f"{self.path}, line {self.lines[bad.argmax()]}: {problem}")


def read_table(path: Path, least_columns: int) -> Table:
    text = path.read_text(encoding="utf-8-sig", errors="replace").replace(",", " ")
    rows = {number: line for number, line in enumerate(text.splitlines(), 1) if line.strip()}
    if not rows:
        return Table(path, np.empty((0, least_columns)), [])
    try:
        table = Table(path, np.loadtxt(rows.values(), ndmin=2, comments=None), list(rows))
    except ValueError:
        raise _first_bad_row(path, rows) from None
    if table.values.shape[1] < least_columns:
        raise InputError(f"{path}, line {table.lines[0]}: a row needs at least {least_columns} fields")
    table.refuse(~np.isfinite(table.values.sum(axis=1)), "a value is NaN or infinite")
    return table


def _first_bad_row(path: Path, rows: dict[int, str]) -> InputError:
    width = len(next(iter(rows.values())).split())
    for number, line in rows.items():
        fields = line.split()
        if len(fields) != width:
            return InputError(f"{path}, line {number}: {len(fields)} fields, where the first row has {width}")
        try:
            np.array(fields, float)
        except ValueError:
            return InputError(f"{path}, line {number}: a field is not a number")
    return InputError(f"{path}: not a table of numbers")
