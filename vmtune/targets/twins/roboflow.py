"""The trackers of roboflow's `trackers`."""

import math
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from vmtune.targets.libraries.roboflow import LIBRARY
from vmtune.targets.twins.base import Buffer, MinIou, Threshold, Twin, above, single
from vmtune.trackers import ocsort
from vmtune.trackers.core.byte import NO_WARP, WARP_LAST, ByteSettings
from vmtune.trackers.core.engine import Values
from vmtune.trackers.core.state import Memory
from vmtune.trackers.motion.switched import XYWH, XYXY
from vmtune.trackers.ranges import Choice, Count, Scores, Search

Gate = Annotated[MinIou, Search(0.02, 0.7)]
Hits = Annotated[Count, Field(ge=1), Search(1, 6)]


class _Roboflow(Twin):
    library, target = LIBRARY, LIBRARY.name

    lost_track_buffer: Buffer = 30
    """Frames at 30 fps that a track survives without a box."""
    frame_rate: Annotated[float, Field(gt=0, le=1e4)] = 30.0
    """Scales the buffer. At 30, the buffer is plain frames."""
    minimum_consecutive_frames: Hits = 2
    """Detections in a row that confirm a track."""

    @property
    def max_age(self) -> int:
        return math.ceil(self.frame_rate / 30 * self.lost_track_buffer)

    def rules(self, high: float, birth: float, min_iou: float) -> ByteSettings:
        return ByteSettings(
            min_score=-np.inf,
            weak_below=high,
            high_score=high,
            birth_score=birth,
            min_iou=min_iou,
            min_iou_weak=min_iou,
            max_age=self.max_age,
            min_hits=self.minimum_consecutive_frames,
            fuse_score=False,
            model=XYXY,
            lost_keep_size=False,
            predict_tentative=True,
            one_pool=True,
            gate_inside=False,
            show_first_frame=False,
            show_detection=True,
            late_expiry=False,
            remove_duplicates=False,
        )


class Sort(_Roboflow):
    """SORTTracker."""

    name = "sort"

    minimum_consecutive_frames: Hits = 3
    """Detections in a row that confirm a track."""
    track_activation_threshold: Annotated[Threshold, Scores()] = 0.25
    """Least score that starts a track."""
    minimum_iou_threshold: Gate = 0.3
    """Least overlap between a track and the box that it takes."""

    def kernel_values(self) -> Values:
        return self.rules(
            -np.inf, single(self.track_activation_threshold), self.minimum_iou_threshold
        )._asdict()


class _TwoStages(_Roboflow):
    high_conf_det_threshold: Annotated[Threshold, Scores(0, 0.8)] = 0.6
    """Least score of a strong detection."""
    track_activation_threshold: Annotated[Threshold, Scores()] = 0.7
    """Least score of a strong detection that starts a track."""

    def two_stage_rules(self, min_iou: float) -> ByteSettings:
        # The birth threshold alone is compared in double precision.
        return self.rules(single(self.high_conf_det_threshold), self.track_activation_threshold, min_iou)


class ByteTrack(_TwoStages):
    """ByteTrackTracker."""

    name = "bytetrack"

    minimum_iou_threshold: Gate = 0.1
    """Least overlap between a track and the box that it takes."""

    def kernel_values(self) -> Values:
        return self.two_stage_rules(self.minimum_iou_threshold)._replace(max_age_unshown=1)._asdict()


class BotSort(_TwoStages):
    """BoTSORTTracker."""

    name = "botsort"

    minimum_iou_threshold_first_assoc: Gate = 0.2
    """Least overlap, times the score, with a strong detection."""
    minimum_iou_threshold_second_assoc: Gate = 0.5
    """Least overlap with a weak detection."""
    minimum_iou_threshold_unconfirmed_assoc: Gate = 0.3
    """Least overlap, times the score, for a track that is not yet confirmed."""
    instant_first_frame_activation: Annotated[bool, Choice()] = True
    """Show the tracks of the first frame at once."""
    enable_cmc: bool = False
    """Camera-motion compensation."""
    cmc_method: Literal["orb", "sift", "sparseOptFlow", "ecc"] = "sparseOptFlow"
    """Used only with enable_cmc."""
    cmc_downscale: int = 2
    """Used only with enable_cmc."""

    def library_defaults(self) -> Values:
        return self.model_dump() | {"enable_cmc": True}

    def kernel_values(self) -> Values:
        rules = self.two_stage_rules(self.minimum_iou_threshold_first_assoc)
        return rules._replace(
            min_score=min(above(0.1), rules.high_score),
            min_iou_weak=self.minimum_iou_threshold_second_assoc,
            min_iou_tentative=self.minimum_iou_threshold_unconfirmed_assoc,
            fuse_score=True,
            model=XYWH,
            least_size=1e-3,
            warping=WARP_LAST if self.enable_cmc else NO_WARP,
            warps_sizes=False,
            one_pool=False,
            show_first_frame=self.instant_first_frame_activation,
        )._asdict()


class OcSort(_Roboflow):
    """OCSORTTracker."""

    name = "ocsort"
    kernel = ocsort.run_ocsort

    minimum_consecutive_frames: Annotated[Count, Field(ge=0), Search(1, 6)] = 3
    """Matches in a row, after a birth or a miss, before a track is shown."""
    high_conf_det_threshold: Annotated[Threshold, Scores()] = 0.6
    """Least score of a detection."""
    minimum_iou_threshold: Gate = 0.3
    """Least overlap between a track and the box that it takes."""
    direction_consistency_weight: Annotated[float, Field(ge=0, le=100), Search(0, 0.5)] = 0.2
    """Weight of the agreement between a track's heading and the way to a box."""
    delta_t: Annotated[Count, Field(ge=1), Search(1, 10, log=True)] = 3
    """Frames over which the heading is taken."""

    @property
    def kernel_memory(self) -> Memory:
        return ocsort.MEMORY._replace(detections=self.delta_t + 2)

    def kernel_values(self) -> Values:
        switches = ocsort.OcSortVariant(
            always_solve=True, trust_birth=True, late_opening=True, top_weight=np.inf
        )
        return ocsort.OcSort().kernel_values() | {
            "min_score": single(self.high_conf_det_threshold),
            "min_iou": self.minimum_iou_threshold,
            "direction_weight": self.direction_consistency_weight,
            "look_back": self.delta_t,
            "max_age": self.max_age,
            "min_hits": self.minimum_consecutive_frames,
            **switches._asdict(),
        }


TWINS = (ByteTrack, BotSort, OcSort, Sort)
