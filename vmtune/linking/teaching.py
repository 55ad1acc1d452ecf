"""Learning a camera's conventions from its labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vmtune.arrays import NONE, Flags, Floats, Ints, Vectors
from vmtune.kernels.jit import kernel
from vmtune.linking.calibration import readable
from vmtune.linking.conventions import SUREST, Conventions, near_points
from vmtune.linking.engine import log_odds_of
from vmtune.linking.frames import Linked
from vmtune.linking.matching import is_lasting_match, matched_labels
from vmtune.linking.measures import sigmoid
from vmtune.linking.state import GRID, TRAITS
from vmtune.scene import Role, Scene
from vmtune.scene.boxes import centres

UNITS = np.array([1, 0.6, 1.2, 0.3, 0.5, 0.5, 1, 1.5, 1])
"""About how much each of `TRAITS` varies."""
PRIOR_SECONDS = 48.0
"""A weight is held to 0 as firmly as by an object that is seen for so long."""
PRIOR_OBJECTS = 3
PLACE_UNIT = 0.17
"""Places are held far less firmly than traits, of which a few objects give a false picture."""
FIRST_PLACE = 1 + len(TRAITS)
"""The weights are the bias, one for each trait, and then one for each point of the grid."""
FAINTEST = 0.05
MOST_ROWS = 20_000
"""Of one scene. More would only cost memory, since neighbouring frames are alike."""


class _Examples(NamedTuple):
    traits: Vectors
    centres: Floats
    odds: Floats
    counts: Flags
    seconds: Floats
    """The time that each row stands for."""
    shifts: Floats
    objects: Floats


class Lesson(NamedTuple):
    """What one clip's labels show. It is worth keeping, since most folds of a fleet learn from it."""

    camera: str
    image: tuple[int, int] | None
    examples: _Examples

    @staticmethod
    def of(scene: Scene, plain: Linked) -> Lesson:
        """`plain` is a pass without conventions or delay, with every row and its traits."""
        return Lesson(scene.name, scene.size, _examples(scene, plain))


def learn_conventions(lessons: Sequence[Lesson]) -> Conventions | None:
    """Places are learned only where all the lessons are of one camera."""
    if not any(len(lesson.examples.shifts) for lesson in lessons):
        return None
    found = _Examples(*map(np.concatenate, zip(*(lesson.examples for lesson in lessons))))
    image = lessons[0].image if len({(own.camera, own.image) for own in lessons}) == 1 else None
    inputs = np.column_stack([np.ones(len(found.odds)), found.traits / UNITS])
    columns = np.tile(np.arange(FIRST_PLACE), (len(inputs), 1))
    if image:
        points, shares = _near_points(found.centres / image)
        inputs, columns = np.hstack([inputs, shares / PLACE_UNIT]), np.hstack([columns, FIRST_PLACE + points])
    bias, weights, places = np.split(_logistic(inputs, columns, found), [1, FIRST_PLACE])
    objects = found.objects.sum()
    return Conventions(
        shift=readable((np.median(found.shifts, axis=0) * objects / (objects + PRIOR_OBJECTS)).round(4)),
        bias=round(bias[0], 3),
        weights=dict(zip(TRAITS, (weights / UNITS).round(3).tolist())),
        image=image or (1, 1),
        places=(places.reshape(GRID) / PLACE_UNIT).round(2).tolist() if image else None,
    )


def _examples(scene: Scene, plain: Linked) -> _Examples:
    linked, labels = plain.where(plain.odds > log_odds_of(FAINTEST)), scene.require_labels()
    boxes, priority = linked.boxes, 0.3 * np.tanh(linked.odds / 3)

    label = matched_labels(labels, linked.start, boxes, 0.4, priority)
    is_sure = (label != NONE) & (linked.odds > 0) & linked.is_seen
    own, true = boxes[is_sure], labels.boxes[label[is_sure]]
    shifts = np.hstack([(centres(true) - centres(own)) / own[:, 2:], np.log(true[:, 2:] / own[:, 2:])])
    objects = len(np.unique(labels.identity[label[is_sure]]))

    shift = np.median(shifts, axis=0) if objects else np.zeros(4)
    sizes = boxes[:, 2:] * np.exp(shift[2:])
    moved = np.hstack([centres(boxes) + shift[:2] * boxes[:, 2:] - sizes / 2, sizes])
    label = matched_labels(labels, linked.start, moved, 0.5, priority)
    # A frame without any label may be one that nobody looked at.
    counts = ((label == NONE) | (labels.roles[label] == Role.SCORED)) & (np.diff(labels.start) > 0).repeat(
        np.diff(linked.start)
    )
    stride = 1 + counts.sum() // MOST_ROWS
    rows = np.flatnonzero(counts)[::stride]
    return _Examples(
        linked.traits[rows],
        centres(boxes[rows]),
        linked.odds[rows].clip(None, SUREST),
        is_lasting_match(labels, label, linked.ids)[rows],
        np.full(len(rows), stride * labels.stride / scene.fps),
        shifts[::stride],
        np.array([objects]),
    )


@kernel
def _near_points(places: Floats) -> tuple[Ints, Floats]:
    points, shares = np.empty((len(places), 4), np.int64), np.empty((len(places), 4))
    for row in range(len(places)):
        for corner, near in enumerate(near_points(places[row, 0], places[row, 1])):
            points[row, corner], shares[row, corner] = near
    return points, shares


def _logistic(inputs: Floats, columns: Ints, found: _Examples) -> Floats:
    """Newton's method for a ridge logistic regression that starts from the network's odds.

    Most of its inputs are 0, so each row lists the others, and `columns` says which weights they belong to.
    """
    weights = np.zeros(FIRST_PLACE + GRID[0] * GRID[1])
    for _ in range(10):
        slope, curvature = -PRIOR_SECONDS * weights, PRIOR_SECONDS * np.eye(len(weights))
        _add_evidence(inputs, columns, (found.odds, found.counts, found.seconds), weights, slope, curvature)
        weights += np.linalg.solve(curvature + np.tril(curvature, -1).T, slope)
    return weights


@kernel
def _add_evidence(
    inputs: Floats,
    columns: Ints,
    found: tuple[Floats, Flags, Floats],
    weights: Floats,
    slope: Floats,
    curvature: Floats,
) -> None:
    """It fills only the lower triangle of the curvature."""
    odds, counts, seconds = found
    for row in range(len(inputs)):
        total = odds[row]
        for i in range(inputs.shape[1]):
            total += inputs[row, i] * weights[columns[row, i]]
        chance = sigmoid(total)
        firmness = seconds[row] * max(chance * (1 - chance), 0.05)
        for i in range(inputs.shape[1]):
            slope[columns[row, i]] += inputs[row, i] * seconds[row] * (counts[row] - chance)
            column, scaled = np.uint64(columns[row, i]), inputs[row, i] * firmness  # unsigned is quicker
            for j in range(i + 1):
                curvature[column, np.uint64(columns[row, j])] += scaled * inputs[row, j]
