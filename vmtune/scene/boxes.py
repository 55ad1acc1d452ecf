"""Detections, tracks and labels: rows sorted by frame, with one array for each column."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from vmtune.arrays import Flags, Floats, Ints, Vectors
from vmtune.paging import take

_NOT_COLUMNS = {"start", "ids", "min_height", "class_names", "labelled"}


@dataclass(frozen=True, eq=False, kw_only=True)
class Boxes:
    """Boxes sorted by frame. Frames count from 0 here, and from 1 in files."""

    start: Ints
    """Frame f owns rows `start[f]:start[f + 1]`."""
    boxes: Floats
    """Left, top, width and height in pixels."""
    classes: Ints | None = None
    """Each box's class number, or -1 where the source gave a class to other boxes but not to this one."""
    class_names: Mapping[int, str] = field(default_factory=dict)
    """The names that the source gave its class numbers. It may name classes that no box has."""

    @classmethod
    def from_rows(cls, frames: Ints, length: int, **values: Any) -> Self:
        """Sort rows by frame. The order inside a frame decides ties, and so is kept."""
        start = np.concatenate([[0], np.cumsum(np.bincount(frames, minlength=length))])
        unsorted = cls(start=start, **values)
        if (np.diff(frames) >= 0).all():
            return unsorted.taken(slice(None), start)
        return unsorted.taken(np.argsort(frames, kind="stable"), start)

    def __len__(self) -> int:
        return len(self.boxes)

    @property
    def length(self) -> int:
        """The number of frames, empty ones included."""
        return len(self.start) - 1

    @cached_property
    def frames(self) -> Ints:
        if self.length > 16 * len(self):
            return np.searchsorted(self.start, np.arange(len(self)), "right") - 1
        return np.repeat(np.arange(self.length), np.diff(self.start))

    @cached_property
    def most_in_a_frame(self) -> int:
        return int(np.diff(self.start).max(initial=0))

    @property
    def filled_frames(self) -> Ints:
        return np.flatnonzero(np.diff(self.start))

    def rows_of(self, frame: int) -> slice:
        return slice(self.start[frame], self.start[frame + 1])

    def where(self, keep: Flags) -> Self:
        rows = np.flatnonzero(keep)
        return self.taken(rows, np.searchsorted(rows, self.start))

    def clip(self, first: int, stop: int) -> Self:
        """Return frames `first` to `stop - 1` as a clip of their own."""
        start = self.start[first : stop + 1]
        return self.taken(slice(start[0], start[-1]), start - start[0])

    def on_frames(self, frames: Ints) -> Self:
        """Return these frames, which must rise, as a clip of their own."""
        counts = self.start[frames + 1] - self.start[frames]
        start = np.append(0, np.cumsum(counts))
        if start[-1] == len(self):
            return replace(self, start=start)
        return self.taken(np.arange(start[-1]) + np.repeat(self.start[frames] - start[:-1], counts), start)

    def taken(self, rows: Ints | slice, start: Ints) -> Self:
        """Return these rows, as the frames that `start` makes of them."""
        columns = {f.name: getattr(self, f.name) for f in fields(self) if f.name not in _NOT_COLUMNS}
        taken: dict[str, Any] = {
            name: np.ascontiguousarray(column[rows]) if isinstance(rows, slice) else take(column, rows)
            for name, column in columns.items()
            if column is not None
        }
        return replace(self, start=start, **taken)


@dataclass(frozen=True, eq=False, kw_only=True)
class Detections(Boxes):
    """A detector's boxes, with their scores and perhaps their Re-ID embeddings."""

    scores: Floats
    """Each box's confidence, in the detector's own units."""
    embeddings: Vectors | None = None
    """Each row has length 1, or is zero for no appearance. Huge ones are int16: see `arrays.as_floats`."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Tracks(Boxes):
    """A tracker's output: boxes sorted by frame, each with the identity of its track.

    Args:
        start: Where each frame's rows begin, and then the number of rows. `frames` gives each row's frame,
            counted from 0.
        boxes: Each row's left, top, width and height in pixels.
        identity: Each row's place in `ids`.
        ids: The track ids, as files show them.
        classes: Each row's class number, if the detections have classes.
        class_names: The names of those numbers, where they are known.
        source: The detection behind each row, or -1 for a predicted box, where the tracker tells.

    Returns:
        An immutable table, from which `where` takes rows and `clip` takes frames.

    Example:
        >>> tracks = vmtune.track("SCENE")
        >>> rows = tracks.rows_of(0)
        >>> tracks.ids[tracks.identity[rows]], tracks.boxes[rows]
    """

    identity: Ints
    """For each row, its place in `ids`."""
    ids: Ints
    """The ids as files show them. They may be huge, so arrays are sized by `identity` instead."""
    source: Ints | None = None
    """The detection behind each row, or -1 for a predicted box, where the tracker tells."""

    def sums(self, weights: Floats) -> Floats:
        """Add up the rows' weights for each identity."""
        return np.bincount(self.identity, weights, len(self.ids)).astype(np.float64, copy=False)

    def renumbered(self) -> Self:
        """Forget the ids that no row has."""
        is_used = np.bincount(self.identity, minlength=len(self.ids)) > 0
        ids, places = np.unique(self.ids[is_used], return_inverse=True)
        return replace(self, ids=ids, identity=places[np.cumsum(is_used)[self.identity] - 1])


