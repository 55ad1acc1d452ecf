"""A frame's boxes, described on the scene's own scale."""

import numpy as np

from vmtune.arrays import NONE, Floats, Four, Ints, Record, Records
from vmtune.kernels.geometry import area, box_at, corners, intersection
from vmtune.kernels.jit import inline, inner
from vmtune.kernels.neighbours import place, placed
from vmtune.linking.measures import averaged, corners_of, overlap_of
from vmtune.linking.reach import Areas, find_near
from vmtune.linking.state import REMEMBERED_SCORES, SCORE_BANDS
from vmtune.scene.measurements import LEAST_TOP

SCORE_STRIDE = 7
"""Once the sample of scores is full, one in so many joins it, so that it spans more than a moment."""
PRIOR_BOXES = 5.0
FAINT = 0.1
"""Of the highest score so far."""


@inner
def describe_boxes(
    sightings: Records,
    areas: Areas,
    clock: Record,
    known: Record,
    boxes: Floats,
    scores: Floats,
    classes: Ints,
) -> int:
    """Returns the number of sightings. Boxes with next to no score make none."""
    count = 0
    for row in range(len(boxes)):
        _remember_score(known, scores[row])
        known.right = max(known.right, boxes[row, 0] + boxes[row, 2])
        known.bottom = max(known.bottom, boxes[row, 1] + boxes[row, 3])
    for row in range(len(boxes)):
        if _is_faint(known, scores[row]):
            continue
        sighting, (left, top, width, height) = sightings[count], box_at(boxes, row)
        sighting.row, count = row, count + 1
        sighting.shape[0] = left + width / 2 - clock.camera[0]
        sighting.shape[1] = top + height / 2 - clock.camera[1]
        sighting.shape[2], sighting.shape[3] = np.log(width), np.log(height)
        sighting.unit, sighting.kind = np.sqrt(width * height), classes[row] if len(classes) else 0
        sighting.tracklet, sighting.follows, sighting.step_chance = NONE, NONE, 0.0
        sighting.margin = _margin(known, corners(box_at(boxes, row)))
        _place_score(sighting, known, scores[row])
        known.sized += 1
        known.strength = averaged(known.strength, sighting.strength, known.sized)
        size = (sighting.shape[2] + sighting.shape[3]) / 2
        known.usual_size = averaged(known.usual_size, size, known.sized)
        known.least_size += (
            ((size > known.least_size) - 0.95) * (0.02 + 3 / (known.sized + 5))
            if known.sized > 1
            else size - 0.5
        )
    _measure_crowding(sightings, areas, count, boxes, scores)
    return count


@inline
def _remember_score(known: Record, score: float) -> None:
    is_first = known.scored == 0
    known.score_range[0] = score if is_first else min(known.score_range[0], score)
    known.score_range[1] = score if is_first else max(known.score_range[1], score)
    if _is_faint(known, score):
        return
    if known.scored < REMEMBERED_SCORES:
        known.scores[known.scored] = score
    elif known.scored % SCORE_STRIDE == 0:
        known.scores[known.scored // SCORE_STRIDE % REMEMBERED_SCORES] = score
    known.scored += 1


@inline
def _is_faint(known: Record, score: float) -> bool:
    return known.score_range[0] >= 0 and score < FAINT * known.score_range[1]


@inline
def _place_score(sighting: Record, known: Record, score: float) -> None:
    count, halves, scores = min(known.scored, REMEMBERED_SCORES), 0, known.scores
    for i in range(count):
        halves += (scores[i] < score) + (scores[i] <= score)
    sighting.rank = halves / (2 * count)
    low, high = known.score_range[0], known.score_range[1]
    if low == high and not 0 < score < 1:
        sighting.strength = 0.9
    elif low >= 0 and high <= 1:
        sighting.strength = score / min(1.0, high / LEAST_TOP)
    else:
        sighting.strength = min(0.2 + 0.5 * sighting.rank + 0.6 * (score - low) / (high - low), 1.0)
    sighting.band = min(int(sighting.rank * SCORE_BANDS), SCORE_BANDS - 1)
    sighting.lasting = known.lasting[sighting.band] / (known.lasting[SCORE_BANDS - 2] + 0.05)


@inline
def learn_lasting(known: Record, sighting: Record, is_lasting: bool) -> None:
    """Scores whose boxes continue long tracks are the scores of real objects."""
    known.banded[sighting.band] += 1
    count = known.banded[sighting.band] + PRIOR_BOXES
    known.lasting[sighting.band] = averaged(known.lasting[sighting.band], is_lasting, count)


@inline
def _measure_crowding(sightings: Records, areas: Areas, count: int, boxes: Floats, scores: Floats) -> None:
    for index in range(count):
        place(areas.sides, index, corners(box_at(boxes, sightings[index].row)))
    for index in range(count):
        sighting, own = sightings[index], placed(areas.sides, index)
        sighting.overlap, sighting.covered, sighting.neighbour = 0.0, 0.0, NONE
        for other_index in areas.near[: find_near(areas, index, own)]:
            other, box = sightings[other_index], placed(areas.sides, other_index)
            overlap, shared = overlap_of(own, box), intersection(own, box)
            if overlap > sighting.overlap:
                sighting.overlap, sighting.neighbour = overlap, other_index
            if overlap > other.overlap:
                other.overlap, other.neighbour = overlap, index
            if scores[other.row] > scores[sighting.row]:
                sighting.covered = max(sighting.covered, shared / (area(own) + 1e-30))
            elif scores[other.row] < scores[sighting.row]:
                other.covered = max(other.covered, shared / (area(box) + 1e-30))


@inline
def _margin(known: Record, box: Four) -> float:
    """The room to the nearest edge, in box sizes. The image is taken to end where boxes have ended so far."""
    across = min(box[0], known.right - box[2]) / (box[2] - box[0] + 1e-30)
    return min(across, min(box[1], known.bottom - box[3]) / (box[3] - box[1] + 1e-30) + 0.3, 1.0)


@inline
def in_image(clock: Record, shape: Four) -> Four:
    return corners_of((shape[0] + clock.camera[0], shape[1] + clock.camera[1], shape[2], shape[3]))


@inline
def margin_of(clock: Record, known: Record, shape: Four) -> float:
    return max(_margin(known, in_image(clock, shape)), -1.5)
