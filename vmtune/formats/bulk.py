"""Large, tidy tables, which pyarrow parses several times faster than NumPy."""

import numpy as np

from vmtune.arrays import Floats

type Cells = tuple[Floats, dict[int, list[str]]]
"""The `values` and `words` of a table."""


def parse_bulk(data: memoryview, separator: str, width: int, text: list[int]) -> Cells | None:
    """Parse the rows, or return None if any differs in form from the first."""
    import pyarrow as pa
    from pyarrow import csv

    coded = pa.dictionary(pa.int32(), pa.string())
    types = {str(column): coded if column in text else pa.float64() for column in range(width)}
    try:
        table = csv.read_csv(
            pa.py_buffer(data),
            csv.ReadOptions(column_names=list(types), use_threads=False),
            csv.ParseOptions(delimiter=separator),
            csv.ConvertOptions(column_types=types, null_values=[]),
        ).unify_dictionaries()
    except pa.ArrowInvalid:
        return None
    values = np.empty((table.num_rows, width), order="F")
    for index, column in enumerate(table.columns):
        # By DLPack, since `to_numpy` imports pandas where that is installed.
        chunks = [np.from_dlpack(chunk.indices if index in text else chunk) for chunk in column.chunks]
        np.concatenate(chunks, out=values[:, index])
    words = {index: table[index].chunk(0).dictionary.to_pylist() for index in text}
    del table, column, chunks
    pa.default_memory_pool().release_unused()  # it would keep as much as the table took
    return values, words
