"""Which tracks are reported in a frame, and where: those that were seen, and those that are likely hidden."""

from vmtune.arrays import NONE, Four, Record, Vectors
from vmtune.kernels.geometry import area, intersection
from vmtune.kernels.jit import inline, inner
from vmtune.kernels.neighbours import place
from vmtune.linking import motion, tracklets
from vmtune.linking.appearance import strangeness, stranger_odds
from vmtune.linking.conventions import counted_odds, plain_box
from vmtune.linking.measures import averaged, corners_of, log, overlap_of, shape_at, sigmoid
from vmtune.linking.network import Network, Networks, log_odds, output
from vmtune.linking.reach import find_near
from vmtune.linking.sightings import in_image, margin_of
from vmtune.linking.state import OWN, State

COAST_SECONDS = 2.5


@inner
def show(state: State, networks: Networks, count: int) -> None:
    """Fill the table of shows. Rows with an id are the ones to report."""
    clock = state.clock[0]
    known, clock.visible = state.calibration[0], 0.0
    for row in range(count):
        _weigh(state, networks, state.sightings[row].tracklet, count)
        place(state.areas.sides, row, shape_at(state.shows.rows[row].box))
        clock.visible += state.tracklets[state.sightings[row].tracklet].realness
    known.crowd = averaged(known.crowd, clock.visible, min(clock.frame + 1, 1 + 5 * clock.fps))
    for slot in state.order[: clock.live]:
        tracklet = state.tracklets[slot]
        gap = clock.frame - tracklet.last
        is_hidden = gap > 0 and tracklet.successor == NONE and tracklet.was_shown
        if is_hidden and gap <= COAST_SECONDS * clock.fps and gap < tracklets.identity_boxes(tracklet):
            _weigh(state, networks, slot, count)


@inner
def _weigh(state: State, networks: Networks, slot: int, count: int) -> None:
    clock, tracklet = state.clock[0], state.tracklets[slot]
    shown, gap = state.shows.rows[clock.shows], clock.frame - tracklet.last
    shape = motion.predicted(clock, tracklet, gap)
    _describe(state, state.shows.named[clock.shows], tracklet, shape, count)
    shown.odds = log_odds(networks.show, state.shows.matrix[clock.shows], state.hidden)
    _offer_places(clock, shown, tracklet, shape)
    move_box(shown, networks.place, state.shows.matrix[clock.shows], state.hidden)
    shown.lineage, shown.standing = tracklet.lineage, tracklets.identity_boxes(tracklet)
    shown.slot, shown.sighting, shown.kind, shown.row = (
        slot,
        NONE if gap else state.sightings[tracklet.sighting].row,
        tracklet.kind,
        tracklet.last_row,
    )
    if gap == 0:
        recent = min(tracklets.identity_boxes(tracklet), tracklets.RECENT)
        tracklet.realness = averaged(tracklet.realness, sigmoid(shown.odds), recent)
        tracklet.was_shown = tracklet.realness > 0.3
    else:
        tracklet.shelter = averaged(tracklet.shelter, state.shows.named[clock.shows].covered, gap)
        tracklet.presence, tracklet.was_shown = sigmoid(shown.odds), shown.odds > -2.5
    shown.counted = counted_odds(
        state.conventions[0], shown.odds, state.shows.matrix[clock.shows], plain_box(shown)
    )
    is_shown = shown.counted > (clock.coast_odds if gap else clock.show_odds)
    shown.id = _id_of(state, slot) if is_shown else 0
    clock.shows += 1


@inner
def _offer_places(clock: Record, shown: Record, tracklet: Record, shape: Four) -> None:
    """The box may move towards the motion models that suit this object now, as when it is half hidden."""
    for choice, model in enumerate((motion.LAST, motion.STILL, motion.STEADY)):
        other = motion.by_model(clock, tracklet, model, clock.frame - tracklet.last)
        for axis in range(4):
            shown.choices[choice, axis] = other[axis] - shape[axis]
            shown.shape[axis] = shape[axis] + (clock.camera[axis] if axis < 2 else 0.0)


@inner
def move_box(shown: Record, network: Network, features: Vectors, hidden: Vectors) -> None:
    """The network says how much of each of the three moves to make."""
    log_odds(network, features, hidden)
    for axis in range(4):
        shown.box[axis] = shown.shape[axis]
        for choice in range(3):
            shown.box[axis] += output(network, hidden, 4 * choice + axis) * shown.choices[choice, axis]
    shown.box[0], shown.box[1], shown.box[2], shown.box[3] = corners_of(shape_at(shown.box))


