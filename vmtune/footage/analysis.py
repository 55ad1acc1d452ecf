"""The one pass over a scene's footage. It computes only the pieces that the cache lacks."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from itertools import groupby, islice, takewhile
from typing import Any, NamedTuple, Protocol

import numpy as np

from vmtune.arrays import Flags, Floats, Ints, Pixels, Vectors
from vmtune.footage import decoding, skipping
from vmtune.footage.decoding import Picture
from vmtune.footage.options import COLOUR, Detector, Reid, identity
from vmtune.footage.playback import Playback, PlaybackLog
from vmtune.footage.source import Footage
from vmtune.footage.store import key_of
from vmtune.formats.embeddings import joined_unit_vectors
from vmtune.progress import SILENT, Bar, reporting
from vmtune.scene.boxes import runs_of

PIECE = 100
"""Frames in one entry of the cache, and so the most that an interruption loses."""
KEPT_FRAMES = 36_000
"""Footage that is read piece by piece leaves the embeddings of only so many frames, since days' would fill a disk."""
NO_VECTORS = np.empty((0, 1), np.float32)

type Piece = dict[str, Any]
"""The `motion`, `boxes` and `appearance` of `PIECE` frames. A stage has None while it is unknown."""


class Embedder(Protocol):
    def see(self, image: Pixels, boxes: Floats) -> None: ...
    def collect(self) -> Vectors: ...


def open_embedder(reid: Reid) -> Embedder:
    if reid.model == COLOUR:
        from vmtune.footage.colour import ColourEmbedder

        return ColourEmbedder()
    from vmtune.footage.reid import OnnxEmbedder

    return OnnxEmbedder(reid)


class Placed(NamedTuple):
    """Boxes in the footage's pixels, sorted by frame."""

    frames: Ints
    boxes: Floats

    def at(self, frame: int) -> Floats:
        return self.boxes[self.frames.searchsorted(frame) : self.frames.searchsorted(frame + 1)]


class Analysis(NamedTuple):
    playback: Playback
    frames: Flags
    """Those that were read."""
    camera_motion: Floats
    detections: Floats | None
    """A detector's rows, each after its frame."""
    embeddings: Vectors | None


def _is_whole(piece: Piece) -> bool:
    return all(rows is not None for rows in piece.values())