class Role(IntEnum):
    """What a label row means for scoring."""

    SCORED = 0
    UNSCORED = 1  # not counted, and a track on it is a false positive
    DISTRACTOR = 2  # not counted, nor is the track matched to it
    REGION = 3  # unmatched tracks that lie mostly inside it are not counted


@dataclass(frozen=True, eq=False, kw_only=True)
class Labels(Tracks):
    """What tracks are scored against: true labels, or a reference estimated without any."""

    roles: NDArray[np.int8]
    weights: Floats
    """The chance that the box is a real object: 1 for true labels."""
    min_height: float = -np.inf
    """Unmatched tracks no taller than this are not counted."""
    labelled: Flags | None = None
    """The frames that somebody labelled, or None for all. The others are not scored."""

    @classmethod
    def of(cls, tracks: Tracks, weights: Floats | None = None) -> Labels:
        """Take tracks as the ground truth."""
        return cls(
            **{f.name: getattr(tracks, f.name) for f in fields(Tracks)},
            roles=np.full(len(tracks), Role.SCORED, np.int8),
            weights=np.ones(len(tracks)) if weights is None else weights,
        )

    @cached_property
    def scored_weights(self) -> Floats:
        """The weights, with 0 for the boxes that are not counted."""
        return self.weights * (self.roles == Role.SCORED)

    @cached_property
    def scored_sizes(self) -> Floats:
        """Their sum for each identity."""
        return self.sums(self.scored_weights)

    @cached_property
    def excuses_tracks(self) -> bool:
        """Whether some tracks' boxes may be left uncounted, which depends on the others in their frame."""
        return self.min_height > -np.inf or bool((self.roles >= Role.DISTRACTOR).any())

    @cached_property
    def stride(self) -> float:
        """The usual number of frames from one labelled frame to the next."""
        steps = np.diff(np.flatnonzero(self.labelled)) if self.labelled is not None else ()
        return float(np.median(steps)) if len(steps) else 1.0

    def clip(self, first: int, stop: int) -> Self:
        return replace(super().clip(first, stop), labelled=flags_at(self.labelled, slice(first, stop)))

    def on_frames(self, frames: Ints) -> Self:
        return replace(super().on_frames(frames), labelled=flags_at(self.labelled, frames))


def flags_at(flags: Flags | None, frames: Ints | slice) -> Flags | None:
    return None if flags is None else flags[frames]


def runs_of(flags: Flags) -> list[tuple[int, int]]:
    """Each run of marked frames, as its first and the one after its last."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return [*zip(edges[::2], edges[1::2])]


def spread(counts: Ints) -> tuple[Ints, Ints]:
    """For groups of these sizes, each member's group and its place in it."""
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - (np.cumsum(counts) - counts)[group]


def centres(boxes: Floats) -> Floats:
    return boxes[:, :2] + boxes[:, 2:] / 2


def number_as_shown(names: Ints) -> dict[str, Any]:
    """The same as `number_ids`, but the ids count from 1 in the order of first appearance. Names are small numbers."""
    first_row = np.full(names.max(initial=0) + 1, len(names))
    np.minimum.at(first_row, names, np.arange(len(names)))
    identity = first_row.argsort(kind="stable").argsort()[names]
    return {"ids": np.arange(identity.max(initial=-1) + 1) + 1, "identity": identity}


def number_ids(row_ids: Ints) -> dict[str, Any]:
    """Return the `ids` and `identity` of tracks, given an id for each row."""
    ids, identity = np.unique(row_ids, return_inverse=True)
    return {"ids": ids, "identity": identity}
