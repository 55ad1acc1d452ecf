"""A scene on disk: where its parts are, and reading their rows."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from vmtune.errors import InputError, muted
from vmtune.footage import Detector, Reid
from vmtune.footage.decoding import images_in
from vmtune.footage.options import GIVEN
from vmtune.footage.playback import Playback
from vmtune.footage.source import Footage
from vmtune.formats.class_files import class_file_of
from vmtune.formats.classes import Scheme
from vmtune.formats.embedder_files import embedder_file_of, read_embedder_file
from vmtune.formats.embeddings import read_unit_vectors
from vmtune.formats.numbering import shares_numbers
from vmtune.formats.reading import BoxSource, box_file_in, cvat_names_of
from vmtune.formats.roles import scoreable
from vmtune.formats.rows import Kind, Rows, Stamps
from vmtune.formats.validation import refuse_past_length, to_tracks
from vmtune.loading.assembly import SceneFacts, note_lone_move
from vmtune.loading.strides import carried_through, in_own_frames
from vmtune.scene import Scene, Tracks


@dataclass(frozen=True, kw_only=True)
class SceneFiles(SceneFacts):
    """Where a scene's parts are, and what is known about them. Making one opens no file.

    Args:
        name: What messages and results call the scene.
        detections: A file, an archive or a folder of detections, in any supported format.
        labels: The ground truth, likewise.
        embeddings: A `.npy` file with a Re-ID vector for each row of the detections.
        answers: The file of `vmtune review`, which need not exist yet.
        footage: A video, or a folder of images.
        annotations: A COCO annotation file, which maps image ids to frames.
        fps: The frame rate.
        size: The image's width and height in pixels.
        length: The number of frames.
        object_class: The class to keep, by name or number. Several, as in `car,truck`, are tracked as one.
        detection_class: The same in detections and tracks, where they call it something else.
        merge_classes: Track as one the classes that the detector gives one object in turn.
        stride: The detector saw, or is to see, one frame in so many. By default it is told from the boxes.
        labelled: `all`, or the times that have labels, as in `0-60,2:00-2:30`. By default they are told from the boxes.
        start: The time from which the footage is used, as seconds or as text such as `1:30`.
        end: The time up to which it is used.
        budget: The most footage to use, such as `20min`, in stretches that are spread over it.
        detection_reading: The detections' format, box form and first frame, in place of guesses.
        label_reading: The same for the labels.
        track_reading: The same for tracks that are read for this scene.
        reid: The model that makes embeddings from the footage.
        detector: A model that finds the boxes in the footage, in place of `detections`.

    Returns:
        A scene that `tune`, `track`, `evaluate` and `load_scene` take in place of a folder.

    Example:
        >>> files = vmtune.SceneFiles(name="gate", detections="boxes.csv", fps=25, object_class="person")
        >>> tracks = vmtune.track(files)
    """

    detections: Path
    labels: Path | None = None
    embeddings: Path | None = None
    answers: Path | None = None
    frame_facts: Path | None = None
    """The frames' times and camera motion, as `embed` writes them for a scene without its footage."""
    tracks: Path | None = None
    """Tracks that are to be scored. They count towards an unstated length, and labels then need no detections."""
    fault: str | None = None
    """Why the scene cannot be loaded, kept until it is, so that one camera does not stop a fleet."""
    reid: Reid | None = None
    """None takes the embeddings that come with the detections, or else the footage's colours."""
    detector: Detector | None = None
    """It finds the boxes in the footage, in place of `detections`."""

    def __post_init__(self) -> None:
        for name in ("detections", "labels", "embeddings", "answers", "tracks", "annotations", "footage"):
            if isinstance(path := getattr(self, name), str):
                object.__setattr__(self, name, Path(path))

    @property
    def is_fully_stated(self) -> bool:
        return bool(self.length and self.fps and self.size)

    @property
    def is_partial(self) -> bool:
        return (self.start, self.end, self.budget) != (None,) * 3

    def given_embedder(self) -> dict[str, Any]:
        """What made the embeddings that come with the detections, as far as a file beside them tells."""
        return (self.embeddings and read_embedder_file(self.embeddings)) or Reid(GIVEN).record()

    def inputs(self, *, labels: bool = True) -> list[Path]:
        """List every file that loading reads. `labels=False` leaves out a scene folder's own labels."""
        skipped = self.labels if self.labels and not labels and self.labels.match("gt/gt.*") else None
        named = [path for path in vars(self).values() if isinstance(path, Path) and path != skipped]
        return [
            *named,
            *(Path(choice.model) for choice in (self.reid, self.detector) if choice),
            *([embedder_file_of(self.embeddings)] if self.embeddings else []),
            *parts_of(self.detections),
            *parts_of(self.tracks),
            *([] if skipped else parts_of(self.labels, is_labels=True)),
            *(images_in(self.footage) if self.footage and self.footage.is_dir() else ()),
            self.detections.parent.parent / "seqinfo.ini",
        ]

    def read(self, *, labels: bool, need_detections: bool) -> tuple[Rows | None, Rows | None]:
        """Read the rows of the detections, with their embeddings, and of the labels."""
        if self.fault:
            raise InputError(self.fault)
        found = None
        if self.detections.exists() and not self.detector:
            found = (self._indexed_by_labels(self.detections) if labels else self).rows(
                self.detections, Kind.DETECTIONS
            )
            if self.embeddings and (self.reid is None or self.reid.model == GIVEN):
                vectors = read_unit_vectors(self.embeddings, len(found))
                found = replace(found, embeddings=vectors)
        elif need_detections:
            raise InputError(
                f"{self.detections}: no such file; give the scene's detections with --detections"
                + (", or find them in the footage with --detector" if self.footage else "")
            )
        truth = self.rows(self.labels, Kind.LABELS, found) if labels and self.labels else None
        if found:
            found = in_own_frames(
                found, truth, self.length or getattr(self.skimmed(), "length", None), self.stride
            )
        return found, truth

    def rows(self, source: BoxSource, kind: Kind, beside: Rows | None = None) -> Rows:
        files = self._indexed_by_labels(source) if kind is Kind.TRACKS else self
        return SceneFacts.rows(files, source, kind, beside)

    def stamps(self, beside: Rows | None) -> Stamps | None:
        if (beside and beside.stamps) or self.fps or not self.footage:
            return super().stamps(beside)
        playback = Footage(self.footage).skim()
        times = np.array(playback.times or [0.0])
        return Stamps(np.arange(len(times), dtype=float), times, playback.fps) if playback.fps else None

    def skimmed(self) -> Playback | None:
        with suppress(InputError, OSError):  # broken footage is reported where it is decoded
            return Footage(self.footage).skim() if self.footage else None
        return None

    def _indexed_by_labels(self, source: BoxSource) -> SceneFiles:
        """COCO results name the images of COCO labels, which therefore serve as their annotation file."""
        is_json = [
            isinstance(path, str | Path) and Path(path).suffix.lower() == ".json"
            for path in (source, self.labels)
        ]
        if self.annotations or not all(is_json):
            return self
        with muted():
            truth = self.rows(self.labels, Kind.LABELS)
        lists_images = truth.format == "coco" and truth.last_listed is not None
        return replace(self, annotations=self.labels) if lists_images else self

    def label_classes(self) -> list[str]:
        """List the labels' classes that are scored apart, or none where the format scores all as one."""
        if self.labels is None:
            return []
        truth = self.rows(self.labels, Kind.LABELS)
        return [*dict.fromkeys(map(truth.scheme.name, scoreable(truth)))] if truth.scheme.apart else []

    def read_tracks(self, source: BoxSource, scene: Scene) -> Tracks:
        """Read a tracker's output for this scene, of the chosen class if there is one."""
        stated = replace(self, size=self.size or scene.size)

        @cache
        def others() -> tuple[Rows | None, Rows | None]:
            with muted():
                return stated.read(labels=scene.labels is not None, need_detections=False)

        rows, wanted = stated.rows(source, Kind.TRACKS), self.wanted_class
        if rows.stamps and (timed := next((own for own in others() if own and own.stamps), None)):
            rows = stated.rows(source, Kind.TRACKS, timed)
        refuse_past_length(rows, scene.length, f"{self.name}, by its last box; --length states more")
        if rows.first_frame == 0 and (truth := others()[1]):
            note_lone_move(rows, truth)
        if rows and (self.stride or scene.detected is not None):
            rows = in_own_frames(rows, others()[1], scene.length, self.stride)
        needs_names = rows.classes is not None and not rows.scheme.names
        borrowed = _numbering(rows, *others(), wanted) if needs_names and wanted else None
        tracks = to_tracks(
            self.of_class(rows, is_known=scene.labels is not None, borrowed=borrowed), scene.length
        )
        tracks = carried_through(tracks, scene, rows.origin, self.stride)
        return tracks if scene.used is None else tracks.where(scene.used[tracks.frames]).renumbered()


def parts_of(path: Path | None, *, is_labels: bool = False) -> list[Path]:
    """List the files that are read with a box file: those in it if it is a folder, and its class names."""
    if path is None:
        return []
    found = sorted(path.rglob("*.[tT][xX][tT]")) if path.is_dir() else []
    named = [part for part in found if part.name in ("det.txt", "gt.txt")] if path.is_dir() else [path]
    if path.is_dir() and (export := box_file_in(path, Kind.LABELS)) and export not in found:
        found.append(export)
    found += filter(None, [cvat_names_of(path, is_labels=is_labels), *map(class_file_of, named)])
    return [part for part in found if part.is_file()]


def _numbering(tracks: Rows, found: Rows | None, truth: Rows | None, wanted: str) -> Scheme:
    """Tracks number their classes as their detections do, or else as the labels do unless their boxes deny it."""
    if found and found.classes is not None and (found.scheme.names or not truth):
        source = found
    elif truth and truth.scheme.apart:
        source = truth
    else:
        return Scheme()
    return Scheme() if shares_numbers(tracks, source, wanted) is False else source.scheme
