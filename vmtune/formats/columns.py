"""Tables whose columns have names: supervision's CSVSink, CSV with a header, and data frames."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from vmtune.arrays import Floats, Ints
from vmtune.errors import InputError, notice
from vmtune.formats.classes import NO_CLASS, Scheme, class_column, not_classes
from vmtune.formats.limits import MAX_BOXES, refuse_past
from vmtune.formats.rows import Kind, Rows
from vmtune.formats.table import Place, Table
from vmtune.formats.timestamps import TIME, seconds_in

# Spellings in order of preference, in lower case and without punctuation.
FRAME = "frame frameindex framenumber frameid frameidx framenum frameno"
ID = "trackerid trackid objectid targetid id identity track"
SCORE = (
    "confidence score conf confidencescore confscore detectionconfidence detconf detectionscore detscore "
    "probability prob flag notignored mark consider valid active"
)
CLASS = (
    "classid class categoryid category cls clsid classidx classindex labelid label objectclass objecttype "
    "vehicletype type species classname categoryname labelname clsname"
)
CLASS_NAME = "name"
"""This heading may as well name the image or the object, so its cells decide."""
LEFT, TOP = "left xmin x1 xtl tlx x", "top ymin y1 ytl tly y"
WIDTH, HEIGHT = "w width", "h height"
CENTRE = "c{0} {0}c {0}center {0}centre center{0} centre{0} centroid{0} {0}mid mid{0}"
FORMS = (
    ("xyxy", (LEFT, TOP, "xmax x2 xbr brx right", "ymax y2 ybr bry bottom")),
    ("xyxy", ("x0", "y0", "x1", "y1")),
    ("cxcywh", (CENTRE.format("x"), CENTRE.format("y"), WIDTH, HEIGHT)),
    ("xywh", (LEFT, TOP, WIDTH, HEIGHT)),
)


def plain_names(header: Sequence[str]) -> list[str]:
    """Return the headings without case, punctuation, units, or the `.1` that pandas adds to a repeat."""
    names = [re.sub(r"\((?!cent).*\)|\[.*\]|\.\d+$|[\W_]", "", name.strip().casefold()) for name in header]
    if names[7:10] == ["x", "y", "z"] and "x" in names[:7]:
        names[7:9] = "worldx", "worldy"  # MOTChallenge's own header has x and y twice
    return names


def find_columns(header: Sequence[str], spellings: str) -> list[int]:
    plain = plain_names(header)
    return [plain.index(name) for name in spellings.split() if name in plain]


def find_column(header: Sequence[str], spellings: str) -> int | None:
    return next(iter(find_columns(header, spellings)), None)


def refuse_repeated(header: Sequence[str], origin: str) -> None:
    """Refuse a header in which a column that is read shares its name with another."""
    plain, (_, box) = plain_names(header), box_columns(header) or ("", [])
    for column in [
        *box,
        *(find_column(header, own) for own in (FRAME, ID, SCORE)),
        *find_columns(header, CLASS),
    ]:
        if column is not None and plain.count(plain[column]) > 1:
            raise InputError(
                f"{origin}: columns {column + 1} and {plain.index(plain[column], column + 1) + 1} are both "
                f"headed {header[column].strip()!r}; rename the one that is not to be read"
            )


def box_columns(header: Sequence[str]) -> tuple[str, list[int]] | None:
    """Return the form of the box and its four columns. Those marked as a box's, like `bbox_x`, come first."""
    plain = [name.removesuffix("px") for name in plain_names(header)]
    marked = [found[1] if (found := re.fullmatch(r"(?:bbox|bb|box)(.+)", name)) else "" for name in plain]
    for names in (marked, [own or name for own, name in zip(marked, plain)]):
        for form, parts in FORMS:
            columns = [column for part in parts if (column := find_column(names, part)) is not None]
            if len(columns) == 4:
                return form, columns
    return None


def read_columns(table: Table, kind: Kind) -> Rows:
    def find(spellings: str) -> int | None:
        return find_column(table.header[: table.width], spellings)

    if (box := box_columns(table.header[: table.width])) is None:
        raise InputError(
            f"{table.origin}: no box columns; name them left, top, width, height, or x_min, y_min, x_max, y_max"
        )
    if any(name.strip() for name in table.header[table.width :]) and table.width not in table.words:
        raise InputError(f"{table.place(0)}: {table.width} fields, where the header has {len(table.header)}")
    frame, names = find(FRAME), plain_names(table.header[: table.width])
    time = next((column for column, name in enumerate(names) if TIME.fullmatch(name)), None)
    if frame is None and time is None:
        raise InputError(
            f"{table.origin}: a frame column is needed, named frame, frame_index or frame_number, or a time; "
            "in supervision, custom_data={'frame': n} adds one"
        )
    ids, score = find(ID), find(SCORE)
    frames = seconds_in(table, time or 0) if frame is None else table.numbers(frame)
    classes, scheme = _classes(table, frames)
    if score is not None and "" in table.words.get(score, ()) and any(table.words[score]):
        notice(f"{table.origin}: some rows have no score, and are given 1")
    return Rows(
        origin=table.origin,
        place=table.place,
        format="supervision" if "tracker_id" in table.header else "named columns",
        frames=frames,
        is_timed=frame is None,
        ids=None if ids is None or kind is Kind.DETECTIONS else table.ids(ids),
        boxes=table.block(box[1]),
        form=box[0],
        scores=None if score is None else table.numbers(score, empty=1),
        classes=classes,
        scheme=scheme,
    )


