"""Tables whose columns have names: supervision's CSVSink, CSV with a header, and data frames."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from vmtune.errors import InputError, notice
from vmtune.formats.classes import Scheme, class_column
from vmtune.formats.limits import MAX_BOXES, refuse_past
from vmtune.formats.rows import Kind, Rows
from vmtune.formats.table import Place, Table

# Spellings in order of preference, in lower case and without punctuation.
FRAME = "frame frameindex framenumber frameid frameidx framenum frameno"
ID = "trackerid trackid objectid targetid id identity track"
SCORE = "confidence score conf flag notignored"
CLASS = "classid class categoryid category cls label"
CLASS_NAME = "classname name"
LEFT, TOP = "bbleft bboxleft left xmin x1 xtl x", "bbtop bboxtop top ymin y1 ytl y"
WIDTH, HEIGHT = "bbwidth bboxwidth width w", "bbheight bboxheight height h"
FORMS = {
    "xyxy": (LEFT, TOP, "xmax x2 xbr right", "ymax y2 ybr bottom"),
    "cxcywh": (
        "cx xc xcenter xcentre centerx centrex",
        "cy yc ycenter ycentre centery centrey",
        WIDTH,
        HEIGHT,
    ),
    "xywh": (LEFT, TOP, WIDTH, HEIGHT),
}


def find_column(header: Sequence[str], spellings: str) -> int | None:
    plain = [re.sub(r"\(.*\)|[\W_]", "", name.casefold()) for name in header]
    return next((plain.index(name) for name in spellings.split() if name in plain), None)


def box_columns(header: Sequence[str]) -> tuple[str, list[int]] | None:
    for form, parts in FORMS.items():
        found = [column for part in parts if (column := find_column(header, part)) is not None]
        if len(found) == 4:
            return form, found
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
    if (frame := find(FRAME)) is None:
        raise InputError(
            f"{table.origin}: a frame column is needed, named frame, frame_index or frame_number; "
            "in supervision, custom_data={'frame': n} adds one"
        )
    ids, score, number, name = map(find, (ID, SCORE, CLASS, CLASS_NAME))
    classes, scheme = (None, Scheme()) if number is None else class_column(table, number)
    if name is not None and (named := class_column(table, name))[1].names:
        if classes is None:
            classes, scheme = named
        else:
            numbers, rows = np.unique(classes, return_index=True)
            scheme = Scheme(
                {int(n): table.words[name][int(table.values[r, name])] for n, r in zip(numbers, rows)}
            )
    if score is not None and "" in table.words.get(score, ()) and any(table.words[score]):
        notice(f"{table.origin}: some rows have no score, and are given 1")
    return Rows(
        origin=table.origin,
        place=table.place,
        format="supervision" if "tracker_id" in table.header else "named columns",
        frames=table.numbers(frame),
        ids=None if ids is None or kind is Kind.DETECTIONS else table.ids(ids),
        boxes=table.block(box[1]),
        form=box[0],
        scores=None if score is None else table.numbers(score, empty=1),
        classes=classes,
        scheme=scheme,
    )


def table_of(given: Any, origin: str) -> Table:
    """From a matrix, a structured array, a dict of columns, or a pandas, polars or pyarrow table."""

    def place(row: int) -> str:
        return f"{origin}, row {row + 1}"

    names = getattr(getattr(given, "dtype", None), "names", None) or getattr(given, "column_names", None)
    names = names or (list(given) if isinstance(given, dict) else getattr(given, "columns", None))
    try:
        if names is None:
            matrix = np.asarray(given)
            columns = list(matrix.T) if matrix.size else []
        else:
            columns = [np.asarray(given[name]) for name in names]
    except (ValueError, TypeError):
        raise InputError(f"{origin}: not a table with rows of one length") from None
    if any(column.ndim != 1 or len(column) != len(columns[0]) for column in columns):
        raise InputError(f"{origin}: not a table with a row for each box and a value in each cell")
    header = [] if names is None else [str(name) for name in names]
    return table_from_columns(columns, header, origin, place)


def table_from_columns(columns: Sequence[Any], header: Sequence[str], origin: str, place: Place) -> Table:
    """None is an empty cell. So is NaN among ids, and a named column of nothing else."""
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
    """From the cells of JSON or XML, which may be of any type."""
    columns = [
        np.array(cells) if set(map(type, cells)) in ({int}, {float}) else np.fromiter(cells, object)
        for cells in zip(*records)
    ]
    return table_from_columns(columns, header, origin, place)
