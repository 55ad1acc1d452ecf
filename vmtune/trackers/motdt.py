"""MOTDT: Chen et al., "Real-time Multiple People Tracking with Deeply Learned Candidate Selection and
Person Re-Identification", ICME 2018.

The paper also scores every candidate with an image classifier. Without one, a detection that reaches
`min_score` outranks any prediction, and a prediction outranks the weaker detections.
"""

from typing import Annotated

import numpy as np
from pydantic import Field

from vmtune.arrays import NONE, Four, Record, Records
from vmtune.kernels.geometry import corners, iou, rounded
from vmtune.kernels.jit import inline, inner, kernel
from vmtune.kernels.neighbours import placed
from vmtune.trackers.core.association import (
    SLACK,
    accept_best,
    admit,
    inside_gate,
    nearby,
    offer,
)
from vmtune.trackers.core.engine import Values
from vmtune.trackers.core.gallery import gallery_distance, price_contested
from vmtune.trackers.core.lifecycle import class_of, each_frame, queue_by_misses, show, was_just_shown
from vmtune.trackers.core.stages import StagedTracker, match_overlaps, predict_all, settle
from vmtune.trackers.core.state import ClipArrays, Frame, Memory, State, live
from vmtune.trackers.motion import xyah
from vmtune.trackers.ranges import Count, Distances, Scores, Search, Share


@inner
def step(state: State, clip: ClipArrays, frame: Frame, p: Record) -> None:
    admit(state, frame, p.min_score)
    predict_all(state, frame, p)
    match_by_appearance(state, clip, frame, p)
    match_overlaps(state, frame, p)
    settle(state, frame, p)
    fill_misses(state, frame, p)


@inline
def match_by_appearance(state: State, clip: ClipArrays, frame: Frame, p: Record) -> None:
    for slot, track in enumerate(live(state)):
        if track.confirmed:
            for detection in inside_gate(state, frame, track, p, 4):
                distance = gallery_distance(
                    state, clip, track, frame.first + detection, p, p.max_cosine - SLACK
                )
                if distance < p.max_cosine:
                    offer(state, frame, slot, detection, p.max_cosine - distance)
    price_contested(state, clip, frame, p, 0.0, 1.0)
    accept_best(state, frame, 0.0)


@inline
def confidence(state: State, track: Record, p: Record) -> float:
    """Falls with each frame of prediction, and is 0 unless the last two detections came in a row."""
    before = state.earlier[track.latest]
    if before == NONE or state.taken_at[track.latest] - state.taken_at[before] > 1:
        return 0.0
    return max(0.0, 1 - np.log1p(p.decay * track.misses))


@inline
def fill_misses(state: State, frame: Frame, p: Record) -> None:
    """Show the predictions that survive the competition, which the most confident enter first."""
    count = 0
    for slot, track in enumerate(live(state)):
        unbroken = track.misses == 1 or (track.misses > 1 and was_just_shown(state, track))
        if unbroken and not track.ended and confidence(state, track, p) > p.min_confidence:
            queue_by_misses(state, count, slot)
            count += 1
    for slot in state.order[:count]:
        track = state.tracks[slot]
        box = xyah.box_of(track)
        if box[2] > 0 and box[3] > 0 and not is_outranked(state, frame, track, corners(box), p):
            show(state, track, rounded(box))


@inline
def is_outranked(state: State, frame: Frame, track: Record, own: Four, p: Record) -> bool:
    beaten = False
    for detection in nearby(state, frame, own):
        if frame.scores[detection] >= p.min_score and class_of(frame, detection) == track.class_id:
            beaten |= iou(own, placed(state.sides, detection)) > p.candidate_iou
    for rival in live(state):
        is_coasting = rival.match == NONE and rival.last_shown == state.tally[0].frames
        if is_coasting and rival.class_id == track.class_id:
            beaten |= iou(own, corners(xyah.box_of(rival))) > p.candidate_iou
    return beaten


@kernel
def run_motdt(state: State, clip: ClipArrays, settings: Records, first_frame: int) -> int:
    return each_frame(step, state, clip, settings[0], first_frame)


class Motdt(StagedTracker):
    """Matches by appearance, then by overlap, and fills misses with the predictions of trusted tracks."""

    name = "motdt"
    kernel = run_motdt

    min_score: Annotated[float | None, Scores()] = 0.4
    """Least score of a detection; none keeps them all."""
    min_confidence: Annotated[Share, Search(0.3, 1)] = 0.4
    """A track's confidence must be above this for its prediction to be a candidate."""
    decay: Annotated[float, Field(ge=0), Search(0.02, 1, log=True)] = 0.05
    """The paper's alpha: confidence is 1 - log(1 + decay x frames without a detection)."""
    candidate_iou: Annotated[Share, Search(0.05, 0.8)] = 0.3
    """Greatest overlap of a prediction with a detection, or with a more confident prediction."""
    max_cosine: Annotated[float, Field(ge=0, le=2), Distances(0.15, 1.2)] = 0.2
    """Greatest cosine distance from a detection to the track's gallery."""
    budget: Annotated[Count, Field(ge=1), Search(1, 100, log=True)] = 100
    """Latest embeddings in a track's gallery."""
    min_iou: Annotated[Share, Search(0.05, 0.7)] = 0.3
    """Least overlap in the second stage, for tracks shown in the last frame."""

    @property
    def kernel_memory(self) -> Memory:
        return Memory(detections=max(self.budget, 2), embeddings=True)

    def kernel_values(self) -> Values:
        return super().kernel_values() | {"repeats": False}
