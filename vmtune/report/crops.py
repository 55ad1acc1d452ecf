"""Pictures from the footage: a whole frame, and an object on both sides of an identity switch."""

from base64 import b64encode
from contextlib import closing
from pathlib import Path

import numpy as np

from vmtune.arrays import Floats, Pixels
from vmtune.footage.jpeg import jpeg_of
from vmtune.footage.skipping import pictures_in
from vmtune.report.details import Crop, Strip
from vmtune.report.identities import Identities

STRIPS = 3  # of each kind
HEIGHT, FRAME_HEIGHT = 128, 400
MARGIN = 0.15


def strips(identities: Identities, footage: Path, size: tuple[int, int] | None) -> list[Strip]:
    """`size` is that of the image in which the boxes are given."""
    labels, switches = identities.baseline.labels, identities.worst_switches(STRIPS)
    rows = np.array([row for switch in switches for row in switch.rows], np.int64)
    frames, crops = labels.frames[rows], {}
    with closing(
        pictures_in(footage, [(frame, frame + 1) for frame in np.unique(frames).tolist()])
    ) as decoded:
        for frame, picture in decoded:
            for row in rows[frames == frame]:
                box = labels.boxes[row] * np.tile(np.divide(picture.size, size or picture.size), 2)
                baseline, tuned = identities.ids_at(row)
                crops[row] = Crop(
                    jpeg=_jpeg(_cut(picture.rgb, box)), frame=frame, baseline=baseline, tuned=tuned
                )
    return [
        Strip(object=switch.object, fixed=switch.fixed, crops=[crops[row] for row in switch.rows])
        for switch in switches
        if switch.rows[-1] in crops
    ]


def whole_frame(footage: Path, frame: int) -> str | None:
    with closing(pictures_in(footage, [(frame, frame + 1)])) as decoded:
        return next((_jpeg(picture.rgb, FRAME_HEIGHT, 4) for _, picture in decoded), None)


def _cut(image: Pixels, box: Floats) -> Pixels:
    size = np.array(image.shape[1::-1])
    low = (box[:2] - MARGIN * box[2:]).clip(0, size - 2).astype(int)
    high = (box[:2] + (1 + MARGIN) * box[2:]).clip(low + 2, size).astype(int)
    return np.ascontiguousarray(image[low[1] : high[1], low[0] : high[0]])


def _jpeg(image: Pixels, height: int = HEIGHT, widest: float = 2) -> str:
    width = np.clip(image.shape[1] / image.shape[0], 0.25, widest) * height
    return b64encode(jpeg_of(image, width, height)).decode()
