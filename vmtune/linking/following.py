"""From one frame to the next: a box extends a tracklet if that link is sure, and else starts a new one."""

import numpy as np

from vmtune.arrays import NONE, Record
from vmtune.kernels.assignment import choose_best, set_edge
from vmtune.kernels.jit import inline, inner
from vmtune.kernels.neighbours import place
from vmtune.linking import motion, tracklets
from vmtune.linking.appearance import strangeness, stranger_odds
from vmtune.linking.effort import effort_for
from vmtune.linking.measures import averaged, distance, keep_cheapest, log, shape_at
from vmtune.linking.network import Network, log_odds
from vmtune.linking.reach import around, find_near
from vmtune.linking.sightings import learn_lasting
from vmtune.linking.state import IDENTITY, LATEST, State

MOMENT = 0.15
"""Seconds without a box, after which a link is never sure."""
CHEAPEST, SECOND, CLAIMS = range(3)
"""A tracklet's tallies: its two least costs, and the sum of the odds of the boxes that claim it."""
NO_RIVAL = 2.0
SURE = 0.93
MIXED = 0.2


@inline
def is_fresh(clock: Record, tracklet: Record) -> bool:
    return tracklet.successor == NONE and clock.frame - tracklet.last <= 2 + MOMENT * clock.fps


@inner
def expect(state: State) -> None:
    clock = state.clock[0]
    for slot in state.order[: clock.live]:
        tracklet = state.tracklets[slot]
        tracklet.sighting = NONE
        if is_fresh(clock, tracklet):
            expected = motion.predicted(clock, tracklet, clock.frame - tracklet.last)
            for axis in range(4):
                tracklet.expected[axis] = expected[axis]


@inner
def follow(state: State, network: Network, count: int) -> None:
    clock, known, pairs = state.clock[0], state.calibration[0], state.steps.rows
    _list_pairs(state, count)
    edges = 0
    for index in range(clock.steps):
        pair = pairs[index]
        _describe(state, index)
        odds = log_odds(network, state.steps.matrix[index], state.hidden)
        sighting, kind = state.sightings[pair.later], state.tracklets[pair.earlier].kind
        if odds > 4 and pair.cost <= state.tallies[pair.earlier, CHEAPEST]:
            known.flickers += 1
            known.flicker = averaged(known.flicker, sighting.kind != kind, known.flickers + 10)
        pair.odds = odds + tracklets.class_odds(known, kind, sighting.kind)
        state.tallies[pair.earlier, CLAIMS] += np.exp(pair.odds)
        sighting.rivals += np.exp(pair.odds)
        if pair.odds > 0:
            set_edge(state.edges[edges], pair.later, pair.earlier, pair.odds)
            edges += 1
    choose_best(state.edges[:edges], state.columns)

    for edge in state.edges[:edges]:
        if edge.chosen and state.sightings[edge.row].look_weight > 0:
            _doubt_if_mixed(state, edge.column, edge.row)
    for edge in state.edges[:edges]:
        if edge.chosen:
            sighting, own = state.sightings[edge.row], np.exp(edge.gain)
            sighting.lineage = state.tracklets[edge.column].lineage
            sighting.follows = state.tracklets[edge.column].serial
            sighting.step_chance = own / (
                1 + sighting.rivals + max(state.tallies[edge.column, CLAIMS] - own, 0)
            )
            if sighting.step_chance > SURE and state.tracklets[edge.column].doubted != clock.frame:
                tracklets.extend(state, edge.column, edge.row)
    for row in range(count):
        sighting = state.sightings[row]
        learn_lasting(known, sighting, sighting.step_chance > 0.7)
        if sighting.tracklet == NONE:
            tracklets.begin(state, row)
        tracklet = state.tracklets[sighting.tracklet]
        tracklet.neighbour = 0 if sighting.neighbour == NONE else state.sightings[sighting.neighbour].lineage
        if tracklet.boxes == 1:
            tracklet.first_neighbour = tracklet.neighbour


@inner
def _doubt_if_mixed(state: State, slot: int, row: int) -> None:
    """A track whose boxes have left its own peak may have changed objects. End it, and the one it now resembles."""
    clock, known, tracklet = state.clock[0], state.calibration[0], state.tracklets[slot]
    if stranger_odds(known, tracklet.estranged) < MIXED:
        return
    tracklet.doubted, closest, least = clock.frame, slot, 0.0
    for other in state.order[: clock.live]:
        if is_fresh(clock, state.tracklets[other]) and state.tracklets[other].identity_weight > 0:
            strange = strangeness(state, state.looks[other, IDENTITY], state.sighting_looks[row])
            if strange < least:
                closest, least = other, strange
    state.tracklets[closest].doubted = clock.frame


