"""The trackers of boxmot, with the defaults of its packaged configs."""

from typing import Annotated, Literal

from pydantic import Field

from vmtune.targets.libraries.boxmot import LIBRARY
from vmtune.targets.twins.base import Buffer, MaxDistance, MinIou, Twin, above, in_single_precision, single
from vmtune.trackers import ocsort
from vmtune.trackers.core.byte import NO_WARP, WARP_LAST, ByteSettings
from vmtune.trackers.core.engine import Values
from vmtune.trackers.core.state import ClipArrays, Memory
from vmtune.trackers.motion.switched import XYWH
from vmtune.trackers.ranges import Choice, Count, Distances, Noise, Scores, Search, Share

Gate = Annotated[MaxDistance, Search(0.4, 0.98)]


class _Boxmot(Twin):
    library, target = LIBRARY, LIBRARY.name

    kf_process_position_scale: Noise = 1.0
    """Factor on the filter's process variance of the box."""
    kf_process_velocity_scale: Noise = 1.0
    """Factor on the filter's process variance of the velocity."""
    kf_measurement_noise_scale: Noise = 1.0
    """Factor on the filter's measurement variance."""
    kf_initial_position_scale: Noise = 1.0
    """Factor on a new track's variance of the box."""
    kf_initial_velocity_scale: Noise = 1.0
    """Factor on a new track's variance of the velocity."""
    asso_func: Literal["iou"] = "iou"
    """No other overlap measure is reproduced."""
    per_class: Literal[False] = False
    """Tracking classes apart is not reproduced."""
    variable_dt: Literal[False] = False
    """Timestamps are not reproduced."""
    kf_time_unit: Literal["frames"] | None = None
    """Timestamps are not reproduced."""
    kf_reference_dt_s: float = 1 / 30
    """Used only with timestamps."""

    def noises(self) -> Values:
        return {
            "motion_noise": self.kf_process_position_scale,
            "velocity_noise": self.kf_process_velocity_scale,
            "box_noise": self.kf_measurement_noise_scale,
            "start_noise": self.kf_initial_position_scale,
            "start_velocity_noise": self.kf_initial_velocity_scale,
        }


class _TwoStages(_Boxmot):
    track_buffer: Buffer = 30
    """Frames at 30 fps that a track waits for a box."""
    frame_rate: Annotated[int | float, Field(gt=0, le=1e4)] = 30
    """Scales the buffer. At 30, the buffer is plain frames."""
    max_age: int = 30
    """Accepted, but changes nothing."""
    min_hits: int = 3
    """Accepted, but changes nothing."""
    iou_threshold: float = 0.3
    """Accepted, but changes nothing."""

    def filtered_clip(self, clip: ClipArrays) -> ClipArrays:
        return in_single_precision(super().filtered_clip(clip))

    def rules(self, low: float, high: float, birth: float, max_distance: float) -> ByteSettings:
        return ByteSettings(
            min_score=min(above(low), above(high)),
            weak_below=single(high),
            high_score=above(high),
            birth_score=single(birth),
            min_iou=1 - max_distance,
            max_age=int(self.frame_rate / 30 * self.track_buffer),
            least_size=1e-4,
            **self.noises(),
        )


class ByteTrack(_TwoStages):
    """ByteTrack."""

    name = "bytetrack"

    min_conf: Annotated[Share, Scores(0, 0.5)] = 0.1
    """A weak detection scores above this."""
    track_thresh: Annotated[Share, Scores()] = 0.6
    """A strong detection scores above this."""
    match_thresh: Gate = 0.9
    """Greatest 1 - overlap x score with a strong detection."""

    def kernel_values(self) -> Values:
        return self.rules(self.min_conf, self.track_thresh, self.track_thresh, self.match_thresh)._asdict()


