"""OC-SORT: Cao et al., "Observation-Centric SORT", CVPR 2023."""

from typing import Annotated, NamedTuple

from pydantic import Field

from vmtune.arrays import NONE, Record, Records
from vmtune.kernels.geometry import box_at
from vmtune.kernels.jit import inline, inner, kernel
from vmtune.trackers.core.association import (
    accept_best,
    admit,
    count_offers,
    is_contested,
    offer_overlaps,
    offers,
)
from vmtune.trackers.core.bundled import BundledTracker
from vmtune.trackers.core.engine import Values
from vmtune.trackers.core.lifecycle import each_frame, new_track, show
from vmtune.trackers.core.state import MARK, TRACK, ClipArrays, Frame, Memory, State, extended, live
from vmtune.trackers.motion import observed
from vmtune.trackers.motion.direction import match_with_direction
from vmtune.trackers.ranges import Count, Lifetime, Scores, Search, Share

GAINS = ("best", "f8"), ("second", "f8")  # of the pairs that a track or a detection is in
MEMORY = Memory(
    track=extended(
        TRACK,
        ("heading", "f8", 2),  # its direction of travel
        ("carried", "f8", 2),  # how far the camera has moved it since its last detection
        ("origin", "i8"),  # the detection from which the way to a new box is measured
        *GAINS,
    ),
    mark=extended(MARK, ("lists_all", "?"), ("is_content", "?"), *GAINS),  # see `direction`
)


class OcSortVariant(NamedTuple):
    """Where libraries differ. The defaults are the authors'."""

    always_solve: bool = False  # even where the pairs above the gate do not compete
    trust_birth: bool = False  # a track's first box serves for the retry and the rewind
    late_opening: bool = False  # the opening shows matches only, lasts a frame longer, and waits for a box
    top_weight: float = 1.0  # of a score, in the direction term
    velocity_noise: float = 1.0
    start_noise: float = 1.0
    start_velocity_noise: float = 1.0


@inner
def step(state: State, clip: ClipArrays, frame: Frame, p: Record) -> None:
    tally = state.tally[0]
    if p.late_opening and tally.live == 0 and len(frame.boxes) == 0:
        tally.frames -= 1
    admit(state, frame, p.min_score)
    observed.follow_camera(state, frame)
    if has_contest(state, frame, p):
        match_with_direction(state, clip, frame, p)
    accept_best(state, frame, 0.0)
    for slot, track in enumerate(live(state)):
        if track.match == NONE and (track.hits > 1 or p.trust_birth):
            offer_overlaps(state, frame, slot, observed.carried(track, box_at(clip.boxes, track.latest)), 0.0)
    accept_best(state, frame, p.min_iou)

    for track in live(state):
        if track.match != NONE:
            observed.correct(state, clip, track, p)
    for detection in range(len(frame.boxes)):
        if state.free[detection]:
            observed.start(new_track(state, frame, detection), box_at(frame.boxes, detection), p)

    opening = tally.frames <= p.min_hits + p.late_opening
    for track in live(state):
        if track.misses == 0 and (track.streak >= p.min_hits or opening) and track.hits > p.late_opening:
            show(state, track, box_at(frame.boxes, track.match))
        track.ended = track.misses > p.max_age


@inline
def has_contest(state: State, frame: Frame, p: Record) -> bool:
    """Offer the pairs above the gate, and leave them on offer unless two of them compete."""
    for slot, track in enumerate(live(state)):
        offer_overlaps(state, frame, slot, observed.predicted(track), p.min_iou)
    count_offers(state)
    contest = p.always_solve != 0
    for place in range(len(offers(state))):
        contest |= is_contested(state, place)
    if contest:
        state.tally[0].offers = 0
    return contest


@kernel
def run_ocsort(state: State, clip: ClipArrays, settings: Records, first_frame: int) -> int:
    return each_frame(step, state, clip, settings[0], first_frame)


class OcSort(BundledTracker):
    """SORT that trusts detections over the filter: for direction, for a second try, and after a gap."""

    name = "ocsort"
    kernel = run_ocsort

    min_score: Annotated[float | None, Scores()] = 0.6
    """Least score of a detection; none keeps them all."""
    min_iou: Annotated[Share, Field(gt=0), Search(0.02, 0.6)] = 0.3
    """Least overlap between a track and the box that it takes."""
    direction_weight: Annotated[float, Field(ge=0, le=100), Search(0, 0.5)] = 0.2
    """Weight of the agreement between a track's heading and the way to a box."""
    look_back: Annotated[Count, Field(ge=1), Search(1, 10, log=True)] = 3
    """Frames over which the heading is taken: the paper's delta t."""
    max_age: Annotated[Count, Field(ge=0), Lifetime(0.1, 8)] = 30
    """Frames that a track survives without a box."""
    min_hits: Annotated[Count, Field(ge=0), Search(0, 5)] = 3
    """Matches in a row, after a birth or a miss, before a track is shown."""

    @property
    def kernel_memory(self) -> Memory:
        return MEMORY._replace(detections=self.look_back + 2)

    def kernel_values(self) -> Values:
        return super().kernel_values() | OcSortVariant(velocity_noise=self.motion_noise)._asdict()
