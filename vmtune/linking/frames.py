"""What the engine takes and gives: some frames' detections, and the rows that it shows for them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vmtune.arrays import NO_CLASSES, NO_MOTION, NO_VECTORS, NONE, Flags, Floats, Ints, Vectors, as_floats
from vmtune.kernels.jit import kernel
from vmtune.scene import Scene, Tracks

PART_ROWS = 2**12


class Frames(NamedTuple):
    """Some frames' detections. The arrays are contiguous, and those of what is not known are empty."""

    start: Ints
    boxes: Floats
    scores: Floats
    classes: Ints
    vectors: Vectors
    camera_motion: Floats

    @staticmethod
    def of(scene: Scene) -> Frames:
        found = scene.detections
        return Frames(
            np.ascontiguousarray(found.start, np.int64),
            np.ascontiguousarray(found.boxes, np.float64),
            np.ascontiguousarray(found.scores, np.float64),
            NO_CLASSES if found.classes is None else np.ascontiguousarray(found.classes, np.int64),
            NO_VECTORS if found.embeddings is None else np.ascontiguousarray(found.embeddings),
            NO_MOTION
            if scene.camera_motion is None
            else np.ascontiguousarray(scene.camera_motion, np.float64).ravel(),
        )

    @staticmethod
    def empty(length: int) -> Frames:
        return Frames(
            np.zeros(length + 1, np.int64), np.empty((0, 4)), np.empty(0), NO_CLASSES, NO_VECTORS, NO_MOTION
        )

    def forwards(self) -> Iterator[Frames]:
        """In parts, so that a long clip's embeddings are never all copied."""
        return (self._part(first, stop) for first, stop in pairwise(self._cuts()))

    def backwards(self) -> Iterator[Frames]:
        """The same from the last row to the first."""
        motion = self.camera_motion.reshape(-1, 2, 3)
        square = np.concatenate([motion, np.broadcast_to([0.0, 0, 1], (len(motion), 1, 3))], axis=1)
        undone = np.linalg.pinv(np.roll(square, -1, axis=0))[:, :2]
        for stop, first in pairwise(self._cuts()[::-1]):
            part = self._part(first, stop)
            yield Frames._make(np.flip(column, 0).copy() for column in part)._replace(
                start=part.start[-1] - part.start[::-1], camera_motion=undone[first:stop][::-1].flatten()
            )

    def _cuts(self) -> list[int]:
        inner = np.searchsorted(self.start, np.arange(PART_ROWS, self.start[-1], PART_ROWS))
        return [0, *inner, len(self.start) - 1]

    def _part(self, first: int, stop: int) -> Frames:
        rows = slice(self.start[first], self.start[stop])
        return Frames(
            self.start[first : stop + 1] - rows.start,
            self.boxes[rows],
            self.scores[rows],
            self.classes[rows],
            as_floats(self.vectors[rows]).astype(np.float32, copy=False),
            self.camera_motion[6 * first : 6 * stop],
        )


class Linked(NamedTuple):
    """The rows to report for those frames."""

    start: Ints
    boxes: Floats
    ids: Ints
    source: Ints
    """The detection that the box is drawn from, counted from the stream's first."""
    is_seen: Flags
    """Whether that detection is in this frame."""
    classes: Ints
    odds: Floats
    """The log odds by which each row is shown."""
    traits: Vectors
    """What conventions judge each row by, where that was asked for."""

    def with_rows(self, rows: Ints | slice) -> Linked:
        columns: tuple[np.ndarray, ...] = self[1:]
        return Linked(self.start, *[column[rows] for column in columns])

    def where(self, is_kept: Flags) -> Linked:
        rows = np.flatnonzero(is_kept)
        return self.with_rows(rows)._replace(start=np.searchsorted(rows, self.start))

    def reversed(self, detections: int) -> Linked:
        """From the last row to the first, for a clip of so many detections that was linked backwards."""
        turned = self.with_rows(np.arange(len(self.ids))[::-1])
        return turned._replace(start=len(self.ids) - self.start[::-1], source=detections - 1 - turned.source)

    @staticmethod
    def empty(length: int, rows: int, width: int) -> Linked:
        return Linked(
            start=np.zeros(length + 1, np.int64),
            boxes=np.empty((rows, 4)),
            ids=np.empty(rows, np.int64),
            source=np.empty(rows, np.int64),
            is_seen=np.empty(rows, bool),
            classes=np.empty(rows, np.int64),
            odds=np.empty(rows),
            traits=np.empty((rows, width), np.float32),
        )

    def roomier(self, frames: int, rows: int) -> Linked:
        """A copy of the rows of the first frames, with room for more."""
        roomier, used = Linked.empty(0, rows, self.traits.shape[1]), slice(self.start[frames])
        for name in Linked._fields[1:]:
            getattr(roomier, name)[used] = getattr(self, name)[used]
        return roomier._replace(start=self.start)


class Selection(NamedTuple):
    """The rows of a pass whose log odds exceed the limit for their kind."""

    linked: Linked
    least_seen: float = -np.inf
    least_hidden: float = -np.inf

    def tracks(self, *, has_classes: bool) -> Tracks:
        """Ids count from 1 as they appear."""
        room = Linked.empty(len(self.linked.start) - 1, len(self.linked.ids), 0)
        ids = _keep_over(*self, room)
        kept = room.with_rows(slice(room.start[-1]))
        return Tracks(
            start=kept.start,
            boxes=kept.boxes,
            identity=kept.ids,
            ids=np.arange(1, ids + 1),
            source=kept.source,
            classes=kept.classes if has_classes else None,
        )


def kept_by(selections: Sequence[Selection]) -> tuple[Tracks, Flags]:
    """All the rows of one pass, and for each selection from it whether it keeps them.

    With fewer rows, the order of the ids, and so a score's last digit, would depend on the other selections.
    """
    linked, least = selections[0].linked, np.array([own[1:] for own in selections])
    kept = np.where(linked.is_seen, linked.odds > least[:, :1], linked.odds > least[:, 1:])
    return Selection(linked).tracks(has_classes=False), kept


@kernel
def _keep_over(linked: Linked, least_seen: float, least_hidden: float, kept: Linked) -> int:
    """Returns the number of ids. In NumPy, each trial would wait for the GIL a dozen times here."""
    count = ids = highest = 0
    for own in linked.ids:
        highest = max(highest, own)
    new_ids = np.full(highest + 1, NONE)
    for frame in range(len(linked.start) - 1):
        for row in range(linked.start[frame], linked.start[frame + 1]):
            is_seen, own = linked.is_seen[row], linked.ids[row]
            if linked.odds[row] > (least_seen if is_seen else least_hidden):
                if new_ids[own] == NONE:
                    new_ids[own], ids = ids, ids + 1
                for side in range(4):
                    kept.boxes[count, side] = linked.boxes[row, side]
                kept.ids[count], kept.classes[count] = new_ids[own], linked.classes[row]
                kept.source[count] = linked.source[row] if is_seen else NONE
                count += 1
        kept.start[frame + 1] = count
    return ids
