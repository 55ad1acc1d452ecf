"""The options by which every command names a scene's files."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter, validators

from vmtune.errors import InputError

if TYPE_CHECKING:
    from vmtune.formats import SceneFiles

GUESSES = Parameter(group="In place of a guess")
OWN_FILES = ("detections", "labels", "embeddings", "annotations")


@Parameter(name="*", group="Scene files")
@dataclass(frozen=True)
class SceneOptions:
    detections: Path | None = None
    """Detections in any format, in place of det/det.txt."""
    labels: Path | None = None
    """Labels in any format, in place of gt/gt.txt."""
    embeddings: Path | None = None
    """A .npy file with a row for each detection, in place of det/embeddings.npy."""
    annotations: Path | None = None
    """A COCO annotation file, which maps the image ids of COCO results to frames."""
    fps: Annotated[float | None, Parameter(validator=validators.Number(gt=0, lt=1e4))] = None
    """Frames a second."""
    size: str | None = None
    """The image's size in pixels, as WxH."""
    length: int | None = None
    """The number of frames."""
    object_class: Annotated[str | None, Parameter(name="--class")] = None
    """The one class to keep in labels, detections and tracks, by name or number."""
    detection_class: str | None = None
    """That class in detections and tracks, where they call it something else."""
    format: Annotated[str | None, GUESSES] = None
    """Of the detections: mot15, mot17, mot20, cvat, visdrone, kitti, detrac, supervision, coco, ultralytics, npy."""
    boxes: Annotated[str | None, GUESSES] = None
    """Of the detections: xywh, xyxy or cxcywh, with an n at the end for shares of the image's size."""
    first_frame: Annotated[int | None, GUESSES] = None
    """The number that the detections give the first frame."""
    label_format: Annotated[str | None, GUESSES] = None
    """As --format, for labels."""
    label_boxes: Annotated[str | None, GUESSES] = None
    """As --boxes, for labels."""
    label_first_frame: Annotated[int | None, GUESSES] = None
    """As --first-frame, for labels."""
    track_format: Annotated[str | None, GUESSES] = None
    """As --format, for tracks that are read."""
    track_boxes: Annotated[str | None, GUESSES] = None
    """As --boxes, for tracks that are read."""
    track_first_frame: Annotated[int | None, GUESSES] = None
    """As --first-frame, for tracks that are read."""

    def find(self, paths: list[Path]) -> "list[SceneFiles]":
        from vmtune.formats import find_scenes
        from vmtune.formats.folder import loose_scene

        for path in filter(None, (getattr(self, name) for name in OWN_FILES)):
            if not path.exists():
                raise InputError(f"{path}: no such file")
        scenes = find_scenes(paths) if paths else [loose_scene(self.detections, self.labels)]
        if len(scenes) > 1 and any(getattr(self, name) for name in OWN_FILES):
            raise InputError(
                "--detections, --labels, --embeddings and --annotations belong to one scene, not to several"
            )
        if self.detections and self.detections.resolve() != scenes[0].detections.resolve():
            scenes = [replace(scenes[0], embeddings=None)]  # they describe the folder's own detections
        return [replace(scene, **self._stated()) for scene in scenes]

    def find_one(self, path: Path | None) -> "SceneFiles":
        scenes = self.find([path] if path else [])
        if len(scenes) > 1:
            raise InputError(f"{path} holds {len(scenes)} scenes: name one of them")
        return scenes[0]

    def _stated(self) -> dict[str, Any]:
        from vmtune.formats import Reading

        stated = {
            name: getattr(self, name) for name in (*OWN_FILES, "fps", "object_class", "detection_class")
        }
        stated |= {
            "size": None if self.size is None else _parse_size(self.size),
            "detection_reading": Reading(self.format, self.boxes, self.first_frame),
            "label_reading": Reading(self.label_format, self.label_boxes, self.label_first_frame),
            "track_reading": Reading(self.track_format, self.track_boxes, self.track_first_frame),
        }
        if self.length is not None:
            stated |= {"length": self.length, "length_source": "--length"}
        return {name: value for name, value in stated.items() if value is not None}


def _parse_size(text: str) -> tuple[int, int]:
    if not (sides := re.fullmatch(r"\s*(\d{1,9})\s*[xX\N{MULTIPLICATION SIGN},]\s*(\d{1,9})\s*", text)):
        raise InputError(f"--size is {text!r}, but must be width x height, as in 1920x1080")
    return int(sides[1]), int(sides[2])


FOLDER_ONLY = SceneOptions()
