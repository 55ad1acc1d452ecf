"""What passes between the online links and the history."""

import numpy as np

from vmtune.arrays import NONE, Record
from vmtune.kernels.jit import inline, inner
from vmtune.linking import motion
from vmtune.linking.appearance import standardise
from vmtune.linking.conventions import SUREST
from vmtune.linking.hindsight.history import (
    History,
    box_of,
    first_row_of,
    frame_of,
    is_free,
    is_further_back,
    join,
    link_of,
    previous_of,
)
from vmtune.linking.measures import sigmoid
from vmtune.linking.state import OFFERS, State
from vmtune.linking.tracklets import identity_boxes

SURE_ODDS = 6.0
NO_OFFER = -4.0
"""Log odds. Lower ones are not kept."""


@inner
def record(history: History, state: State, first_row: int) -> None:
    """Take in the frame that the online links have just passed."""
    lags, clock = history.lags[0], state.clock[0]
    lags.frames += 1
    _record_frame(frame_of(history, lags.now), clock, state.calibration[0], first_row)
    for row in range(first_row, clock.rows):
        box, link = box_of(history, row), link_of(history, row)
        box.frame, box.slot, box.online, link.previous, link.next = lags.now, NONE, NONE, NONE, NONE
        box.id = box.is_head = box.is_tail = box.is_weighed = 0
        for offer in range(OFFERS):
            link.offer_row[offer], link.offer_odds[offer] = NONE, NO_OFFER
    for index in range(clock.sightings):
        _record_box(history, state, index, first_row + state.sightings[index].row)
    for slot in state.order[: clock.live]:
        if state.tracklets[slot].is_open:
            _follow_online_link(history, state, state.tracklets[slot])


@inline
def _record_frame(frame: Record, clock: Record, known: Record, first_row: int) -> None:
    frame.first_row, frame.stop_row, frame.fps, frame.horizon = (
        first_row,
        clock.rows,
        clock.fps,
        clock.horizon,
    )
    frame.stride, frame.flicker, frame.strength = known.stride, known.flicker, known.strength
    frame.recovered, frame.newcomers = known.recovered, known.newcomers
    frame.own_distance, frame.other_distance = known.own_distance, known.other_distance
    frame.right, frame.bottom = known.right, known.bottom
    frame.course = known.drift[motion.LAST, 0] / max(clock.errors[motion.FAR, 0], 1e-4)
    for side in range(2):
        frame.camera[side] = clock.camera[side]
        for axis in range(4):
            frame.errors[side, axis] = clock.errors[side, axis]


@inline
def _record_box(history: History, state: State, index: int, row: int) -> None:
    box, sighting, shown = box_of(history, row), state.sightings[index], state.shows.rows[index]
    tracklet, camera = state.tracklets[sighting.tracklet], state.clock[0].camera
    box.slot, box.kind, box.is_head, box.is_tail = sighting.tracklet, tracklet.kind, tracklet.boxes == 1, True
    box.unit, box.strength, box.rank, box.lasting = (
        sighting.unit,
        sighting.strength,
        sighting.rank,
        sighting.lasting,
    )
    box.overlap, box.covered, box.margin = sighting.overlap, sighting.covered, sighting.margin
    box.size = (sighting.shape[2] + sighting.shape[3]) / 2 - state.calibration[0].usual_size
    box.step_chance, box.trust = sighting.step_chance, (0.15 + sighting.strength) * (1.15 - sighting.overlap)
    box.odds, box.realness = min(max(shown.odds, -SURE_ODDS), SURE_ODDS), sigmoid(shown.odds)
    box.lean, box.look_weight = shown.counted - min(shown.odds, SUREST), sighting.look_weight
    box.identity_boxes, box.deficit = identity_boxes(tracklet), tracklet.deficit
    for axis in range(2):
        box.shape[axis], box.shape[2 + axis] = sighting.shape[axis], sighting.shape[2 + axis]
        box.placed[axis] = (shown.box[axis] + shown.box[2 + axis]) / 2 - camera[axis]
        box.placed[2 + axis] = np.log(max(shown.box[2 + axis] - shown.box[axis], 1e-9))
    if sighting.look_weight > 0:
        look = history.looks[row & (len(history.looks) - 1)]
        standardise(state.look_statistics, state.sighting_looks[index], look)
    link_of(history, row).odds = SURE_ODDS
    if tracklet.boxes > 1:
        box_of(history, tracklet.previous_row).is_tail = False
        join(history, tracklet.previous_row, row)


@inline
def _follow_online_link(history: History, state: State, tracklet: Record) -> None:
    """It stands until the head has been weighed again. An object that was gone for long brings only its id."""
    lags, head, earlier = (
        history.lags[0],
        box_of(history, tracklet.first_row),
        state.tracklets[tracklet.predecessor],
    )
    tail = NONE if tracklet.predecessor == NONE else earlier.last_row
    if head.is_weighed and link_of(history, tracklet.first_row).previous != NONE:
        return
    if tail != head.online:
        was_parted = is_further_back(history, head.online, tracklet.first_row, lags.parting)
        head.online, head.id = tail, head.id * (not was_parted)
        if tail != NONE and head.frame - earlier.last > lags.parting:
            head.id, tail = earlier.parted_id, NONE
        if not head.is_weighed and (tail == NONE or is_free(history, tail)):
            join(history, tail, tracklet.first_row)
            link_of(history, tracklet.first_row).odds = tracklet.link_odds


@inner
def settle(history: History, state: State) -> None:
    """Pass ids along the links that can no longer change, and back to the tracklets that are lost for long."""
    lags = history.lags[0]
    frame = lags.now - lags.settling
    for row in range(first_row_of(history, frame), first_row_of(history, frame + 1)):
        previous = previous_of(history, row)
        if previous != NONE:
            box_of(history, row).id = box_of(history, previous).id
    frame = lags.now - lags.parting
    for row in range(first_row_of(history, frame), first_row_of(history, frame + 1)):
        box = box_of(history, row)
        if box.slot != NONE and state.tracklets[box.slot].last_row == row:
            state.tracklets[box.slot].parted_id = box.id * (link_of(history, row).next == NONE)
    lags.now += 1
    lags.oldest = first_row_of(history, lags.now - lags.kept)


@inner
def id_of(history: History, row: int) -> int:
    """It is kept by the track's latest settled box, or else by its first, and is given out when first shown."""
    lags = history.lags[0]
    while lags.now - box_of(history, row).frame <= lags.settling and previous_of(history, row) != NONE:
        row = previous_of(history, row)
    if not box_of(history, row).id:
        lags.ids += 1
        box_of(history, row).id = lags.ids
    return box_of(history, row).id
