"""MOTChallenge text and its relatives: frame, id, box, a score or a flag, and perhaps a class."""

from dataclasses import replace

import numpy as np

from vmtune.arrays import Ints
from vmtune.errors import InputError, notice
from vmtune.formats.classes import MOT17, MOT20, VISDRONE, Scheme, class_column
from vmtune.formats.rows import Kind, Rows
from vmtune.formats.table import Table

SCHEMES = {"mot17": MOT17, "mot20": MOT20, "visdrone": VISDRONE}
MEANINGS = {
    "mot15": "a world coordinate, not a class",
    "mot17": "a MOT16/17 class",
    "mot20": "a MOT20 class",
    "visdrone": "a VisDrone category",
    "cvat": "a line of CVAT's labels.txt",
    "mot": "a class",
}


def read_mot(table: Table, kind: Kind, format: str | None, names: list[str], *, mot20: bool = False) -> Rows:
    """`names` are the lines of a CVAT labels.txt beside the file."""
    if table.width < 6:
        raise InputError(f"{table.place(0)}: {table.width} fields, but a row needs frame, id and a box of 4")
    classes, scheme = _classes(table)
    if format in (None, "mot"):
        format = "cvat" if names and classes is not None else _guess(table, classes, scheme, kind, mot20)
        if table.width > 7 and (table.values[:, 7] != -1).any() and not _only_ones(table, format):
            notice(
                f"{table.origin}: column 8 is read as {MEANINGS[format]}; {kind.option('format')} overrides that"
            )
    elif format in SCHEMES and kind is Kind.LABELS and classes is None:
        raise InputError(f"{table.origin}: column 8 holds no classes, which {format} labels have")
    if format == "cvat":
        scheme = Scheme({number: name for number, name in enumerate(names, 1) if name})
    rows = Rows(
        origin=table.origin,
        place=table.place,
        format=format or "mot",
        frames=table.numbers(0),
        ids=None if kind is Kind.DETECTIONS else table.ids(1),
        boxes=table.block(range(2, 6)),
        scores=table.numbers(6) if table.width > 6 else None,
    )
    if format == "mot15" or classes is None:
        return rows
    return replace(rows, classes=classes, scheme=SCHEMES.get(rows.format, scheme))


def _only_ones(table: Table, format: str) -> bool:
    """Every reading of such a column gives the same result."""
    return format != "cvat" and 7 not in table.words and bool((table.values[:, 7] == 1).all())


def _classes(table: Table) -> tuple[Ints | None, Scheme]:
    if table.width == 10 and (table.values[:, 7:9] == -1).all():
        classes, scheme = class_column(table, 9)  # where `write_tracks` puts a lone class
        return (classes, scheme) if classes is not None and np.ptp(classes) == 0 else (None, Scheme())
    return class_column(table, 7) if table.width > 7 else (None, Scheme())


def _guess(table: Table, classes: Ints | None, scheme: Scheme, kind: Kind, mot20: bool) -> str:
    if classes is None:
        return "mot15"
    if scheme.names:
        return "mot"
    if table.width == 10:
        if (table.lenient(8) > 2).any() or (table.lenient(8) < -1).any():
            return "mot15"  # neither a truncation nor a visibility, so a position
        if classes.max() <= 11 and np.isin(table.values[:, 8], (-1, 0, 1, 2)).all():
            return "mot" if kind is Kind.TRACKS else "visdrone"
    if kind is Kind.LABELS and classes.min() >= 1 and classes.max() <= 13:
        return "mot20" if mot20 else "mot17"
    return "mot"