class BotSort(_TwoStages):
    """BotSort."""

    name = "botsort"
    needed_switches = dict.fromkeys(
        ("proximity_thresh", "appearance_thresh", "unconfirmed_emb_scale"), ("use_embeddings",)
    )

    track_buffer: Buffer = 40
    """Frames at 30 fps that a track waits for a box."""
    track_high_thresh: Annotated[Share, Scores(0, 0.8)] = 0.6296854875023994
    """A strong detection scores above this."""
    track_low_thresh: Annotated[Share, Scores(0, 0.5)] = 0.1014392537025336
    """A weak detection scores above this."""
    new_track_thresh: Annotated[Share, Scores()] = 0.6246494191492591
    """Least score of a strong detection that starts a track."""
    match_thresh: Gate = 0.7722224024589055
    """Greatest 1 - overlap with a strong detection."""
    fuse_first_associate: Annotated[bool, Choice()] = True
    """Multiply that overlap by the score."""
    second_match_thresh: Annotated[MaxDistance, Search(0.2, 0.9)] = 0.28795081514328974
    """Greatest 1 - overlap with a weak detection."""
    unconfirmed_match_thresh: Annotated[MaxDistance, Search(0.3, 0.95)] = 0.41148010638233784
    """Greatest 1 - overlap x score for a track that is not yet confirmed."""
    removed_stracks_buffer: Annotated[Count, Field(ge=1)] = 329
    """Expired tracks that are remembered."""
    use_cmc: bool = False
    """Camera-motion compensation."""
    cmc_method: str = "sof"
    """Used only with use_cmc."""
    use_embeddings: bool = False
    """Matching by appearance."""
    proximity_thresh: Annotated[MaxDistance, Search(0.25, 0.95)] = 0.6084297894561342
    """Greatest 1 - overlap at which appearance counts."""
    appearance_thresh: Annotated[float, Field(gt=0, le=2), Distances(0.1, 1.2)] = 0.6188818853936099
    """Greatest cosine distance at which appearance counts."""
    unconfirmed_emb_scale: Annotated[float, Field(gt=0, le=1e3), Search(1, 4)] = 2.5445206391993294
    """Divides that distance for a track that is not yet confirmed."""

    def library_defaults(self) -> Values:
        return self.model_dump() | {"use_cmc": True, "use_embeddings": True}

    def kernel_values(self) -> Values:
        rules = self.rules(
            self.track_low_thresh, self.track_high_thresh, self.new_track_thresh, self.match_thresh
        )
        return rules._replace(
            min_iou_weak=1 - self.second_match_thresh,
            min_iou_tentative=1 - self.unconfirmed_match_thresh,
            fuse_score=self.fuse_first_associate,
            model=XYWH,
            expired_kept=self.removed_stracks_buffer,
            warping=WARP_LAST if self.use_cmc else NO_WARP,
            max_cosine=self.appearance_thresh * self.use_embeddings,
            max_cosine_tentative=self.appearance_thresh * self.unconfirmed_emb_scale,
            cosine_weight=1.0,
            cosine_weight_tentative=1 / self.unconfirmed_emb_scale,
            close_iou=1 - self.proximity_thresh,
            weak_appearance=False,
        )._asdict()


class OcSort(_Boxmot):
    """OcSort."""

    name = "ocsort"
    kernel = ocsort.run_ocsort

    det_thresh: Annotated[Share, Scores()] = 0.6
    """A detection scores above this."""
    iou_threshold: Annotated[MinIou, Search(0.02, 0.6)] = 0.3
    """Least overlap between a track and the box that it takes."""
    inertia: Annotated[float, Field(ge=0, le=100), Search(0, 0.5)] = 0.1
    """Weight of the agreement between a track's heading and the way to a box."""
    delta_t: Annotated[Count, Field(ge=1), Search(1, 10, log=True)] = 3
    """Frames over which the heading is taken."""
    max_age: Buffer = 30
    """Frames that a track survives without a box."""
    min_hits: Annotated[Count, Field(ge=0), Search(0, 5)] = 3
    """Matches in a row, after a birth or a miss, before a track is shown."""
    use_byte: Literal[False] = False
    """The stage for weak detections is not reproduced."""
    min_conf: Share = 0.1
    """Used only with use_byte."""

    @property
    def kernel_memory(self) -> Memory:
        return ocsort.MEMORY._replace(detections=self.delta_t + 2)

    def kernel_values(self) -> Values:
        return ocsort.OcSort().kernel_values() | {
            "min_score": above(self.det_thresh),
            "min_iou": self.iou_threshold,
            "direction_weight": self.inertia,
            "look_back": self.delta_t,
            "max_age": self.max_age,
            "min_hits": self.min_hits,
            **self.noises(),
        }


TWINS = (ByteTrack, BotSort, OcSort)
