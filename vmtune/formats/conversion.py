"""One file, validated as any scene's is, and written as MOTChallenge text."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from vmtune.errors import InputError, notice
from vmtune.formats.files import SceneFiles
from vmtune.formats.roles import to_labels
from vmtune.formats.rows import Kind
from vmtune.formats.validation import to_detections, to_tracks
from vmtune.formats.writing import write_detections, write_labels, write_tracks
from vmtune.scene import Role


def convert(files: SceneFiles, kind: Kind, out: Path, embeddings_out: Path | None = None) -> int:
    """Read the file in `files.detections` as any kind, and give the number of boxes written."""
    for path in filter(None, (out, embeddings_out)):
        files.refuse_as_output(path)
    if embeddings_out and embeddings_out.resolve() == out.resolve():
        raise InputError("--out and --embeddings-out must be two files")
    reading = files.detection_reading
    rows = replace(files, label_reading=reading, track_reading=reading).rows(files.detections, kind)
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
