"""What a header says about a table that may be MOTChallenge text."""

import re
from collections.abc import Sequence
from dataclasses import replace

from vmtune.errors import InputError, notice
from vmtune.formats.columns import (
    CLASS,
    CLASS_NAME,
    FRAME,
    HEIGHT,
    ID,
    LEFT,
    SCORE,
    TOP,
    WIDTH,
    box_columns,
    find_column,
    find_columns,
    plain_names,
)
from vmtune.formats.rows import Kind
from vmtune.formats.table import Table
from vmtune.formats.timestamps import TIME

_MAY_BE_A_CLASS = re.compile(r"x?|.*(class|cls|cat|label|type|kind|object|world|unused).*")


def in_mot_order(header: Sequence[str]) -> bool:
    """Tell whether every column that the header names stands where MOTChallenge text has it."""
    _, box = box_columns(header) or ("", None)
    frame, ids, score = (find_column(header, spellings) for spellings in (FRAME, ID, SCORE))
    if frame is None and header and TIME.fullmatch(plain_names(header)[0]):
        return False
    sides = (find_column(header[:6], spellings) for spellings in (LEFT, TOP, WIDTH, HEIGHT))
    if box is None and any(column not in (None, place) for place, column in enumerate(sides, 2)):
        return False
    return (
        box in (None, [2, 3, 4, 5])
        and (frame in (None, 0) and ids in (None, 1) and score in (None, 6))
        and find_columns(header, f"{CLASS} {CLASS_NAME}") in ([], [7])
        and find_column(header, CLASS_NAME) is None
    )


def without_other_columns(table: Table, kind: Kind) -> Table:
    """Keep columns 7 and 8 from being read as the score and the class where their headings say otherwise.

    A header that does not name the box either may be in another language, and says nothing.
    """
    if not box_columns(table.header):
        return table
    names, option = plain_names(table.header[: table.width]), kind.option("format")
    if any(names[6:7]) and find_column(table.header, SCORE) is None and kind is not Kind.TRACKS:
        values, meaning = table.lenient(6), "score" if kind is Kind.DETECTIONS else "flag"
        place = f"{table.origin}: column 7, {table.header[6].strip()!r},"
        if (values == 0).any() if kind is Kind.LABELS else not (abs(values) <= 1).all():
            raise InputError(
                f"{place} stands where MOTChallenge has the {meaning}; head it `{meaning}` if it is that, "
                f"and give {option} supervision if not"
            )
        if kind is Kind.DETECTIONS:
            notice(f"{place} is read as the score; {option} supervision overrides that")
    if names[7:] and not _MAY_BE_A_CLASS.fullmatch(names[7]) and find_column(table.header, CLASS) is None:
        notice(
            f"{table.origin}: column 8, {table.header[7].strip()!r}, is not read; head it `class` if it is one"
        )
        return replace(table, values=table.values[:, :7])
    return table
