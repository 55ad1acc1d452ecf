"""SORT: Bewley et al., "Simple Online and Realtime Tracking", ICIP 2016."""

from typing import Annotated

from pydantic import Field

from vmtune.arrays import NONE, Record, Records
from vmtune.kernels.geometry import box_at, rounded
from vmtune.kernels.jit import inner, kernel
from vmtune.trackers.core.association import accept_best, admit, offer_overlaps
from vmtune.trackers.core.bundled import BundledTracker
from vmtune.trackers.core.lifecycle import each_frame, new_track, show
from vmtune.trackers.core.state import ClipArrays, Frame, State, live
from vmtune.trackers.motion import camera, xysr
from vmtune.trackers.ranges import Count, Lifetime, Search


@inner
def step(state: State, clip: ClipArrays, frame: Frame, p: Record) -> None:
    admit(state, frame, p.min_score)
    camera.follow(state, frame, camera.AREA_AND_RATIO)
    for slot, track in enumerate(live(state)):
        xysr.predict(track, p.motion_noise, p.motion_noise)
        offer_overlaps(state, frame, slot, xysr.box_of(track), 0.0)
    accept_best(state, frame, p.min_iou)

    for track in live(state):
        if track.match != NONE:
            xysr.correct(track, box_at(frame.boxes, track.match), p.box_noise)
    for detection in range(len(frame.boxes)):
        if state.free[detection]:
            xysr.start(new_track(state, frame, detection), box_at(frame.boxes, detection))

    opening = state.tally[0].frames <= p.min_hits
    for track in live(state):
        if track.misses == 0 and (track.streak >= p.min_hits or opening):
            show(state, track, rounded(xysr.box_of(track)))
        track.ended = track.misses > p.max_age


@kernel
def run_sort(state: State, clip: ClipArrays, settings: Records, first_frame: int) -> int:
    return each_frame(step, state, clip, settings[0], first_frame)


class Sort(BundledTracker):
    """Matches predicted boxes to detections by overlap."""

    name = "sort"
    kernel = run_sort

    min_iou: Annotated[float, Field(ge=0, le=1), Search(0.02, 0.6)] = 0.3
    """Least overlap between a track and the box that it takes."""
    max_age: Annotated[Count, Field(ge=0), Lifetime(0.05, 5)] = 1
    """Frames that a track survives without a box."""
    min_hits: Annotated[Count, Field(ge=0), Search(0, 5)] = 3
    """Matches in a row, after a birth or a miss, before a track is shown."""
