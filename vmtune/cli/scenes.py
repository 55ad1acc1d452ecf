"""The options by which every command names a scene's files."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter, validators

from vmtune.errors import InputError

if TYPE_CHECKING:
    from vmtune.footage import Detector, Reid
    from vmtune.loading import SceneFiles

GUESSES = Parameter(group="In place of a guess")
FOOTAGE = Parameter(group="Footage")
PART = Parameter(group="Part of the footage")
PLAIN = (
    "fps",
    "object_class",
    "detection_class",
    "merge_classes",
    "start",
    "end",
    "budget",
    "labelled",
    "stride",
)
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
    answers: Path | None = None
    """The answers of vmtune review, in place of answers.csv."""
    fps: Annotated[float | None, Parameter(validator=validators.Number(gt=0, lt=1e4))] = None
    """Frames a second, in place of the video's timestamps."""
    size: str | None = None
    """The image's size in pixels, as WxH."""
    length: int | None = None
    """The number of frames."""
    object_class: Annotated[str | None, Parameter(name="--class")] = None
    """The class to keep, by name or number. Several, as in car,truck, are tracked as one; all keeps each apart."""
    detection_class: str | None = None
    """The same in detections and tracks, where they call it something else."""
    merge_classes: Annotated[bool | None, GUESSES] = None
    """Track as one the classes that the detector gives one object in turn. Default: on."""
    start: Annotated[str | None, PART] = None
    """Use the footage from this time on: seconds, m:ss, h:mm:ss, or a frame such as 300f."""
    end: Annotated[str | None, PART] = None
    """Use it up to this time."""
    budget: Annotated[str | None, PART] = None
    """Use at most so much, such as 10min, in stretches spread over it; or all. Default: 20min of video in tune."""
    labelled: Annotated[str | None, PART] = None
    """The times that have labels, as in 0-60,2:00-2:30; or all. Default: told from the boxes."""
    stride: Annotated[int | None, PART] = None
    """The detector saw, or is to see, one frame in so many. Default: told from the boxes."""
    video: Annotated[Path | None, FOOTAGE] = None
    """A video or a folder of images, in place of video.mp4 or img1."""
    reid: Annotated[str | None, FOOTAGE] = None
    """colour, none, or an ONNX Re-ID model as a file or a Hugging Face id. Default: the scene's own, or colour."""
    reid_mean: Annotated[str | None, FOOTAGE] = None
    """Taken from each channel once it is scaled to 0..1, as in 0.5,0.5,0.5. Default: ImageNet's."""
    reid_std: Annotated[str | None, FOOTAGE] = None
    """Then divides each channel. Default: ImageNet's."""
    reid_order: Annotated[str | None, FOOTAGE] = None
    """rgb, the default, or bgr."""
    reid_size: Annotated[str | None, FOOTAGE] = None
    """The crop as WxH, for a model that does not fix it. Default: 128x256."""
    detector: Annotated[str | None, FOOTAGE] = None
    """An ONNX YOLO or DETR model, as a file or a Hugging Face id, in place of detections."""
    detector_score: Annotated[float | None, FOOTAGE] = None
    """The least score of a box that it keeps. Default: 0.1."""
    detector_iou: Annotated[float | None, FOOTAGE] = None
    """The greatest overlap between its boxes of one class. Default: 0.7."""
    detector_layout: Annotated[str | None, FOOTAGE] = None
    """Such as yolov8, yolov5, yolox, bytetrack, end2end, rtdetr, detr or rf-detr. Default: told from the model."""
    detector_features: Annotated[int | None, FOOTAGE] = None
    """The last so many values of each of its boxes are an embedding."""
    detector_mean: Annotated[str | None, FOOTAGE] = None
    """As --reid-mean, for the detector. Default: the layout's."""
    detector_std: Annotated[str | None, FOOTAGE] = None
    """As --reid-std, for the detector. Default: the layout's."""
    detector_order: Annotated[str | None, FOOTAGE] = None
    """rgb or bgr. Default: the layout's, or rgb with a mean."""
    detector_size: Annotated[str | None, FOOTAGE] = None
    """Its input as WxH, for a model that does not fix it. Default: 640x640."""
    format: Annotated[str | None, GUESSES] = None
    """Of the detections: such as mot17, cvat, label-studio, visdrone, kitti, deepstream, coco or ultralytics."""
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

    def find(self, paths: list[Path]) -> list[SceneFiles]:
        from vmtune.loading import find_scenes
        from vmtune.loading.folder import loose_scene

        for path in filter(None, (getattr(self, name) for name in (*OWN_FILES, "video"))):
            if not path.exists():
                raise InputError(f"{path}: no such file")
        scenes = find_scenes(paths) if paths else [loose_scene(self.detections, self.labels, self.video)]
        if len(scenes) > 1 and any(getattr(self, name) for name in (*OWN_FILES, "video", "answers")):
            raise InputError(
                "--detections, --labels, --embeddings, --video, --answers and --annotations belong to one scene, "
                "not to several"
            )
        if self.detections and self.detections.resolve() != scenes[0].detections.resolve():
            scenes = [replace(scenes[0], embeddings=None)]  # they describe the folder's own detections
        return [*map(self.applied_to, scenes)]

    def applied_to(self, scene: SceneFiles) -> SceneFiles:
        return replace(scene, **self._stated())

    def find_one(self, path: Path | None) -> SceneFiles:
        scenes = self.find([path] if path else [])
        if len(scenes) > 1:
            raise InputError(f"{path} holds {len(scenes)} scenes: name one of them")
        return scenes[0]

    def _stated(self) -> dict[str, Any]:
        from vmtune.formats import Reading

        stated = {name: getattr(self, name) for name in (*OWN_FILES, "answers", *PLAIN)}
        stated |= {
            "footage": self.video,
            "reid": self._reid(),
            "detector": self._detector(),
            "size": parse_size("--size", self.size),
            "detection_reading": Reading(self.format, self.boxes, self.first_frame),
            "label_reading": Reading(self.label_format, self.label_boxes, self.label_first_frame),
            "track_reading": Reading(self.track_format, self.track_boxes, self.track_first_frame),
        }
        if self.length is not None:
            stated |= {"length": self.length, "length_source": "--length"}
        return _given(**stated)

    def _reid(self) -> Reid | None:
        from vmtune.footage.options import BUILT_IN, GIVEN, Reid

        settings = _given(
            mean=_parse_channels("--reid-mean", self.reid_mean),
            std=_parse_channels("--reid-std", self.reid_std),
            order=self.reid_order,
            size=parse_size("--reid-size", self.reid_size),
        )
        if settings and self.reid in (None, *BUILT_IN):
            raise InputError(f"--reid-{next(iter(settings))} needs a model: give it with --reid")
        if self.reid and self.embeddings:
            raise InputError("give --embeddings or --reid, not both")
        return Reid(self.reid, **settings) if self.reid else Reid(GIVEN) if self.embeddings else None

    def _detector(self) -> Detector | None:
        from vmtune.footage import Detector

        settings = _given(
            min_score=self.detector_score,
            max_iou=self.detector_iou,
            layout=self.detector_layout,
            features=self.detector_features,
            mean=_parse_channels("--detector-mean", self.detector_mean),
            std=_parse_channels("--detector-std", self.detector_std),
            order=self.detector_order,
            size=parse_size("--detector-size", self.detector_size),
        )
        if settings and not self.detector:
            raise InputError("the --detector-* options need a model: give it with --detector")
        if self.detector and (self.detections or self.embeddings):
            raise InputError(
                "--detector takes the place of --detections and --embeddings: give one or the other"
            )
        return Detector(self.detector, **settings) if self.detector else None


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _parse_channels(option: str, text: str | None) -> tuple[float, ...] | None:
    """One number stands for all three."""
    if text is None:
        return None
    try:
        values = tuple(map(float, text.strip("[]() ").replace(",", " ").split()))
    except ValueError:
        raise InputError(f"{option} is {text!r}, but must be numbers, as in 0.5,0.5,0.5") from None
    return values * 3 if len(values) == 1 else values


def parse_size(option: str, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (sides := re.fullmatch(r"\s*(\d{1,9})\s*[xX\N{MULTIPLICATION SIGN},]\s*(\d{1,9})\s*", text)):
        raise InputError(f"{option} is {text!r}, but must be width x height, as in 1920x1080")
    return int(sides[1]), int(sides[2])


FOLDER_ONLY = SceneOptions()
