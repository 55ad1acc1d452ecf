"""The trackers of Ultralytics."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from vmtune.arrays import Floats
from vmtune.kernels.jit import kernel
from vmtune.targets.libraries.ultralytics import LIBRARY, REID_KEYS
from vmtune.targets.twins.base import (
    Buffer,
    MaxDistance,
    Threshold,
    Twin,
    above,
    in_single_precision,
    single,
    with_reid,
)
from vmtune.trackers.core import tracktrack
from vmtune.trackers.core.byte import NO_WARP, WARP_FIRST, WARP_LAST, ByteSettings
from vmtune.trackers.core.engine import Values
from vmtune.trackers.core.state import ClipArrays, Memory
from vmtune.trackers.motion.switched import XYWH
from vmtune.trackers.ranges import Choice, Count, Scores, Search, Share

Weight = Annotated[float, Field(ge=0, le=100)]


class _Ultralytics(Twin):
    library, target = LIBRARY, LIBRARY.name
    needed_switches = dict.fromkeys(REID_KEYS, ("with_reid",))

    track_high_thresh: Annotated[Threshold, Scores(0, 0.8)] = 0.25
    """Least score of a strong detection."""
    track_low_thresh: Annotated[Threshold, Scores(0, 0.5)] = 0.1
    """A weak detection scores above this."""
    new_track_thresh: Annotated[Threshold, Scores()] = 0.25
    """Least score of a strong detection that starts a track."""
    track_buffer: Buffer = 30
    """Frames that a track waits for a box."""
    conf: Threshold | None = None
    """model.track keeps the scores above this. With none, an export says which conf it needs."""

    def filtered_clip(self, clip: ClipArrays) -> ClipArrays:
        return in_single_precision(super().filtered_clip(clip))

    def rules(self, birth_score: float, min_iou: float, warping: int) -> ByteSettings:
        high, cut = single(self.track_high_thresh), -np.inf if self.conf is None else above(self.conf)
        return ByteSettings(
            min_score=max(min(above(self.track_low_thresh), high), cut),
            weak_below=high,
            high_score=high,
            birth_score=birth_score,
            min_iou=min_iou,
            max_age=self.track_buffer,
            expired_kept=1000,
            warping=warping if self.compensates else NO_WARP,
        )


class ByteTrack(_Ultralytics):
    """tracker_type: bytetrack."""

    name = "bytetrack"

    match_thresh: Annotated[MaxDistance, Search(0.4, 0.98)] = 0.8
    """Greatest 1 - overlap with a strong detection."""
    fuse_score: Annotated[bool, Choice()] = True
    """Multiply the overlap with a strong detection by its score."""

    def kernel_values(self) -> Values:
        rules = self.rules(single(self.new_track_thresh), 1 - self.match_thresh, WARP_LAST)
        return rules._replace(fuse_score=self.fuse_score, fuse_tentative=self.fuse_score)._asdict()


class _WithFootage(_Ultralytics):
    gmc_method: Literal["sparseOptFlow", "orb", "sift", "ecc", "none", "None"] | None = "sparseOptFlow"
    """How the camera's motion is estimated."""
    with_reid: bool = False
    """Matching by appearance."""
    model: str = "auto"
    """The library's Re-ID model. vmtune uses the scene's embeddings in its place."""


class BotSort(_WithFootage, ByteTrack):
    """tracker_type: botsort."""

    name = "botsort"

    proximity_thresh: Annotated[float, Field(gt=0, le=1), Search(0.05, 0.7)] = 0.5
    """Least overlap at which appearance counts."""
    appearance_thresh: Annotated[float, Field(ge=0, lt=1), Search(0.5, 0.98)] = 0.8
    """Appearance counts up to a cosine distance of 2 x (1 - this)."""

    def kernel_values(self) -> Values:
        return super().kernel_values() | {
            "model": XYWH,
            "max_cosine": 2 * (1 - self.appearance_thresh) * self.with_reid,
            "close_iou": self.proximity_thresh,
        }


class TrackTrack(_WithFootage):
    """tracker_type: tracktrack."""

    name = "tracktrack"
    kernel = tracktrack.run_tracktrack

    track_high_thresh: Annotated[Threshold, Scores(0, 0.8)] = 0.6
    """Least score of a strong detection."""
    track_low_thresh: Annotated[Threshold, Scores(0, 0.5)] = 0.25
    """A weak detection scores above this."""
    new_track_thresh: Annotated[Threshold, Scores()] = 0.7
    """A strong detection that scores above this starts a track."""
    match_thresh: Annotated[Share, Search(0.5, 1)] = 0.7
    """A match costs less than this."""
    lost_match_thr: Annotated[Share, Search(0.5, 1)] = 0.0
    """The same in a second try for lost tracks, which 0 leaves out."""
    iou_weight: Annotated[Weight, Search(0.2, 0.8)] = 0.5
    """With Re-ID, the weight of the overlap in the cost."""
    reid_weight: Annotated[Weight, Search(0.2, 0.8)] = 0.5
    """With Re-ID, the weight of the cosine distance."""
    conf_weight: Annotated[Weight, Search(0, 0.4)] = 0.1
    """Weight of the difference from the score that the track expects."""
    angle_weight: Annotated[Weight, Search(0, 0.3)] = 0.05
    """Weight of the angle from the heading of the track's corners."""
    penalty_p: Annotated[Weight, Search(0, 0.5)] = 0.2
    """Added to the cost of a weak detection."""
    penalty_q: Weight = 0.4
    """Added to the cost of a box that model.track recovers from its NMS, which detections on file lack."""
    reduce_step: Annotated[Weight, Search(0, 0.15)] = 0.05
    """By how much the gate narrows in each round of matching."""
    tai_thr: Annotated[Share, Search(0.2, 0.9)] = 0.55
    """Greatest overlap of a new track with another."""
    min_track_len: Annotated[Count, Field(ge=1), Search(1, 5)] = 3
    """Detections in a row that confirm a track."""

    @property
    def kernel_memory(self) -> Memory:
        return with_reid(tracktrack.MEMORY, self.with_reid)

    def filtered_clip(self, clip: ClipArrays) -> ClipArrays:
        clip = Twin.filtered_clip(self, clip)
        return clip._replace(boxes=through_centres(clip.boxes))

    def kernel_values(self) -> Values:
        rules = self.rules(above(self.new_track_thresh), 0.0, WARP_FIRST)
        own = tracktrack.TrackTrackSettings(
            max_cost=self.match_thresh,
            max_cost_lost=self.lost_match_thr,
            cost_step=self.reduce_step,
            score_weight=self.conf_weight,
            angle_weight=self.angle_weight,
            weak_penalty=self.penalty_p,
            max_birth_iou=self.tai_thr,
            overlap_weight=self.iou_weight,
            appearance_weight=self.reid_weight,
        )
        return (
            rules._replace(min_hits=self.min_track_len, model=XYWH, predict_tentative=True)._asdict()
            | own._asdict()
        )


@kernel
def through_centres(boxes: Floats) -> Floats:
    """Round as the library does. It decides the heading of a corner that stands still."""
    rounded = np.empty_like(boxes)
    for row in range(len(boxes)):
        for k in range(2):
            low, high = np.float32(boxes[row, k]), np.float32(boxes[row, k] + boxes[row, k + 2])
            size = high - low
            low = (low + high) / np.float32(2) - size / np.float32(2)
            rounded[row, k], rounded[row, k + 2] = low, np.float64(low + size) - low
    return rounded


TWINS = (TrackTrack, ByteTrack, BotSort)
