"""Writing tracks that come frame by frame, in memory that does not grow with their number of boxes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import NamedTuple

import numpy as np

from vmtune.arrays import Flags, Floats, Ints
from vmtune.formats.classes import Scheme
from vmtune.formats.writing import lines_of_tracks, write_class_file
from vmtune.outputs import Output

ROW = np.dtype([("frame", "i8"), ("id", "i8"), ("box", "f8", 4), ("class", "i8")])
BLOCK_ROWS = 2**12


class FrameRows(NamedTuple):
    """The tracks of one frame, which is counted from 1."""

    frame: int
    ids: Ints
    boxes: Floats
    classes: Ints | None
    """Of each track's latest detection."""
    is_detected: Flags
    tracked_classes: Ints | None
    """As the tracker has them, so with one number for merged classes."""


class Written(NamedTuple):
    tracks: int
    boxes: int


def write_as_they_come(
    frames: Iterable[FrameRows], output: Output, names: Mapping[int, str], *, is_one_class: bool
) -> Written:
    """Add each frame to the file itself, where a reader can follow it, and where it stays if the stream fails.

    An earlier file is replaced only once the first frame has come.
    """
    tracks = boxes = 0
    with ExitStack() as stack:
        append = None
        for rows in frames:
            if append is None:
                stack.callback(write_class_file, output, Scheme(names) if names else None)
                append = stack.enter_context(output.appending())
            numbers = [rows.frame] * len(rows.ids)
            append(
                "".join(
                    lines_of_tracks(numbers, rows.ids, rows.boxes, rows.classes, is_one_class=is_one_class)
                )
            )
            tracks, boxes = max([tracks, *rows.ids.tolist()]), boxes + len(rows.ids)
    return Written(tracks, boxes)


def write_when_complete(
    frames: Iterable[FrameRows], output: Output, names: Mapping[int, str], merged: tuple[tuple[int, ...], ...]
) -> Written:
    """Write the file that `write_boxes` gives for all these rows.

    They wait on disk, since the column for the classes, and the class that most of a track's detections
    have among `merged` ones, are known only at the end.
    """
    votes, ids, count, has_classes = Counter[tuple[int, int]](), set[int](), 0, False
    with TemporaryFile() as spill:
        for rows in frames:
            table = np.zeros(len(rows.ids), ROW)
            table["frame"], table["id"], table["box"] = rows.frame, rows.ids, rows.boxes
            if rows.classes is not None:
                table["class"] = rows.classes if rows.tracked_classes is None else rows.tracked_classes
                has_classes, is_vote = True, rows.is_detected & bool(merged)
                votes.update(zip(rows.ids[is_vote].tolist(), rows.classes[is_vote].tolist()))
            ids.update(rows.ids.tolist())
            count += len(table)
            spill.write(table.tobytes())

        def blocks() -> Iterator[np.ndarray]:
            spill.seek(0)
            while content := spill.read(BLOCK_ROWS * ROW.itemsize):
                yield _with_voted_classes(np.frombuffer(content, ROW).copy(), merged, votes)

        is_one_class = (
            len({number for block in blocks() for number in np.unique(block["class"]).tolist()}) == 1
        )
        output.write_text(
            line
            for block in blocks()
            for line in lines_of_tracks(
                block["frame"].tolist(),
                block["id"],
                block["box"],
                block["class"] if has_classes else None,
                is_one_class=is_one_class,
            )
        )
    write_class_file(output, Scheme(names) if has_classes and names else None)
    return Written(len(ids), count)


def _with_voted_classes(
    table: np.ndarray, merged: tuple[tuple[int, ...], ...], votes: Counter[tuple[int, int]]
) -> np.ndarray:
    for group in merged:
        rows = np.flatnonzero(table["class"] == group[0])
        counts = [[votes[track, number] for track in table["id"][rows].tolist()] for number in group]
        table["class"][rows] = np.array(group)[np.argmax(counts, axis=0)]
    return table