class Pass:
    """Only the pieces that hold `used` frames are decoded, and a detector sees one frame in `stride`."""

    def __init__(
        self,
        footage: Footage,
        boxes: Placed | Detector,
        reid: Reid | None,
        used: Flags | None = None,
        stride: int = 1,
    ) -> None:
        self.footage, self.arguments = footage, (boxes, reid, used, stride)
        self._store, self._boxes, self._reid, self._stride = footage.store, boxes, reid, stride
        self._playback = footage.known_playback() if used is None else footage.skim()
        self._firsts = (
            None
            if used is None
            else np.unique(np.flatnonzero(used[: footage.skim().length]) // PIECE) * PIECE
        )
        self._last_view: tuple[Picture | None, Any] = None, None
        source = key_of(*boxes) if isinstance(boxes, Placed) else key_of(identity(boxes.record()))
        source = source if stride == 1 else key_of(source, stride)
        self.keys = {"motion": source}
        """What each stage's results depend on, besides the footage."""
        if isinstance(boxes, Detector):
            self.keys["boxes"] = source
        if reid:
            self.keys["appearance"] = key_of(source, identity(reid.record()))

    def analyse(self, expected: int | None = None) -> Analysis:
        """Run the pass, or read it from the cache. `expected` frames size the progress bar."""
        parts: dict[str, list[Any]] = {"motion": [], "boxes": []}
        total = expected if self._firsts is None else int(self._frames().sum())

        def appearances() -> Iterator[Vectors]:
            """They are passed on at once, since an hour's would not fit in memory."""
            for piece in self._pieces(np.inf, reporting(f"reading {self.footage.path.name}"), total):
                for stage in parts.keys() & piece.keys():
                    parts[stage].append(piece[stage])
                yield piece.get("appearance", NO_VECTORS)

        vectors = joined_unit_vectors(appearances(), self._reid and self._reid.model)
        assert self._playback
        found, frames = np.concatenate(parts["boxes"]) if parts["boxes"] else None, self._frames()
        motion, measured = np.tile(np.eye(2, 3), (len(frames), 1, 1)), np.concatenate(parts["motion"])
        motion[np.flatnonzero(frames)[: len(measured)]] = measured[: frames.sum()]
        return Analysis(self._playback, frames, motion, found, vectors if self._reid else None)

    def pieces(self) -> Generator[Piece]:
        """The same pass in level memory."""
        return self._pieces(KEPT_FRAMES)

    def is_cached(self) -> bool:
        return bool(self._playback) and all(map(_is_whole, self._cached()))

    def results(self) -> tuple[list[Piece], Playback]:
        pieces = [*self._pieces(np.inf)]
        assert self._playback
        return pieces, self._playback

    def keep(self, pieces: list[Piece], playback: Playback) -> None:
        """Put another machine's `results` into the cache."""
        if self._firsts is None:
            self._playback = self.footage.keep_playback(playback)
        for first, piece in zip(self._wanted(), pieces):
            for stage, rows in piece.items():
                self._store.keep_rows(self._name(stage, first), rows)

    def _pieces(self, kept_frames: float, bar: Bar = SILENT, total: int | None = None) -> Generator[Piece]:
        done = 0
        for piece in takewhile(_is_whole, self._cached()):
            done += 1
            yield piece
        if not self._playback or done < len(self._wanted()):
            with bar as progress:
                computed = self._computed(
                    lambda seen: progress(seen, total and max(seen, total)), kept_frames
                )
                with closing(computed):
                    yield from islice(computed, done, None)
            self._store.prune_others()

    def _frames(self) -> Flags:
        assert self._playback
        frames = np.arange(self._playback.length)
        return frames >= 0 if self._firsts is None else np.isin(frames - frames % PIECE, self._firsts)

    def _wanted(self) -> Sequence[int]:
        """The first frame of each piece."""
        every = range(0, self._playback.length if self._playback else 0, PIECE)
        return every if self._firsts is None else self._firsts.tolist()

    def _cached(self) -> Iterator[Piece]:
        return map(self._stored, self._wanted())

    def _computed(self, progress: Callable[[int], None], kept_frames: float) -> Generator[Piece]:
        """Finished pieces are decoded again, but nothing is computed on them."""
        before, done, log, path = None, 0, PlaybackLog(), self.footage.path
        if self._firsts is None:
            numbered = (pair for pair in enumerate(decoding.pictures(path, log)))
        else:  # the camera's motion in a piece's first frame needs the one before
            runs = [(max(first - self._stride, 0), stop) for first, stop in runs_of(self._frames())]
            numbered = skipping.pictures_in(path, runs)
        with closing(numbered):
            for first, pictures in groupby(numbered, lambda pair: pair[0] - pair[0] % PIECE):
                is_wanted = self._firsts is None or first in self._firsts
                piece = self._stored(first) if is_wanted else {}
                fresh: dict[str, Any] = {stage: [] for stage, rows in piece.items() if rows is None}
                for frame, picture in pictures:
                    if frame % self._stride == 0:
                        if fresh:
                            self._see(frame, before, picture, piece, fresh)
                        before = picture
                    elif "motion" in fresh:
                        fresh["motion"].append(np.eye(2, 3)[None])
                    progress(done := done + is_wanted)
                for stage, rows in fresh.items():
                    piece[stage] = self._collected(stage, rows)
                    if stage != "appearance" or first < kept_frames:
                        self._store.keep_rows(self._name(stage, first), piece[stage])
                if is_wanted:
                    yield piece
        if self._firsts is None:
            self._playback = self.footage.keep_playback(log.summary())

    def _collected(self, stage: str, rows: list[Any]) -> Any:
        if stage == "appearance":
            return self._embedder.collect()
        return np.concatenate(rows) if rows else np.empty((0, 7 + self._detector.features))

    def _see(
        self,
        frame: int,
        before: Picture | None,
        picture: Picture,
        piece: Piece,
        fresh: dict[str, Any],
    ) -> None:
        if isinstance(self._boxes, Placed):
            boxes = self._boxes.at(frame)
        elif "boxes" in fresh:
            fresh["boxes"].append(np.insert(self._detector.detect(picture), 0, frame, axis=1))
            boxes = fresh["boxes"][-1][:, 1:5]
        else:
            boxes = piece["boxes"][piece["boxes"][:, 0] == frame, 1:5]
        if "motion" in fresh:
            fresh["motion"].append(self._motion(before, picture, boxes)[None])
        if "appearance" in fresh:
            self._embedder.see(picture.bgr, boxes)

    def _motion(self, before: Picture | None, picture: Picture, boxes: Floats) -> Floats:
        viewed, old = self._last_view
        if before is not viewed:  # the frame before belongs to a piece that was finished or left out
            old = before and self._camera.view(before.bgr)
        self._last_view = picture, self._camera.view(picture.bgr)
        return self._camera.between(old, self._last_view[1], boxes)

    def _stored(self, first: int) -> Piece:
        return {stage: self._store.rows(self._name(stage, first)) for stage in self.keys}

    def _name(self, stage: str, first: int) -> str:
        return f"{stage}-{self.keys[stage][:32]}-{first}"

    @cached_property
    def _camera(self) -> Any:
        from vmtune.footage.camera import CameraEstimator

        return CameraEstimator(self.footage.sizes.stored)

    @cached_property
    def _detector(self) -> Any:
        from vmtune.footage.detector import OnnxDetector

        assert isinstance(self._boxes, Detector)
        detector = OnnxDetector(self._boxes)
        detector.network.announce()
        return detector

    @cached_property
    def _embedder(self) -> Embedder:
        assert self._reid
        return open_embedder(self._reid)
