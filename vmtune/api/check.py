"""What was found in a scene's files, in words."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from vmtune.errors import InputError, doubt
from vmtune.footage.analysis import open_embedder
from vmtune.footage.options import BUILT_IN, NO_REID
from vmtune.footage.source import Footage
from vmtune.formats.rows import Rows
from vmtune.loading.files import SceneFiles
from vmtune.loading.footage import Parts, gather, scale_to, source_of_embeddings, with_footage
from vmtune.loading.sources import one_source
from vmtune.scene import Detections, Labels, Role, Scene
from vmtune.scene.checks import lack_of_overlap


def check(scene: str | Path | SceneFiles) -> dict[str, str]:
    """Load a scene, as any command would, and describe each of its parts.

    A detector is run over the footage, and its boxes are cached for later commands. What is assumed or
    looks wrong is logged.

    Args:
        scene: A MOTChallenge folder, a video, or `SceneFiles` that name each part.

    Returns:
        A line of text for each of `frames`, `rate`, `size`, `detections`, `scores`, `classes`, `embeddings`,
        `labels` and `footage`.

    Example:
        >>> vmtune.check("scenes/gate")["rate"]
        '25 fps; 60.0 s'
    """
    files = one_source(scene)
    if not isinstance(files, SceneFiles):
        raise InputError(f"{files.name} is already loaded, and was checked then: name its folder")
    footage = Footage(files.footage) if files.footage and not files.fault else None
    parts = _read(files, footage)
    files, found, truth, loaded = parts.files, parts.found, parts.truth, parts.scene()
    if found is None:
        detections = "none: give --detections or --detector"
        if truth is None:
            doubt(f"{files.name}: there are no detections and no labels, so there is nothing to track")
    elif footage and files.detector:
        layout = footage.describe(files.detector)["layout"]
        detections = _detections(loaded.detections, f"found by {Path(files.detector.model).name} as {layout}")
    else:  # later MOTChallenge detections have no classes either
        detections = _detections(loaded.detections, f"read as {found.format.replace('mot15', 'mot')}")
    if problem := lack_of_overlap(loaded):
        doubt(f"{files.name}: {problem}")
    return {
        "frames": f"{loaded.length:,}, from {files.length_source if files.length else 'the last frame in its files'}",
        "rate": _rate(loaded),
        "size": "{}x{}".format(*loaded.size) if loaded.size else "not stated",
        "detections": detections,
        "scores": _scores(loaded.detections),
        "classes": (found and found.class_list()) or "none",
        "embeddings": _embeddings(loaded, files),
        "labels": "none"
        if loaded.labels is None or truth is None
        else "; ".join(_labels(loaded.labels, truth)),
        "footage": str(loaded.footage or "none"),
    }


def _read(files: SceneFiles, footage: Footage | None) -> Parts:
    """Unlike other commands, this refuses broken footage even where the scene could go on without it."""
    if footage is None:
        return gather(files, labels=True, need_detections=not files.labels, analyse=True)
    parts = with_footage(files, footage, labels=True, need_detections=False, analyse=False)
    if not files.detector:
        scale_to(footage, parts.files.size, parts.found)
        if parts.found is not None:
            source_of_embeddings(files, parts.found.embeddings is not None)
        if files.reid and files.reid.model not in BUILT_IN:
            open_embedder(files.reid)
    return parts


def _rate(scene: Scene) -> str:
    remark = ", assumed" if scene.fps_is_assumed else "" if scene.frame_times is None else ", uneven"
    return f"{scene.fps:g} fps{remark}; {scene.duration:,.1f} s"


def _embeddings(scene: Scene, files: SceneFiles) -> str:
    vectors = scene.detections.embeddings
    if (files.reid and files.reid.model == NO_REID) or (vectors is None and not files.footage):
        return "none"
    return (
        "from the footage, when first needed"
        if vectors is None
        else f"{vectors.shape[1]} values for each box"
    )


def _detections(found: Detections, source: str) -> str:
    empty = int((np.diff(found.start) == 0).sum())
    return (
        f"{len(found):,} boxes, {source}; up to {found.most_in_a_frame} in a frame, "
        f"and {empty:,} frames with none"
    )


def _scores(found: Detections) -> str:
    if not len(found):
        return "none"
    low, median, high = np.quantile(found.scores, [0, 0.5, 1])
    units = "" if low >= 0 and high <= 1 else "; not in 0..1, so thresholds follow these units"
    return f"{low:.4g} to {high:.4g}, median {median:.4g}{units}"


def _labels(labels: Labels, rows: Rows) -> Iterator[str]:
    scored = labels.roles == Role.SCORED
    yield f"{scored.sum():,} scored boxes of {len(np.unique(labels.identity[scored])):,} objects, read as {rows.format}"
    others = {Role.UNSCORED: "left out", Role.DISTRACTOR: "distractors", Role.REGION: "ignore regions"}
    yield from (
        f"{count:,} {what}" for role, what in others.items() if (count := (labels.roles == role).sum())
    )
    if rows.classes is not None:
        yield f"classes {rows.class_list()}"
