"""A frame's final boxes: smoothed, filled into gaps, and carried past the ends of tracks."""

from vmtune.arrays import NONE, Record
from vmtune.kernels.geometry import area, intersection
from vmtune.kernels.jit import inline, inner
from vmtune.kernels.neighbours import place
from vmtune.linking.conventions import SUREST
from vmtune.linking.hindsight.history import (
    History,
    box_of,
    first_row_of,
    frame_of,
    latest_frame,
    link_of,
    previous_of,
    seconds_in_view,
)
from vmtune.linking.hindsight.recording import SURE_ODDS, id_of
from vmtune.linking.hindsight.runs import EARLIER, LATER, LONG, MIDDLE, SHORT, fit_lines, line_at
from vmtune.linking.hindsight.sliding import slide
from vmtune.linking.measures import distance, length, log, overlap_of, shape_at
from vmtune.linking.motion import describe_scene, expected_distance
from vmtune.linking.network import Networks, log_odds
from vmtune.linking.reach import find_near
from vmtune.linking.showing import move_box
from vmtune.linking.sightings import in_image, margin_of
from vmtune.linking.state import State

BEFORE_SECONDS, AFTER_SECONDS = 1.0, 2.0
"""How far a track may be carried before its first box and after its last."""
LEAST_REALNESS = 0.15
"""Of a track, for it to be drawn where it was not seen."""


@inner
def draw(history: History, state: State, networks: Networks) -> None:
    """Fill the table of draws. Rows with an id are the ones to report."""
    lags, clock = history.lags[0], state.clock[0]
    frame, lags.draws = lags.now - lags.delay, 0
    if frame < 0:
        return
    _list_boxes(history, frame)
    _describe_overlaps(history)
    for index in range(lags.draws):
        drawn, features = history.draws.rows[index], history.draws.matrix[index]
        drawn.odds = drawn.counted = log_odds(networks.keep, features, state.hidden)
        if state.conventions[0].is_learned:
            drawn.counted = min(drawn.odds, SUREST) + box_of(history, drawn.row).lean
        drawn.id = 0
        if drawn.counted > (clock.coast_odds if drawn.sighting == NONE else clock.show_odds):
            drawn.id = drawn.lineage = id_of(history, drawn.slot)
            move_box(drawn, networks.smooth, features, state.hidden)


@inner
def most_draws(history: History, coming: int) -> int:
    """A bound on the rows of the next frame that is drawn, once so many more boxes have come."""
    lags = history.lags[0]
    frame = lags.now - lags.delay
    return lags.ends + coming + _stop_of_openings(history, frame) - first_row_of(history, frame)


@inline
def _stop_of_openings(history: History, frame: int) -> int:
    """The row after the last that may be carried back to this frame."""
    return first_row_of(history, frame + 1 + max(int(BEFORE_SECONDS * history.lags[0].fps), 1))


@inner
def _list_boxes(history: History, frame: int) -> None:
    lags, ends, kept = history.lags[0], history.ends, 0
    for row in ends[: lags.ends]:
        box, later = box_of(history, row), link_of(history, row).next
        gap = frame - box.frame
        if gap <= lags.reach and (later == NONE or box_of(history, later).frame > frame):
            ends[kept], kept = row, kept + 1
            if later != NONE or (gap <= min(box.standing / 2, AFTER_SECONDS * lags.fps) and box.odds > -2):
                _add(history, frame, row, later)
    stop = first_row_of(history, frame + 1)
    for row in range(first_row_of(history, frame), stop):
        box, earlier = box_of(history, row), previous_of(history, row)
        if box.slot != NONE:
            box.standing = 1 if earlier == NONE else 1 + box_of(history, earlier).standing
            ends[kept], kept = row, kept + 1
            _add(history, frame, row, link_of(history, row).next)
    lags.ends = kept
    for row in range(stop, _stop_of_openings(history, frame)):
        if link_of(history, row).previous == NONE and link_of(history, row).next != NONE:
            _add(history, frame, NONE, row)


