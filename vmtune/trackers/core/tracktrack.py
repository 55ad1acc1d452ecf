"""TrackTrack (Shim et al., 2025): tracks choose among strong and weak boxes at once, and crowd out new ones.

The filter, the expiry and the removal of duplicates are BoT-SORT's, so `p` has `ByteSettings` too.
"""

from typing import NamedTuple

from vmtune.arrays import NONE, Four, Record, Records
from vmtune.kernels.geometry import box_at, corners, iou, rounded
from vmtune.kernels.jit import inline, inner, kernel
from vmtune.kernels.neighbours import placed
from vmtune.trackers.core import byte
from vmtune.trackers.core.association import accept_mutual, admit, nearby, offer
from vmtune.trackers.core.gallery import average_distance, update_average
from vmtune.trackers.core.lifecycle import each_frame, show
from vmtune.trackers.core.state import ClipArrays, Frame, State, extended, live
from vmtune.trackers.motion import headings, switched

CONFIRMED, TENTATIVE, LOST = range(3)  # the stages
LEAST_IOU = 0.1
LEAST_NOISE = 0.05
APPEARANCE_RATE = 0.05
MEMORY = byte.MEMORY._replace(
    track=extended(
        byte.MEMORY.track, *headings.FIELDS, ("score", "f8"), ("previous_score", "f8"), ("was_lost", "?")
    )
)


class TrackTrackSettings(NamedTuple):
    max_cost: float
    max_cost_lost: float  # 0 leaves that stage out
    cost_step: float  # by which a stage's gate narrows in each round
    score_weight: float
    angle_weight: float
    weak_penalty: float
    max_birth_iou: float
    overlap_weight: float = 1.0  # these two are for strong boxes, with embeddings
    appearance_weight: float = 0.0


@inner
def step(state: State, clip: ClipArrays, frame: Frame, p: Record) -> None:
    for track in live(state):
        track.was_lost = track.misses > 1
        if not track.confirmed:
            switched.stop_growing(track, p)
        byte.predict(track, frame, p)

    admit(state, frame, p.min_score)
    for stage in range(LOST + 1 if p.max_cost_lost > 0 else LOST):
        match(state, clip, frame, stage, p)
    for slot, track in enumerate(live(state)):
        if track.match != NONE:
            correct(state, clip, frame, slot, p)
    start_tracks(state, clip, frame, p)

    byte.expire(state, p)
    byte.remove_duplicates(state, p)
    for track in live(state):
        track.confirmed |= track.hits >= p.min_hits
        if (track.confirmed or track.born == 1) and track.match != NONE and not track.ended:
            show(state, track, rounded(switched.box_of(track, p)))


@inline
def match(state: State, clip: ClipArrays, frame: Frame, stage: int, p: Record) -> None:
    gate = p.max_cost_lost if stage == LOST else p.max_cost
    low = p.min_score if stage == CONFIRMED else p.high_score
    for slot, track in enumerate(live(state)):
        if track.match == NONE and joins(track, stage, p):
            own = corners(switched.box_of(track, p))
            for detection in nearby(state, frame, own):
                if state.free[detection] and frame.scores[detection] >= low:
                    cost = cost_of(state, clip, frame, slot, own, detection, gate, p)
                    if cost < gate:
                        offer(state, frame, slot, detection, -cost)
    accept_mutual(state, frame, -gate, p.cost_step)


@inline
def joins(track: Record, stage: int, p: Record) -> bool:
    if stage == LOST:
        return track.was_lost and track.misses <= max(p.max_age, 1) + 1
    return track.confirmed == (stage == CONFIRMED)


@inline
def cost_of(
    state: State, clip: ClipArrays, frame: Frame, slot: int, own: Four, detection: int, gate: float, p: Record
) -> float:
    """It stops early where the cost is sure to reach the gate."""
    track, box, score = state.tracks[slot], placed(state.sides, detection), frame.scores[detection]
    overlap = iou(own, box)
    if overlap <= LEAST_IOU:
        return 1.0
    cost = 1 - overlap * (min(own[3], box[3]) - max(own[1], box[1])) / (
        max(own[3], box[3]) - min(own[1], box[1])
    )
    if score < p.high_score:
        cost += p.weak_penalty
    elif state.appearances.shape[1]:
        distance = min(max(average_distance(state, clip, slot, frame.first + detection), 0.0), 1.0)
        cost = p.overlap_weight * cost + p.appearance_weight * distance
    cost += p.score_weight * abs(2 * track.score - track.previous_score - score)
    if cost >= gate and score >= 0:
        return cost
    return cost + p.angle_weight * score * headings.turn(track, box, state.tally[0].frames)


@inline
def correct(state: State, clip: ClipArrays, frame: Frame, slot: int, p: Record) -> None:
    track, now = state.tracks[slot], state.tally[0].frames
    box, score = box_at(frame.boxes, track.match), frame.scores[track.match]
    switched.correct(track, box, max(1 - score, LEAST_NOISE), p)
    if not track.was_lost:
        headings.steer(track, corners(box), now)
    headings.remember(track, corners(switched.box_of(track, p) if track.was_lost else box), now)
    track.score, track.previous_score = score, track.score
    if state.appearances.shape[1] and score >= p.high_score:
        update_average(state, clip, slot, 1 - APPEARANCE_RATE * score)


@inline
def start_tracks(state: State, clip: ClipArrays, frame: Frame, p: Record) -> None:
    """A box starts no track if it lies on a track that goes on, or on a stronger box that starts one."""
    count = queue_births(state, frame, p)
    if count:
        for track in live(state):
            if track.match != NONE and not track.was_lost:
                suppress(state, frame, corners(switched.box_of(track, p)), p)
    for detection in state.order[:count]:
        if state.free[detection]:
            suppress(state, frame, placed(state.sides, detection), p)
            state.free[detection] = True
    for detection, score in enumerate(frame.scores):
        if state.free[detection]:
            track = byte.start_track(state, frame, detection, p)
            track.score, track.previous_score = score, score
            headings.start(track)
            headings.remember(track, placed(state.sides, detection), state.tally[0].frames)
            if state.appearances.shape[1]:
                update_average(state, clip, state.tally[0].live - 1, 0.0)


@inline
def queue_births(state: State, frame: Frame, p: Record) -> int:
    """Leave free only the boxes that may start a track, and list them in `state.order` with the strongest first."""
    count = 0
    for detection, score in enumerate(frame.scores):
        state.free[detection] &= score >= max(p.high_score, p.birth_score)
        if state.free[detection]:
            place, count = count, count + 1
            while place > 0 and frame.scores[state.order[place - 1]] <= score:
                state.order[place] = state.order[place - 1]
                place -= 1
            state.order[place] = detection
    return count


@inline
def suppress(state: State, frame: Frame, box: Four, p: Record) -> None:
    for detection in nearby(state, frame, box):
        if state.free[detection] and iou(box, placed(state.sides, detection)) > p.max_birth_iou:
            state.free[detection] = False


@kernel
def run_tracktrack(state: State, clip: ClipArrays, settings: Records, first_frame: int) -> int:
    return each_frame(step, state, clip, settings[0], first_frame)
