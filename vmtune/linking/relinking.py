"""Between tracklets: each young one is weighed against those that ended before it, again as it grows."""

from vmtune.arrays import NONE, Record
from vmtune.kernels.assignment import choose_best, set_edge
from vmtune.kernels.jit import inline, inner
from vmtune.kernels.neighbours import place
from vmtune.linking import motion, tracklets
from vmtune.linking.appearance import strangeness, stranger_odds
from vmtune.linking.effort import Effort, effort_for
from vmtune.linking.measures import distance, keep_cheapest, keep_offer, length, log, shape_at
from vmtune.linking.network import Network, log_odds
from vmtune.linking.reach import around, find_predecessors, share_of_reach, united
from vmtune.linking.sightings import margin_of
from vmtune.linking.state import IDENTITY, LATEST, LINK_CANDIDATES, OFFERS, OWN, State


@inner
def relink(state: State, network: Network) -> None:
    clock, is_laid_out = state.clock[0], False
    effort = effort_for(clock.sightings)
    for index in range(clock.live):
        tracklet = state.tracklets[state.order[index]]
        if tracklet.is_open and tracklet.boxes >= effort.growth * tracklet.weighed:
            if not is_laid_out:
                is_laid_out = True
                _lay_out_reaches(state, effort)
            tracklet.weighed, first = tracklet.boxes, clock.links
            _list_candidates(state, index)
            _make_offers(state, network, tracklet, first)
    if clock.links:
        _choose_predecessors(state)
        tracklets.pass_on_identities(state)


@inline
def link_reach(known: Record) -> float:
    """The highest cost of a candidate that is as likely real as not."""
    return 2.2 + 2.5 * known.stride


@inner
def _lay_out_reaches(state: State, effort: Effort) -> None:
    """Where each tracklet's successor may have begun, at any time until now."""
    clock = state.clock[0]
    reach = link_reach(state.calibration[0]) * share_of_reach(state.areas.search[0], effort)
    for index in range(clock.live):
        earlier = state.tracklets[state.order[index]]
        gap, last = clock.frame - earlier.last, shape_at(earlier.value[motion.LAST])
        radius = reach * (0.5 + earlier.realness) * motion.leeway(clock, earlier.unit, gap) * (gap > 0)
        area = around(last, last, radius)
        for model, frames in ((motion.SMOOTH, min(gap, clock.horizon)), (motion.STEADY, gap)):
            path = shape_at(earlier.value[model]), motion.by_model(clock, earlier, model, frames)
            area = united(area, around(path[0], path[1], radius))
        place(state.areas.sides, index, area)


@inner
def _list_candidates(state: State, index: int) -> None:
    clock, pairs, first = state.clock[0], state.links.rows, state.clock[0].links
    later = state.tracklets[state.order[index]]
    shape, reach = shape_at(later.first_shape), link_reach(state.calibration[0])
    for older in state.areas.near[: find_predecessors(state.areas, index, around(shape, shape, 0.0))]:
        slot = state.order[older]
        earlier = state.tracklets[slot]
        gap = later.first - earlier.last
        if gap <= 0 or abs(earlier.value[motion.LAST, 3] - shape[3]) > 1.3:
            continue
        rough = motion.by_model(clock, earlier, motion.SMOOTH if gap < clock.horizon else motion.STEADY, gap)
        cost = motion.mismatch(
            clock, earlier, (rough[0], rough[1], earlier.mean_width, earlier.mean_height), shape, gap
        )
        if earlier.successor != NONE and earlier.successor != state.order[index]:
            cost += 0.5 + 0.5 * (earlier.boxes < 4)
        if cost < reach * (0.5 + earlier.realness):
            clock.links = keep_cheapest(
                pairs, first, clock.links, LINK_CANDIDATES, slot, cost - earlier.realness
            )
    for pair in pairs[first : clock.links]:
        pair.later, pair.later_row = state.order[index], later.last_row
        pair.earlier_row = state.tracklets[pair.earlier].last_row
        pair.lineage = state.tracklets[pair.earlier].lineage
        pair.standing = tracklets.identity_boxes(state.tracklets[pair.earlier])


