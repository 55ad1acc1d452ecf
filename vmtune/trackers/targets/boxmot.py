"""The trackers of boxmot 25.0.0, with the defaults of its packaged configs."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field

from vmtune.errors import InputError
from vmtune.scene.profile import Profile
from vmtune.trackers.byte import Rules, run_byte
from vmtune.trackers.compiled import Values
from vmtune.trackers.motion.switched import XYWH
from vmtune.trackers.ranges import Choice, Count, Noise, Scores, Search, Share
from vmtune.trackers.targets.base import Buffer, MaxDistance, TargetTracker, above, single

TARGET = "boxmot"
Gate = Annotated[MaxDistance, Search(0.4, 0.98)]


class _Boxmot(TargetTracker):
    target = TARGET
    run = run_byte

    track_buffer: Buffer = 30
    """Frames at 30 fps that a track waits for a box."""
    frame_rate: Annotated[int | float, Field(gt=0, le=1e4)] = 30
    """Scales the buffer. At 30, the buffer is plain frames."""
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
    variable_dt: Literal[False] = False
    """Timestamps are not reproduced."""
    kf_time_unit: Literal["frames"] | None = None
    """Timestamps are not reproduced."""
    kf_reference_dt_s: float = 1 / 30
    """Used only with timestamps."""

    def fitted_to(self, profile: Profile) -> Self:
        if not profile.has_unit_scores:
            raise InputError(
                f"boxmot takes scores in 0..1, but these run from {profile.lowest_score:g} to "
                f"{profile.highest_score:g}: rescale them as your pipeline does"
            )
        return super().fitted_to(profile)

    def library_config(self) -> dict[str, Any]:
        return {"tracker": self.name} | self.model_dump()

    def rules(self, low: float, high: float, birth: float, max_distance: float) -> Rules:
        return Rules(
            min_score=min(above(low), above(high)),
            weak_below=single(high),
            high_score=above(high),
            birth_score=single(birth),
            min_iou=1 - max_distance,
            max_age=int(self.frame_rate / 30 * self.track_buffer),
            motion_noise=self.kf_process_position_scale,
            velocity_noise=self.kf_process_velocity_scale,
            box_noise=self.kf_measurement_noise_scale,
            start_noise=self.kf_initial_position_scale,
            start_velocity_noise=self.kf_initial_velocity_scale,
            least_size=1e-4,
        )


class ByteTrack(_Boxmot):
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


class BotSort(_Boxmot):
    """BotSort."""

    name = "botsort"
    unmodelled = {"use_cmc": (False,), "use_embeddings": (False,)}  # noqa: RUF012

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
    """Camera-motion compensation, which tuning leaves out."""
    cmc_method: str = "sof"
    """Used only with use_cmc."""
    use_embeddings: bool = False
    """Matching by appearance, which tuning leaves out."""
    proximity_thresh: float = 0.6084297894561342
    """Used only with use_embeddings."""
    appearance_thresh: float = 0.6188818853936099
    """Used only with use_embeddings."""
    unconfirmed_emb_scale: float = 2.5445206391993294
    """Used only with use_embeddings."""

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
        )._asdict()


TRACKERS = (ByteTrack, BotSort)
