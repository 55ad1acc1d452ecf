"""The formats by name, and what a user may state about a file."""

from dataclasses import dataclass

from vmtune.errors import InputError, unknown
from vmtune.formats import coco, cvat_xml, deepstream, detrac, json_records, label_studio, ultralytics

FILE_FORMATS = [module.FORMAT for module in (cvat_xml, detrac, label_studio, json_records, coco)]
"""These know their own files, and are asked in this order. Any other file is read as a table."""
FOLDER_FORMATS = (*ultralytics.FORMATS, deepstream.NAME)
"""These have a file for each frame."""
FORMATS = (
    *("mot", "mot15", "mot17", "mot20", "cvat", "visdrone", "kitti", "supervision"),
    *(own.name for own in FILE_FORMATS),
    *FOLDER_FORMATS,
    *("npy", "npy7", "npy10"),
)
BOX_FORMS = ("xywh", "xyxy", "cxcywh", "xywhn", "xyxyn", "cxcywhn")


@dataclass(frozen=True)
class Reading:
    """What the user states about a file of boxes, in place of vmtune's guesses.

    Args:
        format: The file's format, such as `kitti` or `visdrone`.
        boxes: `xywh`, `xyxy` or `cxcywh`, with an `n` at the end for shares of the image's size.
        first_frame: The number that the file gives the first frame.

    Returns:
        A value for `SceneFiles`' `detection_reading`, `label_reading` or `track_reading`.

    Example:
        >>> corners = vmtune.Reading(boxes="xyxy", first_frame=0)
        >>> vmtune.SceneFiles(name="gate", detections="boxes.txt", detection_reading=corners)
    """

    format: str | None = None
    boxes: str | None = None
    first_frame: int | None = None

    def __post_init__(self) -> None:
        for what, name, valid in (("format", self.format, FORMATS), ("box form", self.boxes, BOX_FORMS)):
            if name is not None and name not in valid:
                raise unknown(what, name, valid)
        if not 0 <= (self.first_frame or 0) < 2**53:
            raise InputError(f"the first frame cannot be {self.first_frame}")


GUESSED = Reading()