@inner
def _add(history: History, frame: int, earlier: int, later: int) -> None:
    """Draw a track between two of its boxes, either of which may be NONE."""
    lags, before, after = history.lags[0], history.runs[EARLIER], history.runs[LATER]
    since = frame - box_of(history, earlier).frame if earlier != NONE else lags.kept
    until = box_of(history, later).frame - frame if later != NONE else lags.kept
    slide(history, EARLIER, earlier, frame)
    slide(history, LATER, later, frame)
    realness = (before.realness + after.realness) / (before.boxes + after.boxes)
    if since and (realness < LEAST_REALNESS or (earlier == NONE and until > after.boxes / 2)):
        return
    fit_lines(history, EARLIER, True)
    drawn, features, then = (
        history.draws.rows[lags.draws],
        history.draws.named[lags.draws],
        frame_of(history, frame),
    )
    lags.draws += 1
    drawn.row, drawn.slot = earlier if since <= until else later, later if earlier == NONE else earlier
    nearest, past = box_of(history, drawn.row), box_of(history, earlier).standing * (earlier != NONE)
    drawn.sighting, drawn.kind = NONE if since else earlier - then.first_row, nearest.kind
    drawn.standing = realness**2 * (min(past, 2 * lags.fps) + after.boxes) ** 0.5
    drawn.standing /= (1 + (since > 0)) * (1 + 3 * min(since, until) / lags.fps)
    shape, share = in_image(then, line_at(before, MIDDLE, 0.0)), since / (since + until)
    start, end = box_of(history, drawn.slot), box_of(history, earlier if later == NONE else later)
    for axis in range(4):
        middle = before.value[MIDDLE, axis]
        drawn.box[axis], drawn.shape[axis] = shape[axis], middle + (then.camera[axis] if axis < 2 else 0.0)
        drawn.choices[0, axis] = (1 - share) * start.placed[axis] + share * end.placed[axis] - middle
        drawn.choices[1, axis] = before.value[SHORT, axis] - middle
        drawn.choices[2, axis] = before.value[LONG, axis] - middle

    gap, unseen = (since + until) * (earlier != NONE and later != NONE), min(since, until)
    features.is_seen, features.is_gap, features.is_last = since == 0, since > 0 and gap > 0, later == NONE
    features.is_first = earlier == NONE or past + since == 1
    features.unseen, features.unseen_seconds = log(1 + unseen), log(1 + 5 * unseen / lags.fps)
    features.gap, features.gap_seconds = log(1 + gap), log(1 + 5 * max(gap - 1, 0) / lags.fps)
    features.expected_error = log(expected_distance(latest_frame(history), unseen))
    features.link_odds, features.next_odds = (
        min(link_of(history, later).odds, SURE_ODDS) * (gap > 0),
        end.odds,
    )
    features.identity_boxes, features.past_seconds = (
        log(min(past + after.boxes, 100)),
        log(1 + min(past / lags.fps, 10)),
    )
    features.view, features.opening = log(1 + 3 * seconds_in_view(history, frame)), min(frame / lags.fps, 2.0)
    features.margin = margin_of(then, latest_frame(history), line_at(before, MIDDLE, 0.0))
    _describe_track(history, features, nearest)


@inner
def _describe_track(history: History, features: Record, box: Record) -> None:
    before, after, scene = history.runs[EARLIER], history.runs[LATER], latest_frame(history)
    boxes = before.boxes + after.boxes
    features.odds, features.strength, features.rank, features.lasting = (
        box.odds,
        box.strength,
        box.rank,
        box.lasting,
    )
    features.overlap, features.covered, features.end_margin, features.size = (
        box.overlap,
        box.covered,
        box.margin,
        box.size,
    )
    realness = features.track_realness = (before.realness + after.realness) / boxes
    for side in range(2):
        run = history.runs[side]
        features.boxes[side], features.span[side] = log(1 + run.boxes), run.frames / scene.fps
        features.realness[side] = (run.realness + realness) / (run.boxes + 1)
        features.near_realness[side] = (run.near_realness + 0.1 * realness) / (run.near + 0.1)
    features.mean_strength = (before.strength + after.strength) / boxes
    features.near_strength = (before.near_strength + after.near_strength) / (before.near + after.near)
    features.crowding, features.density = (
        (before.overlap + after.overlap) / boxes,
        boxes / (before.frames + after.frames + 2),
    )
    short, middle, long = (
        line_at(before, SHORT, 0.0),
        line_at(before, MIDDLE, 0.0),
        line_at(before, LONG, 0.0),
    )
    features.off = log(0.02 + distance(shape_at(box.shape), middle) / box.unit)
    features.off_width, features.off_height = box.shape[2] - middle[2], box.shape[3] - middle[3]
    features.bend, features.aspect = log(0.02 + distance(short, long) / box.unit), long[2] - long[3]
    features.usual_width, features.usual_height = short[2] - long[2], short[3] - long[3]
    features.speed = log(0.05 + length(before.rate[LONG, 0], before.rate[LONG, 1]) * scene.fps / box.unit)
    features.iou = features.inside = features.around = features.hidden = features.seniority = 0.0
    features.scene_recovered, features.scene_strength = scene.recovered, scene.strength
    describe_scene(features, scene, scene)


@inner
def _describe_overlaps(history: History) -> None:
    rows, named = history.draws.rows, history.draws.named
    for index in range(history.lags[0].draws):
        place(history.areas.sides, index, shape_at(rows[index].box))
    for index in range(history.lags[0].draws):
        box = shape_at(rows[index].box)
        for other in history.areas.near[: find_near(history.areas, index, box)]:
            _describe_overlap(named[index], rows[index], named[other], rows[other])
            _describe_overlap(named[other], rows[other], named[index], rows[index])


@inline
def _describe_overlap(features: Record, drawn: Record, other_features: Record, other: Record) -> None:
    """A box on one of higher standing is a duplicate, or else is hidden by it."""
    box, front = shape_at(drawn.box), shape_at(other.box)
    shared, overlap = intersection(box, front), overlap_of(box, front)
    if other_features.is_seen and other_features.track_realness > 0.4:
        features.hidden = max(features.hidden, shared / (area(box) + 1e-30))
    if other.standing > drawn.standing:
        if overlap > features.iou:
            features.iou = overlap
            features.seniority = overlap * min(log(other.standing / (drawn.standing + 1e-6)), 3.0)
        features.inside = max(features.inside, shared / (area(box) + 1e-30))
        features.around = max(features.around, shared / (area(front) + 1e-30))
