"""The stages that MOTDT and JDE share, around their own matching by appearance."""

from typing import Annotated

from pydantic import Field

from vmtune.arrays import NONE, Record
from vmtune.kernels.geometry import box_at, rounded
from vmtune.kernels.jit import inline
from vmtune.trackers.core.association import accept_best, offer_overlaps
from vmtune.trackers.core.bundled import BundledTracker
from vmtune.trackers.core.lifecycle import new_track, show, was_just_shown
from vmtune.trackers.core.state import Frame, State, live
from vmtune.trackers.motion import camera, xyah
from vmtune.trackers.ranges import Count, Lifetime, Search, Share


class StagedTracker(BundledTracker):
    gate: Annotated[float, Field(gt=0), Search(3, 50, log=True)] = 9.4877
    """Greatest squared Mahalanobis distance from the prediction."""
    min_iou_tentative: Annotated[Share, Search(0.05, 0.7)] = 0.3
    """Least overlap for a track that is not yet confirmed."""
    max_age: Annotated[Count, Field(ge=0), Lifetime(0.1, 8)] = 30
    """Frames that a confirmed track survives without a detection."""
    min_hits: Annotated[Count, Field(ge=1), Search(1, 6)] = 2
    """Detections in a row that confirm a track."""


@inline
def predict_all(state: State, frame: Frame, p: Record) -> None:
    camera.follow(state, frame, camera.RATIO_AND_HEIGHT)
    for track in live(state):
        if track.misses > 1:  # a lost track keeps its height
            track.velocity[3] = 0.0
        xyah.predict(track, p.motion_noise)


@inline
def match_overlaps(state: State, frame: Frame, p: Record) -> None:
    """Confirmed tracks that were shown in the last frame choose first, then tentative ones."""
    for confirmed, gate in ((True, p.min_iou), (False, p.min_iou_tentative)):
        for slot, track in enumerate(live(state)):
            is_recent = track.misses == 1 or was_just_shown(state, track)
            if track.match == NONE and track.confirmed == confirmed and is_recent:
                offer_overlaps(state, frame, slot, xyah.box_of(track), gate)
        accept_best(state, frame, 0.0)


@inline
def settle(state: State, frame: Frame, p: Record) -> None:
    """Correct, start, confirm, end and show tracks."""
    for track in live(state):
        if track.match != NONE:
            xyah.correct(track, box_at(frame.boxes, track.match), p.box_noise)
    for detection in range(len(frame.boxes)):
        if state.free[detection]:
            xyah.start(new_track(state, frame, detection), box_at(frame.boxes, detection))
    for track in live(state):
        track.confirmed |= track.hits >= p.min_hits
        track.ended = track.misses > (p.max_age if track.confirmed else 0)
        if track.confirmed and track.match != NONE:
            show(state, track, rounded(xyah.box_of(track)))