@inner
def _make_offers(state: State, network: Network, later: Record, first: int) -> None:
    for offer in range(OFFERS):
        later.offer_odds[offer] = 0.0
    for index in range(first, state.clock[0].links):
        pair = state.links.rows[index]
        earlier = state.tracklets[pair.earlier]
        _describe(state, index)
        # A wrong link to a track of one or two boxes spoils nothing.
        caution = state.clock[0].link_odds if tracklets.identity_boxes(earlier) > 2 else 0.0
        pair.odds = log_odds(network, state.links.matrix[index], state.hidden) - caution
        pair.odds += tracklets.class_odds(state.calibration[0], earlier.kind, later.kind)
        if earlier.doubted == later.first:  # ended as mixed, which is too rare for the network to learn
            pair.odds -= state.links.named[index].look_odds
        replaced = keep_offer(later, pair.odds, earlier.last_row)
        if replaced != NONE:
            later.offer_slot[replaced] = pair.earlier


@inner
def _choose_predecessors(state: State) -> None:
    """Match all open tracklets at once, so that one may lose its predecessor to a better claim."""
    live, count = state.order[: state.clock[0].live], 0
    for slot in live:
        later = state.tracklets[slot]
        later.successor = NONE
        for offer in range(OFFERS * later.is_open):
            earlier_slot = int(later.offer_slot[offer])
            earlier = state.tracklets[earlier_slot]
            if later.offer_odds[offer] > 0 and earlier.serial and earlier.last_row == later.offer_row[offer]:
                set_edge(state.edges[count], slot, earlier_slot, later.offer_odds[offer])
                count += 1
    choose_best(state.edges[:count], state.columns)
    index = 0
    for slot in live:
        later, chosen = state.tracklets[slot], NONE
        while index < count and state.edges[index].row == slot:
            if state.edges[index].chosen:
                chosen, later.link_odds = state.edges[index].column, state.edges[index].gain
                state.tracklets[chosen].successor = slot
            index += 1
        if chosen != later.predecessor:
            tracklets.adopt(state, slot, chosen)


@inner
def _describe(state: State, index: int) -> None:
    clock, known, pair, features = (
        state.clock[0],
        state.calibration[0],
        state.links.rows[index],
        state.links.named[index],
    )
    earlier, later = state.tracklets[pair.earlier], state.tracklets[pair.later]
    gap, shape = later.first - earlier.last, shape_at(later.first_shape)
    features.scene_recovered = known.recovered
    features.scene_course = log(known.drift[motion.LAST, 0] / clock.errors[motion.FAR, 0])
    features.course, features.resting = earlier.course, log(1 + tracklets.seconds_at_rest(clock, earlier))
    expected = motion.predicted(clock, earlier, gap)
    motion.describe_fit(features, clock, known, earlier, expected, shape, gap)
    features.gap, features.seconds = log(gap), log(1 + 5 * (gap - 1) / clock.fps)
    _describe_motion(features, clock, earlier, later)
    _describe_anchor(features, clock, earlier, later)
    features.strength_change = abs(later.first_strength - earlier.last_strength)
    width, height = tracklets.usual_size(earlier)
    features.usual_width, features.usual_height = (
        abs(later.mean_width - width),
        abs(later.mean_height - height),
    )

    features.boxes, features.identity_boxes = (
        log(min(earlier.boxes, 50)),
        log(min(tracklets.identity_boxes(earlier), 100)),
    )
    features.identity_seconds = log(1 + min((earlier.last - earlier.born) / clock.fps, 10))
    features.strength, features.last_strength = tracklets.identity_strength(earlier), earlier.last_strength
    features.overlap, features.margin = earlier.overlap, margin_of(clock, known, expected)
    features.realness, features.error = earlier.realness, earlier.error
    features.later_boxes, features.later_seconds = (
        log(later.boxes),
        log(1 + 5 * (later.last - later.first) / clock.fps),
    )
    features.later_strength, features.later_overlap, features.later_margin = (
        later.strength,
        later.first_overlap,
        later.first_margin,
    )
    features.later_realness = later.last_strength
    features.step_chance = later.step_chance if later.follows == earlier.serial else -later.step_chance
    features.scene_newcomers, features.scene_drift = (
        known.newcomers,
        log(motion.expected_distance(clock, clock.horizon)),
    )
    _describe_surroundings(state, features, earlier, later)
    _describe_looks(state, features, pair)


