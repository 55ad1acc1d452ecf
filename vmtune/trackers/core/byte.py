"""The one kernel behind every ByteTrack and BoT-SORT: strong boxes choose first, weak ones keep tracks alive."""

from typing import NamedTuple

import numpy as np

from vmtune.arrays import NONE, Record, Records
from vmtune.kernels.geometry import box_at, core, corners, iou, rounded
from vmtune.kernels.jit import inline, inner, kernel
from vmtune.kernels.neighbours import about_touching, place, placed
from vmtune.trackers.core.association import accept_best, offer
from vmtune.trackers.core.gallery import average_distance, update_average
from vmtune.trackers.core.lifecycle import each_frame, new_track, show
from vmtune.trackers.core.state import TALLY, TRACK, ClipArrays, Frame, Memory, State, extended, live
from vmtune.trackers.motion import camera, coupled, switched

STRONG, WEAK, TENTATIVE = range(3)  # the stages
NO_WARP, WARP_FIRST, WARP_LAST = range(3)  # when a library warps the whole filter, around the prediction
DUPLICATE_IOU = 0.85
MEMORY = Memory(
    track=extended(TRACK, coupled.CROSS, ("listed", "i8")),  # its place on the list of expired tracks, or 0
    tally=extended(TALLY, ("listed", "i8")),  # the length of that list
)


class ByteSettings(NamedTuple):
    """Parameters, then the switches in which libraries differ. The defaults are those of ByteTrack's authors."""

    min_score: float  # weak boxes reach this,
    weak_below: float  # and stay under this
    high_score: float
    birth_score: float
    min_iou: float
    max_age: int
    min_iou_weak: float = 0.5
    min_iou_tentative: float = 0.3
    min_hits: int = 2
    fuse_score: bool = True  # the first stage multiplies IoU by the score
    fuse_tentative: bool = True  # and so does the third
    max_cosine: float = 0.0  # above 0, a close box that looks alike counts as overlapping
    close_iou: float = 0.5
    momentum: float = 0.9
    cosine_weight: float = 0.5  # what a unit of cosine distance takes from that overlap
    cosine_weight_tentative: float = 0.5
    max_cosine_tentative: float = 0.0  # at 0, `max_cosine` holds in the third stage too
    weak_appearance: bool = True  # weak boxes join the average as well

    model: int = switched.XYAH
    motion_noise: float = 1.0
    velocity_noise: float = 1.0
    box_noise: float = 1.0
    start_noise: float = 1.0
    start_velocity_noise: float = 1.0
    least_size: float = -np.inf
    lost_keep_size: bool = True
    predict_tentative: bool = False
    warping: int = NO_WARP
    warps_sizes: bool = True

    one_pool: bool = False  # all tracks join the first two stages, and there is no third
    gate_inside: bool = True  # the solver sees only what a pair has above the gate
    show_first_frame: bool = True
    show_detection: bool = False
    max_age_unshown: float = np.inf
    late_expiry: bool = True  # see `expire_late`
    expired_kept: float = np.inf
    remove_duplicates: bool = True


@inner
def step(state: State, clip: ClipArrays, frame: Frame, p: Record) -> None:
    if p.warping == NO_WARP:
        camera.follow(
            state, frame, camera.WIDTH_AND_HEIGHT if p.model == switched.XYWH else camera.RATIO_AND_HEIGHT
        )
    for track in live(state):
        predict(track, frame, p)

    for detection, score in enumerate(frame.scores):
        state.free[detection] = score >= p.min_score
    for stage in range(TENTATIVE if p.one_pool else TENTATIVE + 1):
        match(state, clip, frame, stage, p)

    for track in live(state):
        if track.match != NONE:
            switched.correct(track, box_at(frame.boxes, track.match), p.box_noise, p)
    for detection, score in enumerate(frame.scores):
        if state.free[detection] and score >= p.high_score and score >= p.birth_score:
            start_track(state, frame, detection, p)
    if p.max_cosine > 0:
        for slot, track in enumerate(live(state)):
            if track.match != NONE and (p.weak_appearance or frame.scores[track.match] >= p.high_score):
                update_average(state, clip, slot, p.momentum)

    expire(state, p)
    if p.remove_duplicates:
        remove_duplicates(state, p)
    opening = p.show_first_frame != 0 and state.tally[0].frames == 1
    for track in live(state):
        track.confirmed |= opening or track.hits >= p.min_hits
        if track.confirmed and track.match != NONE and not track.ended and (track.hits > 1 or opening):
            box = box_at(frame.boxes, track.match) if p.show_detection else rounded(switched.box_of(track, p))
            show(state, track, box)


