"""Tallies as CSV: totals such as `in,7`, or a row for each interval, with the types down it or across it."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from math import inf

from vmtune.errors import InputError, doubt, notice
from vmtune.events.clock import Clock
from vmtune.events.intervals import range_of, read_intervals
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
from vmtune.events.spans import Span
from vmtune.events.tallies import Tallies
from vmtune.events.times import are_frames, is_time, plain, seconds_of
from vmtune.formats.event_headings import Headings, TallyHeadings, counted_type, unit_of

COUNT = re.compile(r"(\d{1,9})(?:[.,]0{1,2})?")
GROUPED_COUNT = re.compile(r"\d{1,3}(\s\d{3}|[.,'](?!000)\d{3})")
"""A count is whole, so such a mark sets off thousands. Only 7.000 may be either."""
EDGES = {"from": "start", "start": "start", "to": "end", "end": "end", "until": "end"}
"""Rows such as `from,0:30` state the stretch of the totals beside them."""

Entry = tuple[int, str, str]
"""A line's number, a type and its count, as they are written."""


def read_tallies(sheet: Sheet, clock: Clock, names: dict[str, str], *, closed: bool) -> Tallies | None:
    """Return None for a list of timed events."""
    if (table := _table(sheet, clock, names)) is None:
        return None
    header, rows = table
    headings, path = TallyHeadings.of(header), sheet.path
    if headings.kind is not None and headings.count is not None:
        column = type_column(path, header, rows, names) if Headings.of(header).types else headings.kind
        rows = without_summaries(sheet, rows, column, names)
        entries = [(line, cells[column], cells[headings.count]) for line, cells in rows.items()]
    else:
        rows = without_summaries(sheet, rows, 0, names)
        entries = [*_across(sheet, header, rows, names, closed=closed)]
    if not entries:
        raise InputError(
            f"{path}: no count of any type is below the header, as in type,count or minute,in,out"
        )
    rows = {line: rows[line] for line, _, _ in entries}
    whole = dict.fromkeys(rows, (0.0, clock.seconds or inf))
    spans = read_intervals(path, header, rows, clock) if headings.times else whole
    counts: dict[Span, Counter[str]] = {span: Counter() for span in sorted(spans.values())}
    for line, cell, count in entries:
        try:
            kind = type_of(cell, names, closed=closed)
            if kind in counts[spans[line]]:
                raise InputError(
                    f"{kind} is counted twice for the same time; give each row its start and end"
                )
            counts[spans[line]][kind] = _count(count)
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    types = tuple(dict.fromkeys(kind for own in counts.values() for kind in own))
    if len(counts) > 3 and all(earlier < later for earlier, later in pairwise(counts.values())):
        doubt(f"{path}: the counts only rise, as running totals do, but each is taken for its own interval")
    return Tallies(types, counts, has_stretch=bool(headings.times))


def _count(cell: str) -> int:
    if GROUPED_COUNT.fullmatch(cell):
        return int(re.sub(r"\D", "", cell))
    if not (found := COUNT.fullmatch(cell)):
        raise InputError(f"the count {cell!r} is not a whole number such as 7 or 7000")
    return int(found[1])


def _table(sheet: Sheet, clock: Clock, names: dict[str, str]) -> tuple[list[str], Lines] | None:
    """Return a tally's header, which is made up if there is none, and its rows."""
    edges = {
        line: (EDGES[key], cells[1])
        for line, cells in sheet.rows.items()
        if (key := type_key(cells[0]).rstrip(":")) in EDGES and key not in names
        if len(_filled(cells)) == 2 and is_time(cells[1])
    }
    if sorted(edge for edge, _ in edges.values()) != ["end", "start"]:
        edges = {}
    rest = {line: cells for line, cells in sheet.rows.items() if line not in edges}
    top = _header_line(rest, names)
    if not top:
        top, header = _assumed_header(sheet, rest, clock, names, has_stretch=bool(edges))
    else:
        header = rest[top]
    if not header:
        return None
    rows = {
        line: cells[: len(header)] for line, cells in sheet.below(top, header).items() if line not in edges
    }
    if is_event_header(header) and not _has_intervals(sheet, header, rows):
        return None
    for edge, cell in edges.values():
        header, rows = [*header, edge], {line: [*cells, cell] for line, cells in rows.items()}
    return header, rows


def _filled(cells: list[str]) -> list[str]:
    return cells[: max(at for at, cell in enumerate(cells) if cell) + 1] if any(cells) else []


def _header_line(rows: Lines, names: dict[str, str]) -> int:
    """Find the header of a tally or of timed events, or else return 0."""
    if top := next((line for line, cells in rows.items() if is_event_header(cells)), 0):
        return top
    for (line, cells), (_, below) in pairwise([*rows.items(), (0, [])]):
        headings = TallyHeadings.of(cells)
        if any(is_time(cell) or range_of(cell) for cell in cells):
            continue
        is_long = headings.kind is not None and headings.count is not None
        counted = [
            cell
            for at, (cell, count) in enumerate(zip(cells, below))
            if cell and COUNT.fullmatch(count) and at not in headings.times
        ]
        # A title also stands above numbers, but the row below it names its own type.
        is_plain = all(not cell or is_time(cell) or range_of(cell) for cell in below)
        is_known = any(type_key(counted_type(cell)) in names for cell in cells)
        if is_long or (counted and (is_plain or headings.end is not None)) or (is_known and headings.times):
            return line
    return 0


