"""Writing MOTChallenge text, with every digit, so that a file scores exactly as its boxes do."""

from collections.abc import Iterable
from itertools import repeat
from pathlib import Path

import numpy as np

from vmtune.errors import notice
from vmtune.scene import Boxes, Detections, Labels, Role, Scene, Tracks

# Flag, class and visibility, as MOT17 has them.
_LABEL_ENDS = {Role.SCORED: "1,1,1", Role.UNSCORED: "0,1,1", Role.DISTRACTOR: "0,8,1"}


def write_tracks(tracks: Tracks, path: str | Path) -> None:
    _write(tracks, tracks.ids[tracks.identity].tolist(), (f"1,{end}" for end in _class_fields(tracks)), path)


def write_detections(detections: Detections, path: str | Path) -> None:
    ends = map("{},{}".format, detections.scores.tolist(), _class_fields(detections))
    _write(detections, repeat(-1), ends, path)


def write_labels(labels: Labels, path: str | Path) -> None:
    objects = labels.where(labels.roles != Role.REGION)
    if len(objects) < len(labels) or labels.min_height > 0:
        notice(
            "MOTChallenge text has no ignore regions and no least height: score with the original to keep them"
        )
    ends = (_LABEL_ENDS[Role(role)] for role in objects.roles.tolist())
    _write(objects, objects.ids[objects.identity].tolist(), ends, path)


def write_scene(scene: Scene, folder: Path) -> None:
    """A MOTChallenge folder, without the footage."""
    write_detections(scene.detections, folder / "det/det.txt")
    if scene.detections.embeddings is not None:
        np.save(folder / "det/embeddings.npy", scene.detections.embeddings)
    if scene.labels is not None:
        write_labels(scene.labels, folder / "gt/gt.txt")
    size = "imWidth={}\nimHeight={}\n".format(*scene.size) if scene.size else ""
    (folder / "seqinfo.ini").write_text(
        f"[Sequence]\nframeRate={scene.fps}\nseqLength={scene.length}\n{size}"
    )


def _class_fields(rows: Boxes) -> Iterable[str]:
    if rows.classes is None or not len(rows):
        return repeat("-1,-1,-1")
    # TrackEval refuses a class above 1 in column 8, so a lone class goes where it does not look.
    return map(("{},-1,-1" if np.ptp(rows.classes) else "-1,-1,{}").format, rows.classes.tolist())


def _write(rows: Boxes, ids: Iterable[int], ends: Iterable[str], path: str | Path) -> None:
    lines = map(
        "{},{},{},{},{},{},{}\n".format, (rows.frames + 1).tolist(), ids, *rows.boxes.T.tolist(), ends
    )
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(lines)
