"""A scene on disk: where its parts are, and loading them."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

from vmtune.errors import InputError, muted
from vmtune.formats.assembly import SceneFacts, note_lone_move
from vmtune.formats.classes import Scheme
from vmtune.formats.embeddings import open_matrix, unit_vectors
from vmtune.formats.reading import CVAT_NAMES, BoxSource
from vmtune.formats.roles import scoreable
from vmtune.formats.rows import Kind, Rows
from vmtune.formats.validation import refuse_past_length, to_tracks
from vmtune.scene import Scene, Tracks


@dataclass(frozen=True, kw_only=True)
class SceneFiles(SceneFacts):
    """Where a scene's parts are. Making one opens no box file, so a fleet of them costs no memory."""

    detections: Path
    labels: Path | None = None
    embeddings: Path | None = None
    tracks: Path | None = None
    """Tracks that are to be scored. They count towards an unstated length, and labels then need no detections."""
    fault: str | None = None
    """Why the scene cannot be loaded, kept until it is, so that one camera does not stop a fleet."""
    revision: str = ""
    """Changes with the files that no path here names: those in a folder, and CVAT's class names."""

    def __post_init__(self) -> None:
        for name in ("detections", "labels", "embeddings", "tracks", "annotations", "footage"):
            if isinstance(path := getattr(self, name), str):
                object.__setattr__(self, name, Path(path))
        states = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in self._unnamed_files()]
        object.__setattr__(
            self, "revision", hashlib.sha256(repr(states).encode()).hexdigest() if states else ""
        )

    def _unnamed_files(self) -> list[Path]:
        folders = [path for path in (self.detections, self.labels) if path and path.is_dir()]
        found = [path for folder in folders for path in sorted(folder.rglob("*.[tT][xX][tT]"))]
        if self.labels and self.labels.name != CVAT_NAMES:
            found.append(self.labels.parent / CVAT_NAMES)
        return [path for path in found if path.is_file()]

    def refuse_as_output(self, out: Path) -> None:
        named = [path for path in vars(self).values() if isinstance(path, Path)]
        inputs = [*named, *self._unnamed_files(), self.detections.parent.parent / "seqinfo.ini"]
        if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
            raise InputError(f"{out} is one of the scene's own files: choose another --out")

    def load(self, *, labels: bool = True) -> Scene:
        """Read the scene. With `labels=False` the label file is never opened."""
        found, truth = self.read(labels=labels, need_detections=not (self.tracks and self.labels and labels))
        last = self.rows(self.tracks, Kind.TRACKS).last_frame if self.tracks and not self.length else 1
        return self.assemble(found, truth, last)

    def read(self, *, labels: bool, need_detections: bool) -> tuple[Rows | None, Rows | None]:
        """The rows of the detections, with their embeddings, and of the labels."""
        if self.fault:
            raise InputError(self.fault)
        found = None
        if self.detections.exists():
            found = self.rows(self.detections, Kind.DETECTIONS)
            if self.embeddings:
                vectors = unit_vectors(open_matrix(self.embeddings), len(found), self.embeddings)
                found = replace(found, embeddings=vectors)
        elif need_detections:
            raise InputError(
                f"{self.detections}: no such file; give the scene's detections with --detections"
            )
        return found, self.rows(self.labels, Kind.LABELS) if labels and self.labels else None

    def label_classes(self) -> list[str]:
        """The classes of the labels that are scored apart. Empty where the format scores all as one."""
        if self.labels is None:
            return []
        truth = self.rows(self.labels, Kind.LABELS)
        return list(map(truth.scheme.name, scoreable(truth))) if truth.scheme.apart else []

    def read_tracks(self, source: BoxSource, scene: Scene) -> Tracks:
        """A tracker's output for this scene, of the chosen class if there is one."""
        rows = self.rows(source, Kind.TRACKS)
        refuse_past_length(rows, scene.length, f"{self.name}, by its last box; --length states more")
        needs_names = rows.classes is not None and not rows.scheme.names and self.object_class is not None
        found = truth = None
        if needs_names or rows.first_frame == 0:
            with muted():
                found, truth = self.read(labels=scene.labels is not None, need_detections=False)
        if truth:
            note_lone_move(rows, truth)
        borrowed = _numbering(found, truth) if needs_names else None
        return to_tracks(
            self.of_class(rows, is_known=scene.labels is not None, borrowed=borrowed), scene.length
        )


def _numbering(found: Rows | None, truth: Rows | None) -> Scheme:
    """Tracks number their classes as their detections do, or else as the labels do."""
    if found and found.classes is not None:
        return found.scheme
    return truth.scheme if truth and truth.scheme.apart else Scheme()
