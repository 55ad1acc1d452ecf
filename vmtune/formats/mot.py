"""MOTChallenge text: frame, id, left, top, width, height, then a score or a flag, and perhaps a class."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vmtune.arrays import Floats, Ints, Vectors
from vmtune.errors import InputError, notice
from vmtune.formats.table import Table, read_table
from vmtune.scene import Detections, Labels, Role, Tracks, number_ids

MAX_FRAMES = 20_000_000
PEDESTRIAN, NON_MOTORISED_VEHICLE = 1, 6
DISTRACTORS = (2, 7, 8, 12)


def read_rows(path: Path) -> Table:
    table = read_table(path, least_columns=6)
    frames = table.values[:, 0]
    table.refuse((frames != np.floor(frames)) | (frames < 1), "the frame must be a whole number from 1")
    table.refuse(frames > MAX_FRAMES, f"the frame is past the limit of {MAX_FRAMES:,}")
    return table


def to_detections(table: Table, length: int, embeddings: Vectors | None) -> Detections:
    detections = Detections.from_rows(
        _frames(table, length),
        length,
        boxes=table.values[:, 2:6],
        scores=_seventh(table),
        embeddings=embeddings,
    )
    has_area = detections.boxes[:, 2:].min(axis=1) > 0
    if has_area.all():
        return detections
    notice(f"{table.path}: dropped {(~has_area).sum()} boxes with no width or height")
    return detections.where(has_area)


def to_labels(table: Table, length: int, *, mot20: bool) -> Labels:
    if not len(table.values):
        raise InputError(f"{table.path}: the label file is empty")
    table.refuse(table.values[:, 4:6].min(axis=1) <= 0, "a label has no width or height")
    frames = _frames(table, length)
    return Labels.from_rows(
        frames,
        length,
        boxes=table.values[:, 2:6],
        roles=_roles(table, mot20),
        weights=np.ones(len(frames)),
        **number_ids(_ids(table, frames)),
    )


def read_tracks(path: str | Path, length: int) -> Tracks:
    """Read a tracker's output for a scene of `length` frames."""
    table = read_rows(Path(path))
    frames = _frames(table, length)
    return Tracks.from_rows(frames, length, boxes=table.values[:, 2:6], **number_ids(_ids(table, frames)))


def write_tracks(tracks: Tracks, path: str | Path) -> None:
    """Write every digit, so that the file scores exactly as the tracks do."""
    rows = zip((tracks.frames + 1).tolist(), tracks.ids[tracks.identity].tolist(), *tracks.boxes.T.tolist())
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("w", encoding="utf-8") as file:
        file.writelines("{},{},{},{},{},{},1,-1,-1,-1\n".format(*row) for row in rows)


def _frames(table: Table, length: int) -> Ints:
    table.refuse(table.values[:, 0] > length, f"the frame is past the scene's length of {length}")
    return table.values[:, 0].astype(np.int64) - 1


def _seventh(table: Table) -> Floats:
    return table.values[:, 6] if table.values.shape[1] > 6 else np.ones(len(table.values))


def _ids(table: Table, frames: Ints) -> Ints:
    ids = table.values[:, 1].astype(np.int64)
    table.refuse(ids < 0, "a negative id, such as id -1, names no track")
    order = np.lexsort((ids, frames))
    repeated = np.zeros(len(ids), bool)
    repeated[order[1:]] = (np.diff(frames[order]) == 0) & (np.diff(ids[order]) == 0)
    if repeated.any():
        table.refuse(repeated, f"id {ids[repeated][0]} is in frame {frames[repeated][0] + 1} twice")
    return ids


def _roles(table: Table, mot20: bool) -> NDArray[np.int8]:
    roles = np.where(_seventh(table) != 0, Role.SCORED, Role.UNSCORED).astype(np.int8)
    # MOT15 has ten columns, and a world coordinate where the later benchmarks have a class.
    if table.values.shape[1] == 9 and np.isin(classes := table.values[:, 7], range(1, 14)).all():
        roles[classes != PEDESTRIAN] = Role.UNSCORED
        roles[np.isin(classes, DISTRACTORS) | (mot20 & (classes == NON_MOTORISED_VEHICLE))] = Role.DISTRACTOR
    if not (roles == Role.SCORED).any():
        raise InputError(f"{table.path}: no row is scored; each has 0 in column 7, or is no pedestrian")
    return roles
