"""One file, validated as any scene's is, and written as MOTChallenge text."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from vmtune.errors import InputError, notice, unknown
from vmtune.formats.files import SceneFiles
from vmtune.formats.folder import loose_scene
from vmtune.formats.roles import to_labels
from vmtune.formats.rows import Kind, Reading
from vmtune.formats.validation import to_detections, to_tracks
from vmtune.formats.writing import write_detections, write_labels, write_tracks
from vmtune.scene import Role

ROLES = {"det": Kind.DETECTIONS, "gt": Kind.LABELS, "tracks": Kind.TRACKS}


def convert(
    file: str | Path,
    out: str | Path,
    *,
    role: str,
    size: tuple[int, int] | None = None,
    object_class: str | None = None,
    format: str | None = None,
    boxes: str | None = None,
    first_frame: int | None = None,
    annotations: str | Path | None = None,
    embeddings_out: str | Path | None = None,
) -> int:
    """Returns the number of boxes written. The arguments are the options of `vmtune convert`."""
    if role not in ROLES:
        raise unknown("role", role, ROLES)
    for path in filter(None, (file, annotations)):
        if not Path(path).exists():
            raise InputError(f"{path}: no such file")
    reading = Reading(format, boxes, first_frame)
    files = replace(
        loose_scene(Path(file), Path(file) if role == "gt" else None),
        size=size,
        object_class=object_class,
        annotations=Path(annotations) if annotations else None,
        detection_reading=reading,
        label_reading=reading,
        track_reading=reading,
    )
    return _write(files, ROLES[role], Path(out), Path(embeddings_out) if embeddings_out else None)


def _write(files: SceneFiles, kind: Kind, out: Path, embeddings_out: Path | None) -> int:
    for path in filter(None, (out, embeddings_out)):
        files.refuse_as_output(path)
    if embeddings_out and embeddings_out.resolve() == out.resolve():
        raise InputError("--out and --embeddings-out must be two files")
    rows = files.rows(files.detections, kind)
    if embeddings_out and rows.embeddings is None:
        raise InputError(f"{rows.origin} holds no features for --embeddings-out")
    length = rows.last_frame
    if kind is Kind.LABELS:
        write_labels(labels := to_labels(rows, length, files.object_class), out)
        return int((labels.roles != Role.REGION).sum())
    rows = files.of_class(rows, is_known=False)
    if kind is Kind.TRACKS:
        write_tracks(tracks := to_tracks(rows, length), out)
        return len(tracks)
    write_detections(detections := to_detections(rows, length), out)
    if detections.embeddings is not None:
        if embeddings_out:
            embeddings_out.parent.mkdir(parents=True, exist_ok=True)
            with embeddings_out.open("wb") as file:
                np.save(file, detections.embeddings)
        else:
            notice(f"{rows.origin}: its features are left out; --embeddings-out writes them")
    return len(detections)
