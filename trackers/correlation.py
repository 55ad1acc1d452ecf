"""Detect every few frames, and follow each object in between with one of OpenCV's correlation filters.

It needs OpenCV's contrib build, in place of any other: pip install opencv-contrib-python-headless

Tune it on a scene that has footage: vmtune tune SCENE --tracker trackers/correlation.py:Correlation
"""

from dataclasses import dataclass, field
from itertools import count
from typing import Annotated, Literal

import numpy as np
from scipy.optimize import linear_sum_assignment

from vmtune.scene.overlap import ious
from vmtune.trackers.ranges import Choice, Search

try:
    from cv2 import INTER_AREA, legacy, resize
except ImportError:
    raise ImportError(
        "the correlation filters need OpenCV's contrib build: uninstall any other opencv-python, "
        "and pip install opencv-contrib-python-headless"
    ) from None

# OpenCV offers MOSSE only in its legacy interface, which has the other two as well.
FILTERS = {"MOSSE": legacy.TrackerMOSSE, "KCF": legacy.TrackerKCF, "CSRT": legacy.TrackerCSRT}
LEAST_SIDE = 8
"""OpenCV fails on a patch that is only a few pixels wide."""


class Track:
    """The filter follows a patch around the object, and the box moves and grows as that patch does."""

    def __init__(self, identity: int, box: np.ndarray) -> None:
        self.identity, self.box, self.misses = identity, box, 0
        self.filter, self.patch, self.is_followed = None, box, False

    def restart(self, box: np.ndarray, image: np.ndarray, method: str, patch_size: float) -> None:
        """Learn the object's appearance afresh, from the part of its patch that is in the image."""
        centre, reach = box[:2] + box[2:] / 2, patch_size * box[2:] / 2
        near, far = np.clip([centre - reach, centre + reach], 0, image.shape[1::-1]).round()
        self.box, self.patch, self.misses, self.is_followed = box, np.append(near, far - near), 0, True
        self.filter = FILTERS[method].create() if min(far - near) >= LEAST_SIDE else None
        if self.filter:
            self.filter.init(image, self.patch.tolist())

    def follow(self, image: np.ndarray) -> None:
        """Where the filter loses the object, the box stays."""
        self.is_followed, found = self.filter.update(image) if self.filter else (False, None)
        if self.is_followed:
            patch = np.array(found)
            growth = patch[2:] / self.patch[2:]
            corner = patch[:2] + (self.box[:2] - self.patch[:2]) * growth
            self.box, self.patch = np.append(corner, self.box[2:] * growth), patch


@dataclass
class Correlation:
    """Correlation filters between detections."""

    needs_image = True

    # How often to detect is a matter of cost, so it is not searched: set it with --fix.
    detect_every: int = 5
    method: Annotated[Literal["MOSSE", "KCF", "CSRT"], Choice()] = "KCF"
    image_scale: Annotated[float, Search(0.2, 1, log=True)] = 0.5
    patch_size: Annotated[float, Search(0.5, 1.5)] = 1.0
    show_lost: Annotated[bool, Choice()] = False
    min_iou: Annotated[float, Search(0.05, 0.6)] = 0.3
    max_misses: Annotated[int, Search(0, 5)] = 1

    tracks: list[Track] = field(default_factory=list, init=False)
    wait: int = field(default=0, init=False)
    identities: count = field(default_factory=lambda: count(1), init=False)

    def update(
        self, boxes: np.ndarray, scores: np.ndarray, embeddings: None, image: np.ndarray
    ) -> dict[int, np.ndarray]:
        """Advance one frame. Returns the box of each track to show, by id."""
        image = resize(image, None, fx=self.image_scale, fy=self.image_scale, interpolation=INTER_AREA)
        for track in self.tracks:
            track.follow(image)

        # A frame without boxes may be one that the detector skipped, so it counts against no track.
        self.wait -= 1
        if self.wait <= 0 and len(boxes):
            self.take(boxes * self.image_scale, image)
            self.wait = self.detect_every

        shown = (t for t in self.tracks if t.misses == 0 and (t.is_followed or self.show_lost))
        return {track.identity: track.box / self.image_scale for track in shown}

    def take(self, boxes: np.ndarray, image: np.ndarray) -> None:
        """Each detection restarts the track that it overlaps, or starts a new one."""
        iou = ious(np.reshape([track.box for track in self.tracks], (-1, 4)), boxes)
        pairs = zip(*linear_sum_assignment(iou, maximize=True))
        taken = {d: self.tracks[t] for t, d in pairs if iou[t, d] >= self.min_iou}
        for track in self.tracks:
            track.misses += 1
        for detection, box in enumerate(boxes):
            if detection not in taken:
                taken[detection] = Track(next(self.identities), box)
                self.tracks.append(taken[detection])
            taken[detection].restart(box, image, self.method, self.patch_size)
        self.tracks = [track for track in self.tracks if track.misses <= self.max_misses]
