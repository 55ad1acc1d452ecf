"""DeepSORT: Wojke et al., "Simple Online and Realtime Tracking with a Deep Association Metric", ICIP 2017."""

from typing import Annotated, NamedTuple

from pydantic import Field

from vmtune.arrays import NONE, Record, Records
from vmtune.kernels.geometry import box_at, rounded
from vmtune.kernels.jit import inline, inner, kernel
from vmtune.trackers.core.association import (
    SLACK,
    accept_best,
    admit,
    inside_gate,
    offer,
    offer_overlaps,
)
from vmtune.trackers.core.bundled import BundledTracker
from vmtune.trackers.core.engine import Values
from vmtune.trackers.core.gallery import gallery_distance, price_contested
from vmtune.trackers.core.lifecycle import each_frame, new_track, queue_by_misses, show
from vmtune.trackers.core.state import ClipArrays, Frame, Memory, State, live
from vmtune.trackers.motion import camera, xyah
from vmtune.trackers.ranges import Count, Distances, Lifetime, Scores, Search


class DeepSortVariant(NamedTuple):
    """Where libraries differ. The defaults are the authors'."""

    gated_values: int = 4  # 2 gates on the centre alone
    shown_misses: int = 1
    repeats: bool = False  # the gallery stores a confirmed track's latest embedding again in every frame


@inner
def step(state: State, clip: ClipArrays, frame: Frame, p: Record) -> None:
    admit(state, frame, p.min_score)
    camera.follow(state, frame, camera.RATIO_AND_HEIGHT)
    for track in live(state):
        xyah.predict(track, p.motion_noise)

    matching_cascade(state, clip, frame, p)
    for slot, track in enumerate(live(state)):
        if track.misses == 1:
            offer_overlaps(state, frame, slot, xyah.box_of(track), p.min_iou - SLACK)
    accept_best(state, frame, SLACK)

    for track in live(state):
        if track.match != NONE:
            xyah.correct(track, box_at(frame.boxes, track.match), p.box_noise)
        track.ended = track.misses > (p.max_age if is_confirmed(track, p) else 0)
        if is_confirmed(track, p) and track.misses <= p.shown_misses and not track.ended:
            show(state, track, rounded(xyah.box_of(track)))
    for detection in range(len(frame.boxes)):
        if state.free[detection]:
            xyah.start(new_track(state, frame, detection), box_at(frame.boxes, detection))


@inline
def is_confirmed(track: Record, p: Record) -> bool:
    return track.hits >= p.min_hits


@inner
def matching_cascade(state: State, clip: ClipArrays, frame: Frame, p: Record) -> None:
    """Tracks seen more recently choose first, since a long-lost track's wide gate would favour it."""
    order = state.order[: order_by_age(state, p)]
    for place, slot in enumerate(order):
        offer_by_appearance(state, clip, frame, slot, p)
        ends_level = (
            place + 1 == len(order) or state.tracks[order[place + 1]].misses != state.tracks[slot].misses
        )
        if ends_level and state.tally[0].offers:
            price_contested(state, clip, frame, p, 1.0, 1 - p.motion_weight)
            accept_best(state, frame, 0.0)


@inline
def order_by_age(state: State, p: Record) -> int:
    """List the confirmed tracks in `state.order`, and return their number."""
    count = 0
    for slot in range(state.tally[0].live - 1, -1, -1):  # youngest first is nearly sorted already
        track = state.tracks[slot]
        if is_confirmed(track, p) and track.misses <= p.max_age:
            queue_by_misses(state, count, slot)
            count += 1
    return count


@inline
def offer_by_appearance(state: State, clip: ClipArrays, frame: Frame, slot: int, p: Record) -> None:
    """Offer the detections inside both gates, for now with only the motion part of their gain."""
    track = state.tracks[slot]
    for detection in inside_gate(state, frame, track, p, int(p.gated_values)):
        if gallery_distance(state, clip, track, frame.first + detection, p, p.max_cosine) <= p.max_cosine:
            motion = xyah.distance(track, box_at(frame.boxes, detection), p.box_noise, int(p.gated_values))
            offer(state, frame, slot, detection, p.motion_weight * (p.gate - motion) + SLACK)


@kernel
def run_deepsort(state: State, clip: ClipArrays, settings: Records, first_frame: int) -> int:
    return each_frame(step, state, clip, settings[0], first_frame)


class DeepSort(BundledTracker):
    """Matches by appearance inside a motion gate, then by overlap."""

    name = "deepsort"
    kernel = run_deepsort

    min_score: Annotated[float | None, Scores()] = 0.3
    """Least score of a detection; none keeps them all."""
    max_cosine: Annotated[float, Field(ge=0, le=2), Distances(0.15, 1.2)] = 0.2
    """Greatest cosine distance from a detection to the track's gallery."""
    budget: Annotated[Count, Field(ge=1), Search(1, 100, log=True)] = 100
    """Latest embeddings in a track's gallery."""
    gate: Annotated[float, Field(gt=0), Search(3, 50, log=True)] = 9.4877
    """Greatest squared Mahalanobis distance from the prediction."""
    motion_weight: Annotated[float, Field(ge=0, le=1), Search(0, 0.1)] = 0.0
    """The paper's lambda: the share of the cost that is Mahalanobis distance."""
    min_iou: Annotated[float, Field(ge=0, le=1), Search(0.05, 0.7)] = 0.3
    """Least overlap in the second stage, for tracks seen in the last frame."""
    max_age: Annotated[Count, Field(ge=0), Lifetime(0.1, 8)] = 30
    """Frames that a confirmed track survives without a box."""
    min_hits: Annotated[Count, Field(ge=2), Search(2, 8)] = 3
    """Detections in a row that confirm a track."""

    @property
    def kernel_memory(self) -> Memory:
        return Memory(detections=self.budget, embeddings=True)

    def kernel_values(self) -> Values:
        return super().kernel_values() | DeepSortVariant()._asdict()
