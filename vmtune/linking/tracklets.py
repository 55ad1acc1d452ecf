"""A tracklet's life: it starts, grows, takes a predecessor, and is forgotten."""

from vmtune.arrays import NONE, Record
from vmtune.kernels.jit import inline, inner
from vmtune.linking import motion
from vmtune.linking.appearance import add_look, inherit_look
from vmtune.linking.measures import averaged, distance, length, log, resize, shape_at
from vmtune.linking.state import OFFERS, State

OPEN_SECONDS = 2.0
"""How long a tracklet's predecessor may still change."""
PARKED_SECONDS = 90.0
"""How long an object that stood still is remembered."""
REST_RADIUS = 0.12
"""In box sizes. An object rests while it stays this near to one place."""
RECENT = 8
"""Boxes over which a tracklet's recent error and realness are averaged."""


@inline
def identity_boxes(tracklet: Record) -> float:
    return tracklet.boxes + tracklet.past_boxes


@inline
def _with_past(tracklet: Record, own: float, past: float) -> float:
    return own + (past - own) * min(tracklet.past_boxes, 30) / (min(tracklet.past_boxes, 30) + tracklet.boxes)


@inline
def identity_strength(tracklet: Record) -> float:
    return _with_past(tracklet, tracklet.strength, tracklet.past_strength)


@inline
def usual_size(tracklet: Record) -> tuple[float, float]:
    return (
        _with_past(tracklet, tracklet.mean_width, tracklet.past_width),
        _with_past(tracklet, tracklet.mean_height, tracklet.past_height),
    )


@inline
def class_odds(known: Record, kind: int, other: int) -> float:
    """A change of class counts against a link as much as it is rare in this scene."""
    return 0.0 if kind == other else min(log(2 * known.flicker + 1e-4), 0.0)


@inner
def begin(state: State, row: int) -> None:
    clock, sighting = state.clock[0], state.sightings[row]
    slot = state.order[clock.live]
    clock.live += 1
    clock.serials += 1
    tracklet = state.tracklets[slot]
    tracklet.serial, tracklet.id, tracklet.own_id, tracklet.was_shown = clock.serials, 0, 0, False
    tracklet.lineage, tracklet.estranged, tracklet.doubted = tracklet.serial, -0.5, NONE
    tracklet.first, tracklet.born, tracklet.first_row = clock.frame, clock.frame, clock.rows + sighting.row
    tracklet.predecessor, tracklet.successor, tracklet.is_open = NONE, NONE, True
    tracklet.boxes = tracklet.weighed = tracklet.probe_due = tracklet.votes = 0
    tracklet.course = tracklet.past_boxes = tracklet.look_weight = tracklet.identity_weight = (
        tracklet.link_odds
    ) = 0.0
    tracklet.error, tracklet.surprise, tracklet.realness, tracklet.speed = 1.0, 1.0, 0.5, 0.0
    tracklet.follows, tracklet.step_chance = sighting.follows, sighting.step_chance
    tracklet.first_overlap, tracklet.first_margin = sighting.overlap, sighting.margin
    tracklet.first_strength = sighting.strength
    for axis in range(4):
        tracklet.first_shape[axis] = sighting.shape[axis]
    for offer in range(OFFERS):
        tracklet.offer_odds[offer] = 0.0
    known = state.calibration[0]
    tracklet.crowding = sighting.overlap
    tracklet.deficit = (known.crowd - clock.visible) / (1 + known.crowd) ** 0.5
    motion.start(tracklet, shape_at(sighting.shape))
    _drop_anchor(clock, tracklet)
    _come_to_rest(clock, tracklet)
    _take(state, slot, row)


@inner
def extend(state: State, slot: int, row: int) -> None:
    clock, known, tracklet = state.clock[0], state.calibration[0], state.tracklets[slot]
    shape, gap = shape_at(state.sightings[row].shape), clock.frame - tracklet.last
    is_settled = identity_boxes(tracklet) >= 3
    if is_settled:
        motion.learn_errors(clock, known, tracklet, shape, gap)
    _follow(clock, tracklet, shape_at(tracklet.expected), shape, gap, state.sightings[row].strength)
    _take(state, slot, row)
    if is_settled and tracklet.probe_due <= clock.frame:
        motion.send_probe(clock, tracklet)
    is_clear = tracklet.boxes > 1 + 0.2 * clock.fps and tracklet.overlap < 0.4
    if is_clear or tracklet.past_boxes == 0 or clock.frame - tracklet.anchored > OPEN_SECONDS * clock.fps:
        _drop_anchor(clock, tracklet)