@inner
def _list_pairs(state: State, count: int) -> None:
    clock, pairs, tallies = state.clock[0], state.steps.rows, state.tallies
    fresh, reach, stop = 0, 1.3 + 2.5 * state.calibration[0].stride, 0
    for slot in state.order[: clock.live]:
        if is_fresh(clock, state.tracklets[slot]):
            state.fresh[fresh] = slot
            tallies[slot, CHEAPEST], tallies[slot, SECOND], tallies[slot, CLAIMS] = np.inf, np.inf, 0.0
            tracklet = state.tracklets[slot]
            radius = reach * motion.leeway(clock, tracklet.unit, clock.frame - tracklet.last)
            place(
                state.areas.sides,
                fresh,
                around(shape_at(tracklet.expected), shape_at(tracklet.value[motion.LAST]), radius),
            )
            fresh += 1
    for row in range(count):
        shape, first = shape_at(state.sightings[row].shape), stop
        state.sightings[row].rivals, state.sightings[row].lineage = 0.0, 0
        for index in state.areas.near[: find_near(state.areas, fresh, around(shape, shape, 0.0))]:
            slot = state.fresh[index]
            tracklet = state.tracklets[slot]
            if abs(tracklet.expected[0] - shape[0]) > 2 * reach * tracklet.unit:
                continue
            cost = motion.mismatch(
                clock, tracklet, shape_at(tracklet.expected), shape, clock.frame - tracklet.last
            )
            if cost < reach:
                stop = keep_cheapest(pairs, first, stop, effort_for(count).steps, slot, cost)
        while stop > first and pairs[stop - 1].cost > pairs[first].cost + 0.6 * reach:
            stop -= 1
        for index in range(first, stop):
            pair = pairs[index]
            pair.later, pair.later_row, pair.earlier_row = (
                row,
                clock.rows + state.sightings[row].row,
                state.tracklets[pair.earlier].last_row,
            )
            pair.standing = tracklets.identity_boxes(state.tracklets[pair.earlier])
            other = first + (index == first)
            state.steps.named[index].box_rival = (
                min(pairs[other].cost - pair.cost, NO_RIVAL) if other < stop else NO_RIVAL
            )
            own = tallies[pair.earlier]
            own[SECOND] = min(own[SECOND], max(own[CHEAPEST], pair.cost))
            own[CHEAPEST] = min(own[CHEAPEST], pair.cost)
            pair.cost = np.float32(pair.cost)
    clock.steps = stop


@inner
def _describe(state: State, index: int) -> None:
    clock, pair, features = state.clock[0], state.steps.rows[index], state.steps.named[index]
    tracklet, sighting = state.tracklets[pair.earlier], state.sightings[pair.later]
    shape, gap, costs = shape_at(sighting.shape), clock.frame - tracklet.last, state.tallies[pair.earlier]
    motion.describe_fit(
        features, clock, state.calibration[0], tracklet, shape_at(tracklet.expected), shape, gap
    )
    agile = distance(motion.by_model(clock, tracklet, motion.AGILE, gap), shape) / tracklet.unit
    features.off_agile, features.gap = log(1 + agile / motion.expected_distance(clock, gap)), log(gap)
    features.boxes = log(min(tracklet.boxes, 50))
    features.identity_boxes = log(min(tracklets.identity_boxes(tracklet), 100))
    features.error, features.realness = tracklet.error, tracklet.realness
    features.strength, features.strength_change = (
        sighting.strength,
        sighting.strength - tracklet.last_strength,
    )
    features.rank, features.overlap, features.covered = sighting.rank, sighting.overlap, sighting.covered
    features.track_rival = min(
        costs[SECOND if pair.cost <= costs[CHEAPEST] else CHEAPEST] - pair.cost, NO_RIVAL
    )
    features.crowding = tracklet.crowding
    features.has_looks = features.look = features.look_odds = features.look_last = 0.0
    if sighting.look_weight > 0 and tracklet.look_weight > 0:
        look, looks = state.sighting_looks[pair.later], state.looks[pair.earlier]
        features.has_looks = 1.0
        features.look = strangeness(state, looks[IDENTITY], look)
        features.look_odds = stranger_odds(state.calibration[0], features.look)
        features.look_last = strangeness(state, looks[LATEST], look)
