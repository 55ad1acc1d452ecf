"""Switches and joins with their true outcomes, as they come up while a simulated person answers."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from studies.answers.person import Person
from studies.linking.losses import Choices
from vmtune.answering.belief import Belief
from vmtune.answering.detected import DetectedBoxes
from vmtune.answering.features import describe_switches
from vmtune.answering.joins import possible_joins
from vmtune.answering.prior import Prior
from vmtune.answering.questions import Agenda, next_questions
from vmtune.arrays import NONE, Flags, Floats, Ints
from vmtune.kernels.neighbours import closest
from vmtune.linking.matching import matched_labels
from vmtune.quality import Reference
from vmtune.scene import Role, Scene

FLICKER_SECONDS = 0.7
ROWS = 2500
"""Of one scene, and of one moment in its review."""


def true_objects(prior: Prior) -> Ints:
    """Each tracklet's object, or NONE. A short stay on another object, as in a crossing, does not count."""
    boxes, labels, tracklets = prior.reference.likeliest, prior.scene.require_labels(), prior.tracklets
    label = matched_labels(labels, boxes.start, boxes.boxes, 0.5, 0.3 * boxes.weights)
    rows = np.flatnonzero((label != NONE) & prior.reference.detected)
    pairs, votes = np.unique(
        [tracklets.of_row[rows], labels.identity[label[rows]]], axis=1, return_counts=True
    )
    objects, order = np.full(len(tracklets), NONE), np.argsort(votes)
    objects[pairs[0, order]] = pairs[1, order]
    known = np.flatnonzero(objects != NONE)
    run = np.cumsum(np.diff([objects[known], tracklets.track[known]], prepend=NONE).any(axis=0)) - 1
    first = known[np.unique(run, return_index=True)[1]]
    is_between = np.roll(objects[first], 1) == np.roll(objects[first], -1)
    is_between &= np.roll(tracklets.track[first], 1) == np.roll(tracklets.track[first], -1)
    objects[known[(is_between & (np.bincount(run, prior.seconds[known]) < FLICKER_SECONDS))[run]]] = NONE
    return objects


def _last_known(objects: Ints, track: Ints) -> tuple[Ints, Ints]:
    """The latest tracklet of the track that has an object, and that object."""
    places = np.maximum.accumulate(np.where(objects != NONE, np.arange(len(objects)), 0))
    return places, np.where(track[places] == track, objects[places], NONE)


def _choices(
    features: Floats, is_right: Flags, interest: Floats, random: Generator, weights: Floats
) -> Choices:
    """`weights` say how much each example matters, and `interest` how much there is to learn from it."""
    chance = np.minimum(interest * weights * ROWS / (interest @ weights + 1e-9), 1)
    kept = random.random(len(chance)) < chance
    weights = weights[kept] / chance[kept]
    weights *= min(len(chance), ROWS) / (weights.sum() + 1e-9)
    return Choices(features[kept], is_right[kept], np.ones(kept.sum(), np.int64), ~is_right[kept], weights)


def clear_examples(scene: Scene, reference: Reference, pass_ids: Ints, random: Generator) -> Choices:
    """A clear box lies on the object that its track mostly follows within a second."""
    boxes, seen, labels = (
        reference.likeliest,
        DetectedBoxes(scene, reference, pass_ids),
        scene.require_labels(),
    )
    labels = labels.where(np.isin(labels.roles, (Role.SCORED, Role.DISTRACTOR)))
    under = closest(boxes.start, boxes.boxes, labels.start, labels.boxes, 0.5)
    objects = np.append(labels.identity, NONE)[under[seen.rows]]
    others = np.arange(len(objects))[:, None] + np.rint(np.linspace(-1, 1, 9) * scene.fps).astype(int)
    others = others.clip(0, len(objects) - 1)
    counts = (seen.track[others] == seen.track[:, None]) & (objects[others] != NONE)
    is_clear = 2 * (counts & (objects[others] == objects[:, None])).sum(axis=1) > counts.sum(axis=1)
    return _choices(seen.features(), is_clear, 1.3 - is_clear, random, 0.2 + seen.weights)


def switch_examples(prior: Prior, random: Generator) -> Choices:
    """A change among tracklets that have no object is put at the most restless link."""
    tracklets, objects = prior.tracklets, true_objects(prior)
    places, before = _last_known(objects, tracklets.track)
    changes = np.flatnonzero(
        ~tracklets.is_last
        & (before != NONE)
        & (np.roll(objects, -1) != NONE)
        & (before != np.roll(objects, -1))
    )
    is_switch = np.zeros(len(objects), bool)
    for link in changes:
        is_switch[places[link] + tracklets.unrest[places[link] : link + 1].argmax()] = True
    links = ~tracklets.is_last
    interest = 0.05 + tracklets.unrest[links].clip(None, 1) + 3 * is_switch[links]
    return _choices(
        describe_switches(tracklets), is_switch[links], interest, random, 0.1 + prior.weights[links]
    )


def join_examples(prior: Prior, random: Generator, batches: int) -> Iterator[Choices]:
    tracklets, objects = prior.tracklets, true_objects(prior)
    before, after = (
        _last_known(objects, tracklets.track)[1],
        _last_known(objects[::-1], tracklets.track[::-1])[1][::-1],
    )
    person, answers = Person(prior.scene.require_labels(), random, 0.02), []
    for batch in range(batches + 1):
        belief = Belief(prior, answers)
        joins = possible_joins(tracklets, belief.chains, belief.sizes, belief.same)
        is_right = (before[joins.earlier] == after[joins.later]) & (before[joins.earlier] != NONE)
        yield _choices(joins.features, is_right, 0.1 + is_right, random, np.sqrt(joins.stakes.clip(0.01, 10)))
        if batch < batches:
            answers = [
                *answers,
                *(person.answer(own.question) for own in next_questions([Agenda(belief, 15)], 15)),
            ]