@inline
def _follow(
    clock: Record, tracklet: Record, expected: tuple, shape: tuple, gap: int, strength: float
) -> None:
    usual = (
        motion.expected_distance(clock, gap)
        + motion.expected_error(clock, gap, 2)
        + motion.expected_error(clock, gap, 3)
    )
    tracklet.surprise = (distance(expected, shape) / tracklet.unit + resize(expected, shape)) / usual
    tracklet.error = averaged(
        tracklet.error, min(tracklet.surprise, 5.0), min(identity_boxes(tracklet) + 1, RECENT)
    )
    motion.correct(clock, tracklet, shape, gap, 1 / (0.3 + 0.8 * strength))
    speed = motion.speed_of(tracklet, motion.STEADY) * clock.fps
    tracklet.speed = averaged(tracklet.speed, speed, min(identity_boxes(tracklet), 1 + clock.fps))
    place = tracklet.value[motion.SMOOTH]
    if length(place[0] - tracklet.rest[0], place[1] - tracklet.rest[1]) > REST_RADIUS * tracklet.unit:
        _come_to_rest(clock, tracklet)
    course = speed / (motion.speed_of(tracklet, motion.AGILE) * clock.fps + speed + 0.1)
    tracklet.course = averaged(tracklet.course, course, min(identity_boxes(tracklet), 1 + 2 * clock.fps))


@inline
def _come_to_rest(clock: Record, tracklet: Record) -> None:
    tracklet.rested = clock.frame
    tracklet.rest[0], tracklet.rest[1] = tracklet.value[motion.LAST, 0], tracklet.value[motion.LAST, 1]


@inline
def seconds_at_rest(clock: Record, tracklet: Record) -> float:
    return min((tracklet.last - tracklet.rested) / clock.fps, 10.0)


@inline
def _take(state: State, slot: int, row: int) -> None:
    clock, tracklet, sighting = state.clock[0], state.tracklets[slot], state.sightings[row]
    sighting.tracklet = slot
    tracklet.boxes += 1
    tracklet.previous_row, tracklet.parted_id = tracklet.last_row, 0
    tracklet.last, tracklet.last_row, tracklet.sighting = clock.frame, clock.rows + sighting.row, row
    tracklet.unit, tracklet.overlap, tracklet.margin = sighting.unit, sighting.overlap, sighting.margin
    tracklet.last_strength, count = sighting.strength, min(tracklet.boxes, 2 + clock.fps)
    tracklet.strength = averaged(tracklet.strength, sighting.strength, count)
    tracklet.mean_width = averaged(tracklet.mean_width, sighting.shape[2], count)
    tracklet.mean_height = averaged(tracklet.mean_height, sighting.shape[3], count)
    tracklet.crowding = averaged(
        tracklet.crowding, sighting.overlap, min(identity_boxes(tracklet), 2 + clock.fps)
    )
    tracklet.rank, tracklet.shelter, tracklet.presence = sighting.rank, sighting.covered, 0.0
    # Boyer and Moore's vote keeps the class of most boxes in one counter.
    if tracklet.votes == 0:
        tracklet.kind = sighting.kind
    tracklet.votes = min(tracklet.votes + (1 if tracklet.kind == sighting.kind else -1), 30)
    add_look(state, slot, row)


@inner
def adopt(state: State, slot: int, earlier_slot: int) -> None:
    """Give a tracklet another predecessor, or none. A single box also takes over its motion."""
    clock, tracklet = state.clock[0], state.tracklets[slot]
    tracklet.predecessor = earlier_slot
    inherit_look(state, slot, earlier_slot)
    if earlier_slot == NONE or tracklet.boxes > 1:
        return
    earlier, gap = state.tracklets[earlier_slot], tracklet.first - state.tracklets[earlier_slot].last
    motion.inherit(tracklet, earlier)
    tracklet.error, tracklet.realness, tracklet.speed = earlier.error, earlier.realness, earlier.speed
    tracklet.course, tracklet.rested = earlier.course, earlier.rested
    tracklet.rest[0], tracklet.rest[1] = earlier.rest[0], earlier.rest[1]
    tracklet.kind, tracklet.votes, tracklet.past_boxes = earlier.kind, earlier.votes, identity_boxes(earlier)
    expected = motion.predicted(clock, earlier, gap)
    if tracklet.step_chance > 0.5 and tracklet.follows == earlier.serial and tracklet.past_boxes >= 3:
        motion.learn_errors(clock, state.calibration[0], tracklet, shape_at(tracklet.first_shape), gap)
    _follow(clock, tracklet, expected, shape_at(tracklet.first_shape), gap, tracklet.strength)
    tracklet.crowding = earlier.crowding + (tracklet.overlap - earlier.crowding) / min(
        identity_boxes(tracklet), 2 + clock.fps
    )
    if tracklet.past_boxes >= 3 and tracklet.probe_due <= clock.frame:
        motion.send_probe(clock, tracklet)
    _copy_anchor(tracklet, earlier)


@inline
def _copy_anchor(tracklet: Record, earlier: Record) -> None:
    tracklet.anchored = earlier.anchored
    for axis in range(4):
        tracklet.anchor[0, axis], tracklet.anchor[1, axis] = earlier.anchor[0, axis], earlier.anchor[1, axis]