@inline
def _describe_surroundings(state: State, features: Record, earlier: Record, later: Record) -> None:
    both = earlier.neighbour != 0 and later.first_neighbour != 0
    features.same_neighbour = both * (1.0 if earlier.neighbour == later.first_neighbour else -0.5)
    features.shelter, features.presence, features.deficit = earlier.shelter, earlier.presence, later.deficit
    features.crowding, features.later_crowding = earlier.crowding, later.overlap
    features.growth = earlier.rate[motion.SMOOTH, 3] * state.clock[0].fps


@inline
def _describe_motion(features: Record, clock: Record, earlier: Record, later: Record) -> None:
    gap, shape = later.first - earlier.last, shape_at(later.first_shape)
    span, unit = later.last - later.first, earlier.unit
    now, error = shape_at(later.value[motion.LAST]), motion.expected_distance(clock, gap)
    features.expected_error = log(error)
    features.off_steady = log(
        1 + distance(motion.by_model(clock, earlier, motion.STEADY, gap), shape) / unit / error
    )
    off_now = distance(motion.predicted(clock, earlier, later.last - earlier.last), now) / unit
    features.off_now = log(1 + off_now / motion.expected_distance(clock, later.last - earlier.last))
    # The later tracklet's own velocity, since its filters may have begun from another predecessor.
    frames = span + 0.05 * clock.fps * (span < 0.3 * clock.fps) + 1e-9
    x, y = (now[0] - later.first_shape[0]) / frames, (now[1] - later.first_shape[1]) / frames
    last = shape_at(earlier.value[motion.LAST])
    features.off_back = log(
        1 + length(shape[0] - gap * x - last[0], shape[1] - gap * y - last[1]) / unit / error
    )
    change = length(x - earlier.rate[motion.SMOOTH, 0], y - earlier.rate[motion.SMOOTH, 1])
    usual = motion.expected_distance(clock, clock.horizon) / clock.horizon
    features.velocity_change = log(1 + change / unit / usual) * (span > 0)
    features.speed, features.later_speed = (
        log(0.05 + earlier.speed),
        log(0.05 + length(x, y) * clock.fps / unit),
    )


@inline
def _describe_anchor(features: Record, clock: Record, earlier: Record, later: Record) -> None:
    gap, now, anchor = later.last - earlier.anchored, later.value[motion.LAST], earlier.anchor
    x, y, unit = now[0] - anchor[0, 0], now[1] - anchor[0, 1], earlier.unit
    features.off_anchor_x = log(
        1 + abs(x - motion.ahead(clock, gap, 0) * anchor[1, 0]) / unit / motion.expected_error(clock, gap, 0)
    )
    features.off_anchor_y = log(
        1 + abs(y - motion.ahead(clock, gap, 1) * anchor[1, 1]) / unit / motion.expected_error(clock, gap, 1)
    )
    features.off_anchor_height = log(
        1 + abs(later.mean_height - anchor[0, 3]) / motion.expected_error(clock, gap, 3)
    )
    features.anchor_seconds = log(1 + 5 * (earlier.last - earlier.anchored) / clock.fps)
    travel = length(x, y) * length(anchor[1, 0], anchor[1, 1]) + 0.05 * unit**2 / clock.fps
    features.anchor_heading = (x * anchor[1, 0] + y * anchor[1, 1]) / travel


@inline
def _describe_looks(state: State, features: Record, pair: Record) -> None:
    earlier, later, known = state.tracklets[pair.earlier], state.tracklets[pair.later], state.calibration[0]
    features.has_looks = features.look = features.look_odds = features.look_own = features.look_across = 0.0
    features.look_weight = features.later_look_weight = features.scene_looks = 0.0
    if earlier.look_weight > 0 and later.look_weight > 0:
        looks, own = state.looks[pair.earlier], state.looks[pair.later, OWN]
        features.has_looks, features.scene_looks = 1.0, known.other_distance - known.own_distance
        features.look, features.look_own = (
            strangeness(state, looks[IDENTITY], own),
            strangeness(state, looks[OWN], own),
        )
        features.look_odds = stranger_odds(known, features.look)
        features.look_across = strangeness(state, looks[LATEST], own)
        features.look_weight, features.later_look_weight = (
            log(1 + earlier.identity_weight),
            log(1 + later.look_weight),
        )