def _classes(table: Table, frames: Floats) -> tuple[Ints | None, Scheme]:
    """Read the classes from a column of numbers, from one of names, or from one of each."""
    header = table.header[: table.width]
    loose = find_column(header, CLASS_NAME)
    found: dict[int, tuple[Ints, Scheme]] = {}
    for column in find_columns(header, f"{CLASS} {CLASS_NAME}"):
        classes, scheme = class_column(table, column)
        if classes is None and not found and column != loose:
            table.refuse(not_classes(table.lenient(column)), f"{header[column]} is no whole number or name")
        if classes is not None and (column != loose or (scheme.names and _recur(classes, frames))):
            found[column] = classes, scheme
    if not found:
        return None, Scheme()
    (classes, scheme), *_ = found.values()
    for column, (named, own) in found.items() if not scheme.names else ():
        if not own.names:
            continue
        both = np.flatnonzero((classes != NO_CLASS) & (named != NO_CLASS))
        pairs, rows = np.unique(classes[both] * 2**31 + named[both], return_index=True)
        if len(np.unique(pairs >> 31)) < len(pairs):  # one number has two names
            if plain_names(header)[column].endswith("name") and column != loose:
                return named, own
            continue
        classes, words = classes.copy(), table.words[column]
        for row in both[rows]:
            classes[(classes == NO_CLASS) & (named == named[row])] = classes[row]
        return classes, Scheme(
            {int(classes[row]): words[int(table.values[row, column])] for row in both[rows]}
        )
    return classes, scheme


def _recur(names: Ints, frames: Floats) -> bool:
    """Tell classes from the names of images, each of which stands in one frame and is alone there."""
    pairs = len(np.unique(np.unique(frames, return_inverse=True)[1] * 2**31 + names))
    return not 1 < pairs == len(np.unique(names)) == len(np.unique(frames))


def table_of(given: Any, origin: str) -> Table:
    """Make a table of a matrix, a structured array, a dict of columns, or a pandas, polars or pyarrow table."""

    def place(row: int) -> str:
        return f"{origin}, row {row + 1}"

    names = getattr(getattr(given, "dtype", None), "names", None) or getattr(given, "column_names", None)
    names = names or (list(given) if isinstance(given, dict) else getattr(given, "columns", None))
    header = [] if names is None else [str(name) for name in names]
    if repeated := next((name for name in header if header.count(name) > 1), None):
        raise InputError(f"{origin}: two columns are named {repeated!r}; rename one")
    try:
        if names is None:
            matrix = np.asarray(given)
            columns = list(matrix.T) if matrix.size else []
        else:
            columns = [np.asarray(given[name]) for name in names]
    except ValueError, TypeError:
        raise InputError(f"{origin}: not a table with rows of one length") from None
    if any(column.ndim != 1 or len(column) != len(columns[0]) for column in columns):
        raise InputError(f"{origin}: not a table with a row for each box and a value in each cell")
    return table_from_columns(columns, header, origin, place)


def table_from_columns(columns: Sequence[Any], header: Sequence[str], origin: str, place: Place) -> Table:
    """Make a table, in which None is an empty cell. So is NaN among ids, or in a named column of nothing else."""
    refuse_past(MAX_BOXES, len(columns[0]) if columns else 0, "boxes", origin)
    values, words = np.empty((len(columns[0]) if columns else 0, len(columns))), {}
    cells, ids = list(columns), find_column(header, ID)
    for index, column in enumerate(columns):
        if header and column.dtype.kind == "f":
            missing = np.isnan(column)
            if missing.any() and (index == ids or missing.all()):
                column = np.where(missing, None, column)
        if column.dtype.kind in "biuf":
            values[:, index] = column
        else:
            codes: dict[str, int] = {}
            cells[index] = ["" if cell is None else str(cell).strip() for cell in column]
            values[:, index] = [codes.setdefault(cell, len(codes)) for cell in cells[index]]
            words[index] = list(codes)
    return Table(origin, place, values, words, header, exact=cells.__getitem__)


def table_from_records(
    records: Sequence[Sequence[object]], header: list[str], origin: str, place: Place
) -> Table:
    """Make a table of the cells of JSON or XML, which may be of any type."""
    columns = [
        np.array(cells) if set(map(type, cells)) in ({int}, {float}) else np.fromiter(cells, object)
        for cells in zip(*records)
    ]
    return table_from_columns(columns, header, origin, place)
