"""OC-SORT's first stage: as many matches as possible, on overlap plus agreement with each track's heading.

Pairs far apart have a direction too, so every pair takes part. But a detection gains little from a far track, so
its far pairs are listed only once the solver's prices show that it might do no better. Pairs that no
direction could part are matched beforehand. The result is the same.
"""

import numpy as np

from vmtune.arrays import NONE, Four, Record, Records
from vmtune.kernels.assignment import TIE, choose_best, set_edge
from vmtune.kernels.geometry import box_at, corners, iou, touch
from vmtune.kernels.jit import inline, inner
from vmtune.kernels.neighbours import lay_out, place, placed, touching
from vmtune.trackers.core.lifecycle import class_of, take
from vmtune.trackers.core.state import ClipArrays, Frame, State, live
from vmtune.trackers.motion import observed


@inner
def match_with_direction(state: State, clip: ClipArrays, frame: Frame, p: Record) -> None:
    """The gate applies after the matching."""
    turn = 0.0  # the most that direction adds to a pair, or takes from it
    for detection, score in enumerate(frame.scores):
        state.marks[detection].lists_all = False
        if state.free[detection]:
            turn = max(turn, p.direction_weight * min(abs(score), p.top_weight) / 2)
    for slot, track in enumerate(live(state)):
        place(state.sides, slot, corners(observed.predicted(track)))
        track.origin = observed.looked_back(state, track.latest, p.look_back)
    lift = 1 + 2 * turn  # makes every gain positive
    _take_sure_pairs(state, frame, state.edges[: _list_pairs(state, clip, frame, lift, p)], lift, turn, p)
    while True:
        edges = state.edges[: _list_pairs(state, clip, frame, lift, p)]
        choose_best(edges, state.columns)
        if not _widen(state, frame, edges, lift + turn):
            break
    for edge in edges:
        if edge.chosen:
            _take_inside_gate(state, frame, edge, p)
    lay_out(state.sides, frame.boxes)


@inline
def _take_inside_gate(state: State, frame: Frame, edge: Record, p: Record) -> None:
    track, overlap = (
        state.tracks[edge.column],
        _overlap(placed(state.sides, edge.column), box_at(frame.boxes, edge.row)),
    )
    if track.class_id == class_of(frame, edge.row) and overlap >= p.min_iou:
        take(state, frame, track, np.int64(edge.row))  # type: ignore[arg-type]


@inline
def _take_sure_pairs(state: State, frame: Frame, near: Records, lift: float, turn: float, p: Record) -> None:
    """A pair is in every best matching if it gains more than its two best rivals, less any pair of theirs."""
    for edge in near:
        _start_ranking(state.marks[edge.row], lift + turn)
        _start_ranking(state.tracks[edge.column], lift + turn)
    for edge in near:
        _rank(state.marks[edge.row], edge.gain)
        _rank(state.tracks[edge.column], edge.gain)
    for mark in state.marks[: len(frame.scores)]:
        mark.lists_all = True
    for edge in near:
        if edge.gain > state.marks[edge.row].second + state.tracks[edge.column].second - (lift - turn) + TIE:
            _take_inside_gate(state, frame, edge, p)
    for edge in near:
        if edge.gain > lift + turn and state.tracks[edge.column].match == NONE:
            state.marks[edge.row].lists_all = False


@inline
def _start_ranking(gains: Record, far_gain: float) -> None:
    gains.best = gains.second = far_gain


@inline
def _rank(gains: Record, gain: float) -> None:
    gains.best, gains.second = max(gains.best, gain), max(gains.second, min(gains.best, gain))


@inner
def _list_pairs(state: State, clip: ClipArrays, frame: Frame, lift: float, p: Record) -> int:
    count, tracks = 0, state.tally[0].live
    for detection, score in enumerate(frame.scores):
        if state.free[detection]:
            box, every = box_at(frame.boxes, detection), state.marks[detection].lists_all
            weight = p.direction_weight * max(-p.top_weight, min(score, p.top_weight))
            for k in range(tracks if every else touching(state.sides, tracks, corners(box), state.near)):
                slot, gain = k if every else state.near[k], lift
                track = state.tracks[slot]
                if track.match != NONE:
                    continue
                if track.class_id == class_of(frame, detection):
                    gain += weight * observed.agreement(track, box_at(clip.boxes, track.origin), box)
                    gain += _overlap(placed(state.sides, slot), box)
                set_edge(state.edges[count], detection, slot, gain)
                count += 1
    return count


@inline
def _overlap(predicted: Four, box: Four) -> float:
    return iou(predicted, corners(box)) if touch(predicted, corners(box)) else 0.0


@inline
def _widen(state: State, frame: Frame, edges: Records, far_gain: float) -> bool:
    """Mark each detection that could profit from a far track, and say whether there is any."""
    marks, cheapest = state.marks[: len(frame.scores)], 0.0
    for detection, mark in enumerate(marks):
        mark.is_content = mark.lists_all or not state.free[detection]
        if mark.lists_all and state.free[detection]:  # so every track has a price
            cheapest = np.inf
    for slot in range(state.tally[0].live if cheapest else 0):
        if state.tracks[slot].match == NONE:
            cheapest = min(cheapest, state.columns[slot].price)
    for edge in edges:
        if edge.chosen and edge.gain - state.columns[edge.column].price > far_gain - cheapest:
            marks[edge.row].is_content = True
    widened = False
    for mark in marks:
        if not mark.is_content:
            mark.lists_all = widened = True
    return widened