@inline
def predict(track: Record, frame: Frame, p: Record) -> None:
    if p.warping == WARP_FIRST and len(frame.camera):
        coupled.warp(track, frame.camera, p.warps_sizes)
    if track.misses > 1 and p.lost_keep_size:
        switched.stop_growing(track, p)
    if track.confirmed or p.predict_tentative:
        switched.predict(track, p)
    if p.warping == WARP_LAST and len(frame.camera):
        coupled.warp(track, frame.camera, p.warps_sizes)


@inline
def start_track(state: State, frame: Frame, detection: int, p: Record) -> Record:
    track = new_track(state, frame, detection)
    track.listed = 0
    switched.start(track, box_at(frame.boxes, detection), p)
    return track


@inline
def match(state: State, clip: ClipArrays, frame: Frame, stage: int, p: Record) -> None:
    if stage == WEAK:
        low, high, gate, fused = p.min_score, p.weak_below, p.min_iou_weak, 0.0
    elif stage == STRONG:
        low, high, gate, fused = p.high_score, np.inf, p.min_iou, p.fuse_score
    else:
        low, high, gate, fused = p.high_score, np.inf, p.min_iou_tentative, p.fuse_tentative
    is_last = stage == TENTATIVE
    max_cosine = p.max_cosine_tentative if is_last and p.max_cosine_tentative else p.max_cosine
    cosine_weight = p.cosine_weight_tentative if is_last else p.cosine_weight
    floor = gate if p.gate_inside else 0.0
    least_overlap = min(floor, p.close_iou) if p.max_cosine > 0 else floor
    for score in frame.scores:
        if fused and score > 1:  # such a score makes up for overlap
            least_overlap = 0.0
    for slot, track in enumerate(live(state)):
        if track.match == NONE and joins(track, stage, p):
            own = corners(switched.box_of(track, p))
            found = about_touching(state.sides, len(frame.boxes), core(own, least_overlap), state.near)
            for detection in state.near[:found]:
                score = frame.scores[detection]
                if state.free[detection] and low <= score < high:
                    overlap = iou(own, placed(state.sides, detection))
                    if overlap == 0:  # a gate at 0 would pass a box that is only near
                        continue
                    similarity = overlap * score if fused else overlap
                    if p.max_cosine > 0 and stage != WEAK and overlap >= p.close_iou:
                        distance = average_distance(state, clip, slot, frame.first + detection)
                        if distance <= max_cosine:
                            similarity = max(similarity, 1 - cosine_weight * distance)
                    if similarity > floor:
                        offer(state, frame, slot, detection, similarity - floor)
    accept_best(state, frame, gate - floor)


@inline
def joins(track: Record, stage: int, p: Record) -> bool:
    if p.one_pool:
        return True
    if stage == TENTATIVE:
        return not track.confirmed
    return track.confirmed and (stage == STRONG or track.misses == 1)


@inline
def expire(state: State, p: Record) -> None:
    listed_before = state.tally[0].listed
    for track in live(state):
        if track.misses > 0 and not track.confirmed:
            track.ended = True
            state.tally[0].listed += 1
    for track in live(state):
        if track.misses > 0 and track.confirmed:
            if p.late_expiry:
                expire_late(state, track, listed_before, p)
            else:
                track.ended = track.misses > p.max_age or (
                    track.hits == 1 and track.misses > p.max_age_unshown
                )


@inline
def expire_late(state: State, track: Record, listed_before: int, p: Record) -> None:
    """An old track is first only listed, and may match once more. A listed track ends at any miss."""
    track.ended = track.listed > 0 and listed_before - track.listed < p.expired_kept
    if track.misses > max(p.max_age, 1):
        state.tally[0].listed += 1
        track.listed = state.tally[0].listed


@inline
def remove_duplicates(state: State, p: Record) -> None:
    """Where a seen track lies on a lost one, end the one that was followed for less time."""
    count = 0
    for slot, track in enumerate(live(state)):
        if track.misses == 0:
            place(state.sides, count, corners(switched.box_of(track, p)))
            state.order[count] = slot
            count += 1
    for lost in live(state):
        if lost.misses > 0 and not lost.ended:
            own = corners(switched.box_of(lost, p))
            found = about_touching(state.sides, count, core(own, DUPLICATE_IOU), state.near)
            for other in state.near[:found]:
                seen = state.tracks[state.order[other]]
                if seen.class_id == lost.class_id and iou(own, placed(state.sides, other)) > DUPLICATE_IOU:
                    younger = lost if lost.born + lost.misses > seen.born else seen
                    younger.ended = True


@kernel
def run_byte(state: State, clip: ClipArrays, settings: Records, first_frame: int) -> int:
    return each_frame(step, state, clip, settings[0], first_frame)
