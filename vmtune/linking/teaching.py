"""Learning a camera's conventions from its labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vmtune.arrays import NONE, Flags, Floats
from vmtune.linking.calibration import readable
from vmtune.linking.conventions import SUREST, Conventions
from vmtune.linking.engine import Linker, Policy
from vmtune.linking.features import SHOW
from vmtune.linking.frames import Frames
from vmtune.linking.matching import is_lasting_match, matched_labels
from vmtune.linking.network import Networks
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
FAINTEST = 0.05
MOST_ROWS = 20_000
"""Of one scene. More would only cost memory, since neighbouring frames are alike."""


class _Examples(NamedTuple):
    traits: Floats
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
    def of(scene: Scene, networks: Networks, policy: Policy) -> Lesson | None:
        if scene.labels is None or not len(scene.labels) or not len(scene.detections):
            return None
        return Lesson(scene.name, scene.size, _examples(scene, networks, policy))


def learn_conventions(lessons: Sequence[Lesson]) -> Conventions | None:
    """Places are learned only where all the lessons are of one camera."""
    if not any(len(lesson.examples.shifts) for lesson in lessons):
        return None
    found = _Examples(*map(np.concatenate, zip(*(lesson.examples for lesson in lessons))))
    image = lessons[0].image if len({(own.camera, own.image) for own in lessons}) == 1 else None
    inputs = [np.ones((len(found.odds), 1)), found.traits / UNITS]
    if image:
        inputs.append(_near_points(found.centres / image) / PLACE_UNIT)
    bias, weights, places = np.split(_logistic(np.hstack(inputs), found), [1, 1 + len(TRAITS)])
    objects = found.objects.sum()
    return Conventions(
        shift=readable((np.median(found.shifts, axis=0) * objects / (objects + PRIOR_OBJECTS)).round(4)),
        bias=round(bias[0], 3),
        weights=dict(zip(TRAITS, (weights / UNITS).round(3).tolist())),
        image=image or (1, 1),
        places=(places.reshape(GRID) / PLACE_UNIT).round(2).tolist() if image else None,
    )


def _examples(scene: Scene, networks: Networks, policy: Policy) -> _Examples:
    linker = Linker(
        networks, scene.fps, policy._replace(min_confidence=FAINTEST, min_coast_confidence=FAINTEST, delay=0)
    )
    linked, labels = linker.link_clip(Frames.of(scene).forwards(), with_features=True), scene.require_labels()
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
        np.column_stack([linked.features[rows].view(SHOW)[name] for name in TRAITS]),
        centres(boxes[rows]),
        linked.odds[rows].clip(None, SUREST),
        is_lasting_match(labels, label, linked.ids)[rows],
        np.full(len(rows), stride * labels.stride / scene.fps),
        shifts[::stride],
        np.array([objects]),
    )


def _near_points(places: Floats) -> Floats:
    """Each place's bilinear weights on the grid."""
    down, across = (
        (1 - np.abs(shares.clip(0, 1)[:, None] * (points - 1) - np.arange(points))).clip(0)
        for shares, points in zip(places.T[::-1], GRID)
    )
    return (down[:, :, None] * across[:, None]).reshape(len(places), -1)


def _logistic(inputs: Floats, found: _Examples) -> Floats:
    """Newton's method for a ridge logistic regression that starts from the network's odds."""
    weights, prior = np.zeros(inputs.shape[1]), PRIOR_SECONDS * np.eye(inputs.shape[1])
    inputs, scaled = np.asfortranarray(inputs), np.empty(inputs.T.shape)  # twice as quick by columns
    for _ in range(10):
        chance = (1 + np.tanh((found.odds + inputs @ weights) / 2)) / 2
        np.multiply(inputs.T, np.sqrt(found.seconds * np.maximum(chance * (1 - chance), 0.05)), out=scaled)
        curvature = scaled @ scaled.T + prior
        weights += np.linalg.solve(
            curvature, inputs.T @ (found.seconds * (found.counts - chance)) - prior @ weights
        )
    return weights