def _assumed_header(
    sheet: Sheet, rows: Lines, clock: Clock, names: dict[str, str], *, has_stretch: bool
) -> tuple[int, list[str]]:
    """Return the last line of any title, and a header for the rows, which is empty unless they are tallies."""
    top = 0
    for line, cells in rows.items():
        if len(_filled(cells)) > 1 or type_key(cells[0]) in names:
            break
        top = line
    body = [_filled(cells) for line, cells in rows.items() if line > top]
    shapes = {"".join(map(_shape, cells)) for cells in body if not is_summary(cells[0], set())}
    if len(shapes) != 1:
        # A first interval may start at a plain 0 among times on a clock.
        shapes = {re.sub("nt", "tt", shape) if shape[0] == "n" else shape for shape in shapes}
    headers = {
        "wn": "type,count",
        "nw": "count,type",
        "rwn": "interval,type,count",
        "wnr": "type,count,interval",
        "ttwn": "start,end,type,count",
        "nnwn": "start,end,type,count",
        "wntt": "type,count,start,end",
        "wttn": "type,start,end,count",
    }
    if len(shapes) != 1 or not (header := headers.get(shapes.pop(), "")):
        return 0, []
    if len(body[0]) > 2 or has_stretch:
        notice(f"{sheet.path} has no header, and is read as {header}")
    elif not _are_totals(sheet, body, header.split(","), clock):
        return 0, []
    return top, header.split(",")


def _shape(cell: str) -> str:
    """A letter for a whole number, any other time, a range of times, or a word."""
    return "n" if COUNT.fullmatch(cell) else "t" if is_time(cell) else "r" if range_of(cell) else "w"


def _are_totals(sheet: Sheet, body: list[list[str]], header: list[str], clock: Clock) -> bool:
    """`in,7` is a count, unless something shows that it is a time."""
    kinds, numbers = ([cells[header.index(part)] for cells in body] for part in ("type", "count"))
    if len({*map(type_key, kinds)}) < len(kinds) or not all(map(str.isdecimal, numbers)):
        return False
    if clock.unit or are_frames([*map(float, numbers)], clock):
        notice(
            f"{sheet.path}: {','.join(body[0])} is read as a time; for a count, begin the file with type,count"
        )
        return False
    notice(
        f"{sheet.path}: {','.join(body[0])} is read as a count; for a time, begin the file with type,seconds"
    )
    return True


def _has_intervals(sheet: Sheet, header: list[str], rows: Lines) -> bool:
    """Timed events may have a `count` too, such as a running one. Only intervals make them tallies."""
    headings = TallyHeadings.of(header)
    if headings.count is None or not headings.times:
        return False
    at = headings.times[0]
    cells = {own[at] for own in rows.values() if is_time(own[at]) or range_of(own[at])}
    has_ends = len(headings.times) > 1 or all(map(range_of, cells))
    numbers_rows = type_key(header[headings.count]) in ("n", "number")
    if not numbers_rows and (
        len(headings.times) > 1 or (cells and (has_ends or _are_regular(cells, unit_of(header[at]))))
    ):
        return True
    if cells and (has_ends or not numbers_rows):
        notice(
            f"{sheet.path}: each row is read as one event, and {header[headings.count]!r} is not read; "
            "tallies have the columns start,end,type,count"
        )
    return False


def _are_regular(cells: set[str], unit: str | None) -> bool:
    """Whether times are whole minutes or hours, or go in equal steps from 0, as those of events never do."""
    if unit in ("minutes", "hours") and all(map(str.isdecimal, cells)):
        return True
    with suppress(InputError):
        times = sorted(seconds_of(plain(cell), "seconds", Clock()) for cell in cells)
        return times[0] == 0 and len({later - earlier for earlier, later in pairwise(times)}) == 1
    return False


def _across(
    sheet: Sheet, header: list[str], rows: Lines, names: dict[str, str], *, closed: bool
) -> Iterator[Entry]:
    """Read a column for each type. A blank among counts is 0, and a row of blanks was not counted."""
    times = TallyHeadings.of(header).times
    types = {
        at: cell if type_key(cell) in names else counted_type(cell)
        for at, cell in enumerate(header)
        if cell and at not in times
    }
    if len(types) == len(names) == 1 and TallyHeadings.of(header).count in types:
        types = dict.fromkeys(types, *names.values())
    # Nobody counted a type whose whole column is blank.
    types = {at: kind for at, kind in types.items() if any(cells[at] for cells in rows.values())}
    known = {at for at, kind in types.items() if type_key(kind) in names}
    numeric = {at for at in types if any(COUNT.fullmatch(cells[at]) for cells in rows.values())}
    read = known | {at for at in numeric if not (closed and known) and not is_summary(types[at], set())}
    if left := [header[at] for at in sorted(numeric - read)]:
        notice(f"{sheet.path}: left out the columns that name no type of event: {', '.join(left)}")
    for line, cells in rows.items():
        if any(cells[at] for at in read):
            yield from ((line, types[at], cells[at] or "0") for at in sorted(read))