@inline
def _id_of(state: State, slot: int) -> int:
    """Ids are given out when first shown, so that they count the objects."""
    if state.tracklets[slot].id == 0:
        state.clock[0].ids += 1
        link = slot
        while link != NONE:
            tracklet = state.tracklets[link]
            tracklet.id, link = state.clock[0].ids, tracklet.predecessor
        tracklet.own_id = tracklet.id
    return state.tracklets[slot].id


@inner
def _describe(state: State, features: Record, tracklet: Record, shape: Four, count: int) -> None:
    clock, known = state.clock[0], state.calibration[0]
    gap, boxes = clock.frame - tracklet.last, tracklets.identity_boxes(tracklet)
    motion.describe_scene(features, clock, known)
    features.is_seen, features.gap, features.seconds = gap == 0, log(1 + gap), log(1 + 5 * gap / clock.fps)
    features.expected_error = log(motion.expected_distance(clock, gap))
    features.boxes, features.identity_boxes = log(min(tracklet.boxes, 50)), log(min(boxes, 100))
    features.identity_seconds = log(1 + min((tracklet.last - tracklet.born) / clock.fps, 10))
    features.scene_strength, features.resting = (
        known.strength,
        log(1 + tracklets.seconds_at_rest(clock, tracklet)),
    )
    features.scene_recovered, features.growth = known.recovered, tracklet.rate[motion.STEADY, 3] * clock.fps
    features.density = boxes / (tracklet.last - tracklet.born + 1)
    features.strength, features.mean_strength = tracklet.last_strength, tracklet.strength
    features.identity_strength = tracklets.identity_strength(tracklet)
    if gap == 0:
        sighting = state.sightings[tracklet.sighting]
        features.rank, features.lasting, features.hiding = sighting.rank, sighting.lasting, 0.0
        features.overlap, features.covered = sighting.overlap, sighting.covered
    else:
        features.rank, features.lasting = tracklet.rank, 0.5
        _describe_cover(state, features, in_image(clock, shape), count)
    _describe_surroundings(state, features, tracklet, shape)
    features.margin, features.size = (
        margin_of(clock, known, shape),
        (shape[2] + shape[3]) / 2 - known.usual_size,
    )
    width, height = tracklets.usual_size(tracklet)
    last = shape_at(tracklet.value[motion.LAST])
    features.usual_width, features.usual_height = last[2] - width, last[3] - height
    features.error, features.surprise, features.speed = (
        tracklet.error,
        log(0.2 + tracklet.surprise),
        log(0.05 + tracklet.speed),
    )
    features.link_odds = (
        min(tracklet.link_odds, 6.0) if tracklet.predecessor != NONE else 6.0 * (not tracklet.is_open)
    )
    features.realness, features.is_opening = (
        tracklet.realness * (gap > 0),
        tracklet.born == 0 and clock.frame < 3,
    )


@inline
def _describe_surroundings(state: State, features: Record, tracklet: Record, shape: Four) -> None:
    known = state.calibration[0]
    features.crowding, features.shelter = tracklet.crowding, tracklet.shelter
    features.smallness = min((shape[2] + shape[3]) / 2 - known.least_size, 1.5)
    features.aspect = tracklet.mean_width - tracklet.mean_height
    features.seniority = features.twin_odds = 0.0
    if tracklet.last < state.clock[0].frame:
        features.deficit = (known.crowd - state.clock[0].visible) / (1 + known.crowd) ** 0.5
        return
    features.deficit = tracklet.deficit / (1 + 0.1 * tracklets.identity_boxes(tracklet))
    sighting = state.sightings[tracklet.sighting]
    if (
        sighting.overlap > 0.2
    ):  # SQE's test for duplicates: two tracks whose distances are those of one object
        slot = state.sightings[sighting.neighbour].tracklet
        other = state.tracklets[slot]
        features.seniority = sighting.overlap * min(
            max(log(tracklets.identity_boxes(other) / tracklets.identity_boxes(tracklet)), -3), 3
        )
        if other.look_weight > 0 and tracklet.look_weight > 0:
            strange = strangeness(state, state.looks[slot, OWN], state.looks[sighting.tracklet, OWN])
            features.twin_odds = -stranger_odds(known, strange)


@inline
def _describe_cover(state: State, features: Record, box: Four, count: int) -> None:
    """A hidden object is usually behind another, but a young track in its place is probably the object itself."""
    overlap = covered = hiding = 0.0
    for row in state.areas.near[: find_near(state.areas, count, box)]:
        other = state.shows.rows[row]
        if other.odds > -1:
            front = shape_at(other.box)
            overlap, covered = (
                max(overlap, overlap_of(box, front)),
                max(covered, intersection(box, front) / area(box)),
            )
            if state.tracklets[other.slot].past_boxes == 0 and state.tracklets[other.slot].is_open:
                hiding = max(hiding, overlap_of(box, front))
    features.overlap, features.covered, features.hiding = overlap, covered, hiding
