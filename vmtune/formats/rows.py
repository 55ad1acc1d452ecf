"""What every reader gives: a file's rows, in its own order and units, not yet validated."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from enum import StrEnum
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vmtune.arrays import Flags, Floats, Ints, Vectors
from vmtune.errors import InputError
from vmtune.formats.classes import Scheme
from vmtune.formats.table import Place
from vmtune.paging import take

_COLUMNS = ("frames", "boxes", "ids", "scores", "classes", "hidden", "embeddings")


class Kind(StrEnum):
    """What a file is read as."""

    DETECTIONS = "detections"
    LABELS = "labels"
    TRACKS = "tracks"

    def option(self, name: str) -> str:
        """Return the command-line option that overrides a guess about such a file."""
        return {"detections": "--", "labels": "--label-", "tracks": "--track-"}[self] + name


class Stamps(NamedTuple):
    """The times of some frames, which are counted from 0. Beyond them, frames follow at `fps`."""

    frames: Floats
    seconds: Floats
    fps: float

    def frames_at(self, seconds: Floats) -> Floats:
        inside = seconds.clip(self.seconds[0], self.seconds[-1])
        return np.interp(inside, self.seconds, self.frames) + (seconds - inside) * self.fps

    def frame_times(self, length: int) -> Floats | None:
        """As `Scene.frame_times` has them."""
        frames = np.arange(length + 1.0)
        times = Stamps(self.seconds, self.frames, 1 / self.fps).frames_at(frames)
        return times - times[0] if np.ptp(times * self.fps - frames) > 1 else None


@dataclass(frozen=True, eq=False, kw_only=True)
class Rows:
    """A file's boxes in its own order, with the place that each came from."""

    origin: str
    place: Place
    format: str
    frames: Floats
    boxes: Floats
    form: str = "xywh"
    ids: Ints | None = None
    scores: Floats | None = None
    """In labels, 0 means "leave out"."""
    classes: Ints | None = None
    scheme: Scheme = field(default_factory=Scheme)
    hidden: Flags | None = None
    """Labels too truncated or occluded to be scored."""
    regions: Floats | None = None
    """Ignore regions that hold in every frame."""
    embeddings: Vectors | None = None
    first_frame: int | None = None
    """The number that the file gives the first frame, where the file or its format says so."""
    lists_frame_0: bool = False
    """Whether the file lists a frame 0, which may have no boxes."""
    last_listed: float | None = None
    """The last frame that the file lists, with boxes or without, in a format that lists frames."""
    is_timed: bool = False
    """Whether `frames` still holds seconds."""
    stamps: Stamps | None = None
    """How those became frames."""

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def last_frame(self) -> int:
        return int(self.frames.max(initial=1))

    def listing(self, frames: Collection[float]) -> Rows:
        """Record the frames that the file lists, of which those with no boxes have no rows."""
        return replace(
            self, lists_frame_0=0 in frames, last_listed=max(filter(isfinite, frames), default=None)
        )

    def refuse(self, bad: Flags, problem: str) -> None:
        if bad.any():
            raise InputError(f"{self.place(int(bad.argmax()))}: {problem}")

    def where(self, keep: Flags) -> Rows:
        if keep.all():
            return self
        rows = np.flatnonzero(keep)
        kept: dict[str, Any] = {
            n: take(column, rows) for n in _COLUMNS if (column := getattr(self, n)) is not None
        }
        return replace(self, place=lambda row: self.place(int(rows[row])), **kept)

    def class_counts(self) -> dict[str, int]:
        if self.classes is None:
            return {}
        numbers, counts = np.unique(self.classes, return_counts=True)
        return dict(zip(map(self.scheme.name, numbers.tolist()), counts.tolist()))

    def class_list(self) -> str:
        counts = [f"{name} ({count:,})" for name, count in self.class_counts().items()]
        return ", ".join(counts[:20]) + (" and more" if counts[20:] else "")


def no_rows(origin: str, format: str) -> Rows:
    return Rows(
        origin=origin,
        place=lambda _: origin,
        format=format,
        frames=np.empty(0),
        boxes=np.empty((0, 4)),
        ids=np.empty(0, np.int64),
    )


class BoxFile(NamedTuple):
    """A file as a format is given it. One inside an archive is already unpacked."""

    data: bytes
    origin: str
    annotations: Path | None
    size: tuple[int, int] | None

    @property
    def opening(self) -> str:
        return self.data[:1000].decode("utf-8-sig", errors="replace").lstrip()


class Format(NamedTuple):
    name: str
    recognises: Callable[[BoxFile], bool]
    read: Callable[[BoxFile, Kind], Rows]
