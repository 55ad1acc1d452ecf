"""Matching tracks to detections: a stage offers pairs with a gain each, then accepts the best set."""

from vmtune.arrays import NONE, Four, Ints, Record, Records
from vmtune.kernels.assignment import choose_best, set_edge
from vmtune.kernels.geometry import box_at, core, corners, iou
from vmtune.kernels.jit import inline, pasted
from vmtune.kernels.neighbours import placed, touching
from vmtune.trackers.core.lifecycle import class_of, take
from vmtune.trackers.core.state import Frame, State
from vmtune.trackers.motion import xyah

SLACK = 1e-5  # keeps a pair that lies exactly on its limit


@inline
def admit(state: State, frame: Frame, min_score: float) -> None:
    """Put the detections that reach a score up for matching."""
    for detection in range(len(frame.scores)):
        state.free[detection] = frame.scores[detection] >= min_score


@inline
def offer(state: State, frame: Frame, slot: int, detection: int, gain: float) -> None:
    """Allow a pair, if it is of one class. One track's offers must follow each other."""
    if state.tracks[slot].class_id == class_of(frame, detection):
        set_edge(state.edges[state.tally[0].offers], slot, detection, gain)
        state.tally[0].offers += 1


@pasted
def offers(state: State) -> Records:
    return state.edges[: state.tally[0].offers]


@pasted
def nearby(state: State, frame: Frame, region: Four) -> Ints:
    """The detections that touch a region, given as corners."""
    return state.near[: touching(state.sides, len(frame.boxes), region, state.near)]


@inline
def offer_overlaps(state: State, frame: Frame, slot: int, predicted: Four, floor: float) -> None:
    """Offer a track each free detection, for the IoU that it has above `floor`."""
    own = corners(predicted)
    for detection in nearby(state, frame, core(own, floor)):
        if state.free[detection]:
            gain = iou(own, placed(state.sides, detection)) - floor
            if gain > 0:
                offer(state, frame, slot, detection, gain)


@pasted
def inside_gate(state: State, frame: Frame, track: Record, p: Record, values: int) -> Ints:
    """The free detections within `p.gate` of a track's prediction, in so many of the filter's values."""
    return state.near[: _gated(state, frame, track, p, values)]


@inline
def _gated(state: State, frame: Frame, track: Record, p: Record, values: int) -> int:
    count = 0
    for detection in nearby(state, frame, xyah.gate_region(track, p.box_noise, p.gate)):
        if state.free[detection]:
            state.near[count] = detection
            count += xyah.distance(track, box_at(frame.boxes, detection), p.box_noise, values) <= p.gate
    return count


@inline
def accept_best(state: State, frame: Frame, min_gain: float) -> None:
    """Match for the greatest total gain, then refuse the pairs under `min_gain`.

    A gate can go here or in the offers. The two pick different pairs, so each tracker keeps its own rule.
    """
    if state.tally[0].offers:
        choose_best(offers(state), state.columns)
        for edge in offers(state):
            if edge.chosen and edge.gain >= min_gain:
                take(state, frame, state.tracks[edge.row], edge.column)
        state.tally[0].offers = 0


@inline
def accept_mutual(state: State, frame: Frame, min_gain: float, rise: float) -> None:
    """In rounds, match the pairs that are each other's best and gain over `min_gain`, which rises each time."""
    tally = state.tally[0]
    while tally.offers:
        edges, best = offers(state), NONE
        for edge in edges:
            state.columns[edge.column].held = NONE
        for place, edge in enumerate(edges):
            column = state.columns[edge.column]
            if column.held == NONE or edge.gain > edges[column.held].gain:
                column.held = place
        for place, edge in enumerate(edges):
            best = place if best == NONE or edge.gain > edges[best].gain else best
            if place + 1 == len(edges) or edges[place + 1].row != edge.row:
                if state.columns[edges[best].column].held == best:
                    take(state, frame, state.tracks[edge.row], edges[best].column)
                best = NONE
        min_gain, tally.offers = min_gain + rise, 0
        for edge in edges:
            if edge.gain > min_gain and state.free[edge.column] and state.tracks[edge.row].match == NONE:
                set_edge(state.edges[tally.offers], edge.row, edge.column, edge.gain)
                tally.offers += 1


@inline
def count_offers(state: State) -> None:
    """Note in `state.marks` how many tracks each detection is on offer to."""
    for edge in offers(state):
        state.marks[edge.column].offers = 0
    for edge in offers(state):
        state.marks[edge.column].offers += 1


@inline
def is_contested(state: State, place: int) -> bool:
    """Whether an offer shares its track or its detection with another. `count_offers` comes first."""
    edges = offers(state)
    edge = edges[place]
    before = place > 0 and edges[place - 1].row == edge.row
    after = place + 1 < len(edges) and edges[place + 1].row == edge.row
    return before or after or state.marks[edge.column].offers > 1