@inline
def _drop_anchor(clock: Record, tracklet: Record) -> None:
    """Note where the object is while that is beyond doubt, for after the next crossing."""
    tracklet.anchored = clock.frame
    for axis in range(4):
        tracklet.anchor[0, axis] = tracklet.value[motion.SMOOTH, axis]
        tracklet.anchor[1, axis] = (
            tracklet.rate[motion.SMOOTH, axis] + tracklet.rate[motion.STEADY, axis]
        ) / 2


@inner
def pass_on_identities(state: State) -> None:
    """Predecessors are older, so one pass carries each id and history to the end of its chain."""
    for slot in state.order[: state.clock[0].live]:
        tracklet = state.tracklets[slot]
        if tracklet.predecessor != NONE:
            earlier = state.tracklets[tracklet.predecessor]
            tracklet.id, tracklet.born, tracklet.past_boxes = (
                earlier.id,
                earlier.born,
                identity_boxes(earlier),
            )
            tracklet.lineage, tracklet.past_strength = earlier.lineage, identity_strength(earlier)
            tracklet.past_width, tracklet.past_height = usual_size(earlier)
        elif tracklet.is_open:
            tracklet.id, tracklet.born, tracklet.past_boxes = tracklet.own_id, tracklet.first, 0.0
            tracklet.lineage = tracklet.serial


@inner
def settle_and_forget(state: State) -> None:
    """Make old links final, and free the slots of absorbed tracklets and of objects that are gone."""
    clock, known, order = state.clock[0], state.calibration[0], state.order
    for slot in order[: clock.live]:
        tracklet = state.tracklets[slot]
        is_old = clock.frame - tracklet.first > 2 + OPEN_SECONDS * clock.fps
        if tracklet.is_open and (is_old or tracklet.successor != NONE):
            tracklet.is_open = False
            _learn_returns(clock, known, state, tracklet)
            if tracklet.predecessor != NONE:
                state.tracklets[tracklet.predecessor].serial, tracklet.predecessor = 0, NONE
        _learn_recovery(clock, known, state, tracklet)
        if tracklet.successor == NONE and clock.frame - tracklet.last > _patience(clock, tracklet):
            if tracklet.predecessor != NONE:
                state.tracklets[tracklet.predecessor].successor = NONE
            tracklet.serial = 0
    kept = 0
    for place in range(clock.live):
        if state.tracklets[order[place]].serial:
            order[kept], order[place] = order[place], order[kept]
            kept += 1
    clock.live = kept


@inline
def _learn_returns(clock: Record, known: Record, state: State, tracklet: Record) -> None:
    """Of the objects that appear after the opening and stay, how many are new?"""
    is_lost = tracklet.predecessor != NONE and tracklet.first - state.tracklets[tracklet.predecessor].last > 1
    is_new = tracklet.predecessor == NONE
    if (
        (is_new or is_lost)
        and tracklet.first > 2
        and tracklet.realness > 0.6
        and tracklet.boxes > 0.3 * clock.fps
    ):
        known.returns = min(known.returns + 1, 100.0)
        known.newcomers = averaged(known.newcomers, is_new, known.returns + 4)
    if is_lost:
        earlier = state.tracklets[tracklet.predecessor]
        if tracklet.first - earlier.last > 1 + 0.2 * clock.fps and _is_established(clock, earlier):
            _count_loss(known, earlier, True)


@inline
def _is_established(clock: Record, tracklet: Record) -> bool:
    return tracklet.realness > 0.6 and identity_boxes(tracklet) > 1 + 0.7 * clock.fps


@inline
def _count_loss(known: Record, tracklet: Record, is_back: bool) -> None:
    if tracklet.margin > 0.1:
        known.losses = min(known.losses + 1, 100.0)
        known.recovered = averaged(known.recovered, is_back, known.losses + 3)


@inline
def _learn_recovery(clock: Record, known: Record, state: State, tracklet: Record) -> None:
    """Of the objects that vanish in mid-image, how many are back a while later?"""
    is_due = clock.frame - tracklet.last == int(OPEN_SECONDS * clock.fps) + 1
    if is_due and tracklet.successor == NONE and _is_established(clock, tracklet):
        _count_loss(known, tracklet, False)


@inline
def _patience(clock: Record, tracklet: Record) -> float:
    """The frames for which a lost tracklet is remembered. Brief and doubtful ones go soon."""
    is_parked = seconds_at_rest(clock, tracklet) > 2
    longest = max(PARKED_SECONDS * is_parked, clock.patience) * clock.fps
    earned = identity_boxes(tracklet) * max(2.0, 0.2 * clock.fps) * (0.1 + tracklet.realness)
    return 1 + min(longest, earned * (1 + 9 * is_parked))
