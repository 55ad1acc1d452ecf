"""JSON with an object for each box, whose keys are a table's headings, as supervision's JSONSink writes it."""

import re
from dataclasses import replace

from vmtune.errors import InputError
from vmtune.formats import columns
from vmtune.formats.limits import MAX_LINE
from vmtune.formats.rows import BoxFile, Format, Kind, Rows, no_rows
from vmtune.formats.strict_json import objects_in, parse_json

NAME = "supervision-json"
SPELLINGS = " ".join([columns.FRAME, columns.ID, columns.SCORE, columns.CLASS, columns.CLASS_NAME])


def _has_records(file: BoxFile) -> bool:
    first = file.data[:MAX_LINE].partition(b"}")[0].decode(errors="replace")
    keys = re.findall(r'"([^"]*)"\s*:', first)
    return file.opening.startswith("[") and "bbox" not in keys and columns.box_columns(keys) is not None


def _read(file: BoxFile, kind: Kind) -> Rows:
    origin, content = file.origin, parse_json(file.data, file.origin)
    if content != (entries := objects_in(content)):
        raise InputError(f"{origin}: not supervision's JSON, which is a list with an object for each box")
    if not entries:
        return no_rows(origin, NAME)
    keys = list(dict.fromkeys(key for entry in entries for key in entry))
    columns.refuse_repeated(keys, origin)
    # Other keys may hold whole masks or embeddings.
    _, box = columns.box_columns(keys) or ("", [])
    header = [keys[column] for column in sorted({*box, *columns.find_columns(keys, SPELLINGS)})]
    records = [[*map(entry.get, header)] for entry in entries]
    table = columns.table_from_records(records, header, origin, lambda row: f"{origin}, entry {row + 1}")
    return replace(columns.read_columns(table, kind), format=NAME)


FORMAT = Format(NAME, _has_records, _read)
