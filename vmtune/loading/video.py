"""A scene's video frame by frame, with its boxes, embeddings and camera motion, in level memory."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from vmtune.arrays import Floats, Ints, Vectors
from vmtune.footage.analysis import PIECE, Pass
from vmtune.footage.options import GIVEN, JOINT, NO_REID
from vmtune.footage.source import Footage
from vmtune.formats.embeddings import unit_vectors
from vmtune.formats.rows import Rows
from vmtune.loading.files import SceneFiles
from vmtune.loading.footage import (
    Parts,
    detected_rows,
    embedder_for,
    in_scene,
    placed_boxes,
    scale_to,
    with_playback,
    with_size,
)
from vmtune.progress import reporting
from vmtune.scene import Scene

SURVEYED_FRAMES = 3000
"""What is judged from a whole scene, such as the classes to merge, is judged from so many frames of a long video."""
NO_MOTION = np.empty((0, 2, 3))


class Frame(NamedTuple):
    boxes: Floats
    scores: Floats | None
    classes: Ints | None
    embeddings: Vectors | None
    camera_motion: Floats


class Video:
    """Its frames have the values that loading the scene gives, from the same pass and the same cache."""

    def __init__(self, files: SceneFiles, *, embeds: bool) -> None:
        """The embeddings must not come from a file. Without `embeds`, none are made."""
        assert files.footage
        self._footage, detector = Footage(files.footage), files.detector
        self._files = files = with_size(files, self._footage)
        self._found = found = files.read(labels=False, need_detections=not detector)[0]
        self._scale = scale_to(self._footage, files.size, found)
        model = self._footage.describe(detector) if detector else {}
        reid = embedder_for(files, self._footage, found)
        self.has_embeddings, self.brings_embeddings = embeds and reid.model != NO_REID, reid.model == GIVEN
        self._reid = reid if self.has_embeddings and reid.model not in (GIVEN, JOINT) else None
        self._names = model.get("names", [])
        if found is not None:
            self._by_frame = np.argsort(found.frames, kind="stable")
            self._placed = placed_boxes(found, self._scale)

    def survey(self) -> Scene:
        """The scene without embeddings. A detector's boxes and the camera's motion reach only over its start."""
        with closing(self._pieces()) as pieces, reporting(f"reading {self._footage.path.name}") as progress:
            motions, tables = [], []
            for piece in islice(pieces, SURVEYED_FRAMES // PIECE):
                motions.append(piece["motion"])
                tables += [piece["boxes"][:, :7].copy()] if "boxes" in piece else []
                progress(sum(map(len, motions)), None)
        parts = self._with_playback()
        motion, files = np.concatenate(motions), parts.files
        assert files.length
        self.length = files.length
        if files.detector:
            length = min(self.length, SURVEYED_FRAMES)
            found = self._detected(np.concatenate(tables))
            found = found.where(found.frames <= length)
            wanted = found.scheme.chosen(files.wanted_class) if files.wanted_class else []
            is_absent = bool(wanted) and not np.isin(np.asarray(found.classes), wanted).any()
            if is_absent and length < self.length:  # it may yet come, so that is no error
                found = found.where(np.zeros(len(found), bool))
            parts = parts._replace(files=replace(files, length=length), found=found, frame_times=None)
        motion = in_scene(motion, self._footage.sizes.stored, self._scale, parts.files.length)
        return parts._replace(camera_motion=motion).scene()

    def frames(self) -> Iterator[Frame]:
        """Follows `survey`. Frames that a stated length adds to the footage are empty."""
        with closing(self._pieces()) as pieces:
            for first in range(0, self.length, PIECE):
                piece, length = next(pieces, {}), min(PIECE, self.length - first)
                motion = in_scene(
                    piece.get("motion", NO_MOTION), self._footage.sizes.stored, self._scale, length
                )
                frames, columns = self._rows_of(piece, first)
                ends = frames.searchsorted(first + np.arange(length + 1))
                for frame in range(length):
                    rows = slice(ends[frame], ends[frame + 1])
                    yield Frame._make(
                        [*(None if own is None else own[rows] for own in columns), motion[frame]]
                    )
            for _ in pieces:  # damage shows only once all is decoded
                pass
        self._with_playback()

    def _rows_of(self, piece: dict[str, Any], first: int) -> tuple[Ints, tuple[Any, Any, Any, Any]]:
        """A piece's frame for each box, and its boxes, scores, classes and embeddings."""
        rows: Ints | slice
        if self._found is None:
            found, rows = self._detected(piece.get("boxes", np.empty((0, 7)))), slice(None)
        else:
            found, rows = (
                self._found,
                self._by_frame[slice(*self._placed.frames.searchsorted([first, first + PIECE]))],
            )
        boxes, scores, classes, vectors = (
            None if own is None else own[rows]
            for own in (found.boxes, found.scores, found.classes, found.embeddings)
        )
        if self._reid and "appearance" in piece:
            vectors = unit_vectors(piece["appearance"], len(piece["appearance"]), self._reid.model)
        return found.frames[rows].astype(np.int64) - 1, (
            boxes,
            scores,
            classes,
            vectors if self.has_embeddings else None,
        )

    def _pieces(self) -> Generator[dict[str, Any]]:
        return Pass(self._footage, self._files.detector or self._placed, self._reid).pieces()

    def _detected(self, table: Floats) -> Rows:
        assert self._files.detector
        return detected_rows(table, self._scale, self._files.detector.model, self._names)

    def _with_playback(self) -> Parts:
        """Until the video has been decoded to its end, its packets tell its length and rate."""
        playback = self._footage.known_playback() or self._footage.skim()
        return with_playback(Parts(self._files, self._found, None), self._footage, playback)
