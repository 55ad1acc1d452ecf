"""Writing MOTChallenge text, with every digit, so that a file scores exactly as its boxes do."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from pathlib import Path

import numpy as np

from vmtune.arrays import Floats, Ints, Vectors
from vmtune.errors import notice
from vmtune.formats.class_files import class_file_of, class_file_text, is_generated
from vmtune.formats.classes import MOT17, Scheme
from vmtune.formats.embedder_files import embedder_file_of, embedder_file_text
from vmtune.formats.frame_facts import FRAME_FACTS, write_frame_facts
from vmtune.outputs import Output, claim, refuse_input
from vmtune.paging import pieces_of
from vmtune.scene import Boxes, Detections, Labels, Role, Scene, Tracks

# Flag, class and visibility, as MOT17 has them.
_LABEL_ENDS = {Role.SCORED: "1,1,1", Role.UNSCORED: "0,1,1", Role.DISTRACTOR: "0,8,1"}


def write_tracks(tracks: Tracks, path: str | Path, *, force: bool = False) -> None:
    """Write tracks as MOTChallenge text.

    Args:
        tracks: What a tracker gave.
        path: The file to write. Earlier tracks there are replaced. Class names go in `PATH.classes.json`.
        force: Also replace any other file.

    Example:
        >>> vmtune.write_tracks(vmtune.track("SCENE"), "tracks.txt")
    """
    write_boxes(tracks, claim_boxes(path, "tracks", force=force))


def claim_boxes(path: str | Path, *kinds: str, inputs: Sequence[Path] = (), force: bool = False) -> Output:
    """Claim a file of boxes and the class file beside it, which `write_boxes` replaces or removes."""
    output = claim(path, *kinds, inputs=inputs, force=force)
    names = class_file_of(output.path)
    refuse_input(names, inputs)
    if names.exists() and not is_generated(names):
        claim(names, "class names", force=force)
    return output


def write_boxes(boxes: Detections | Tracks, output: Output, scheme: Scheme | None = None) -> None:
    """Write detections, tracks or labels, and their class names. `scheme` says how labels' classes are scored."""
    if isinstance(boxes, Labels):
        lines, has_class_file = label_lines(boxes), _has_own_classes(boxes)
    else:
        lines = track_lines(boxes) if isinstance(boxes, Tracks) else detection_lines(boxes)
        has_class_file = boxes.classes is not None and bool(boxes.class_names)
    output.write_text(lines)
    write_class_file(output, (scheme or Scheme(boxes.class_names)) if has_class_file else None)


def write_class_file(output: Output, scheme: Scheme | None) -> None:
    """Name the classes of the boxes that were written, or remove the names of earlier ones."""
    if not output.path.is_file():  # nothing can lie beside a pipe
        return
    names = class_file_of(output.path)
    if scheme is None:
        names.unlink(missing_ok=True)
        return
    with output.path.open("rb") as lines:
        Output(names, ("class names",)).write_text([class_file_text(scheme, lines)])


def track_lines(tracks: Tracks) -> Iterable[str]:
    frames, ids = (tracks.frames + 1).tolist(), tracks.ids[tracks.identity]
    return lines_of_tracks(frames, ids, tracks.boxes, tracks.classes, is_one_class=_is_one_class(tracks))


def lines_of_tracks(
    frames: Iterable[int], ids: Ints, boxes: Floats, classes: Ints | None, *, is_one_class: bool
) -> Iterable[str]:
    """Frames count from 1. `is_one_class` is true of the whole file, of which these may be a part."""
    return _lines(frames, ids.tolist(), boxes, (f"1,{end}" for end in _class_fields(classes, is_one_class)))


def detection_lines(detections: Detections) -> Iterable[str]:
    ends = map(
        "{},{}".format,
        detections.scores.tolist(),
        _class_fields(detections.classes, _is_one_class(detections)),
    )
    return _lines((detections.frames + 1).tolist(), repeat(-1), detections.boxes, ends)


def label_lines(labels: Labels) -> Iterable[str]:
    objects = labels.where(labels.roles != Role.REGION)
    if len(objects) < len(labels) or labels.min_height > 0:
        notice(
            "MOTChallenge text has no ignore regions and no least height: score with the original to keep them"
        )
    ends = (_LABEL_ENDS[Role(role)] for role in objects.roles.tolist())
    if objects.classes is not None and _has_own_classes(objects):
        # TrackEval scores only class 1 in column 8, so the source's classes go where it does not look.
        ends = (f"{end},{number}" for end, number in zip(ends, objects.classes.tolist()))
    return _lines((objects.frames + 1).tolist(), objects.ids[objects.identity].tolist(), objects.boxes, ends)


def _has_own_classes(labels: Labels) -> bool:
    """Tell whether the labels' classes say more than MOT17's pedestrians and distractors do."""
    if labels.classes is None or labels.class_names == MOT17.names:
        return False
    return bool(labels.class_names) or len(np.unique(labels.classes)) > 1


def write_embeddings(embeddings: Vectors, output: Output) -> None:
    with output.writing() as partial, partial.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(embeddings))
        file.writelines(piece.tobytes() for piece in pieces_of(embeddings))


def write_scene(scene: Scene, folder: Path, *, inputs: Sequence[Path] = (), force: bool = False) -> None:
    """Write a MOTChallenge folder, without the footage."""
    detections = claim_boxes(folder / "det/det.txt", "detections", inputs=inputs, force=force)
    embeddings = claim(folder / "det/embeddings.npy", "embeddings", inputs=inputs, force=force)
    embedder = claim(embedder_file_of(embeddings.path), "embedder", inputs=inputs, force=force)
    frames = claim(folder / FRAME_FACTS, "frame facts", inputs=inputs, force=force)
    information = claim(folder / "seqinfo.ini", "scene information", inputs=inputs, force=force)
    if scene.labels is not None:
        write_boxes(scene.labels, claim_boxes(folder / "gt/gt.txt", "labels", inputs=inputs, force=force))
    for stale in (embeddings, embedder, frames):  # they describe the scene that is being replaced
        stale.path.unlink(missing_ok=True)
    write_frame_facts(scene, frames)
    write_boxes(scene.detections, detections)
    if scene.detections.embeddings is not None:
        write_embeddings(scene.detections.embeddings, embeddings)
        if scene.embedder:
            embedder.write_text([embedder_file_text(scene.embedder, embeddings.path)])
    size = "imWidth={}\nimHeight={}\n".format(*scene.size) if scene.size else ""
    information.write_text([f"[Sequence]\nframeRate={scene.fps}\nseqLength={scene.length}\n{size}"])


def _is_one_class(rows: Boxes) -> bool:
    return rows.classes is None or not len(rows) or not np.ptp(rows.classes)


def _class_fields(classes: Ints | None, is_one_class: bool) -> Iterable[str]:
    if classes is None:
        return repeat("-1,-1,-1")
    # TrackEval refuses a class above 1 in column 8, so a lone class goes where it does not look.
    return map(("-1,-1,{}" if is_one_class else "{},-1,-1").format, classes.tolist())


def _lines(frames: Iterable[int], ids: Iterable[int], boxes: Floats, ends: Iterable[str]) -> Iterable[str]:
    return map("{},{},{},{},{},{},{}\n".format, frames, ids, *boxes.T.tolist(), ends)
