"""The trackers of Ultralytics 8.4.190."""

from typing import Annotated, Any

from vmtune.trackers.byte import Rules, run_byte
from vmtune.trackers.compiled import Values
from vmtune.trackers.motion.switched import XYWH
from vmtune.trackers.ranges import Choice, Scores, Search
from vmtune.trackers.state import Clip
from vmtune.trackers.targets.base import (
    Buffer,
    MaxDistance,
    TargetTracker,
    Threshold,
    above,
    in_single_precision,
    single,
)

TARGET = "ultralytics"


class ByteTrack(TargetTracker):
    """tracker_type: bytetrack."""

    name = "bytetrack"
    target = TARGET
    run = run_byte

    track_high_thresh: Annotated[Threshold, Scores(0, 0.8)] = 0.25
    """Least score of a strong detection."""
    track_low_thresh: Annotated[Threshold, Scores(0, 0.5)] = 0.1
    """A weak detection scores above this."""
    new_track_thresh: Annotated[Threshold, Scores()] = 0.25
    """Least score of a strong detection that starts a track."""
    track_buffer: Buffer = 30
    """Frames that a track waits for a box."""
    match_thresh: Annotated[MaxDistance, Search(0.4, 0.98)] = 0.8
    """Greatest 1 - overlap with a strong detection."""
    fuse_score: Annotated[bool, Choice()] = True
    """Multiply the overlap with a strong detection by its score."""

    def sieved(self, clip: Clip) -> Clip:
        return in_single_precision(super().sieved(clip))

    def library_config(self) -> dict[str, Any]:
        return {"tracker_type": self.name} | self.model_dump()

    def kernel_values(self) -> Values:
        high = single(self.track_high_thresh)
        return Rules(
            min_score=min(above(self.track_low_thresh), high),
            weak_below=high,
            high_score=high,
            birth_score=single(self.new_track_thresh),
            min_iou=1 - self.match_thresh,
            max_age=self.track_buffer,
            fuse_score=self.fuse_score,
            fuse_tentative=self.fuse_score,
            expired_kept=1000,
        )._asdict()


class BotSort(ByteTrack):
    """tracker_type: botsort."""

    name = "botsort"
    unmodelled = {"gmc_method": ("none", "None", None), "with_reid": (False,)}  # noqa: RUF012

    gmc_method: str | None = "none"
    """Camera-motion compensation, which tuning leaves out."""
    with_reid: bool = False
    """Matching by appearance, which tuning leaves out."""
    model: str = "auto"
    """Used only with with_reid."""
    proximity_thresh: float = 0.5
    """Used only with with_reid."""
    appearance_thresh: float = 0.8
    """Used only with with_reid."""

    def kernel_values(self) -> Values:
        return super().kernel_values() | {"model": XYWH}


TRACKERS = (ByteTrack, BotSort)
