"""Rounds of tracking worse copies of the labelled scenes, and of learning from the mistakes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
from numpy.random import Generator

from studies.label_free import variants
from studies.linking import simulated
from studies.linking.examples import decisions, true_objects
from studies.linking.losses import Placings, joined
from studies.linking.training import linear_network, still_network, trained
from vmtune.linking.features import LINK, SHOW, STEP
from vmtune.linking.network import Networks
from vmtune.scene import Boxes, Role, Scene

ROUNDS = ((1, 1000), (1, 1000), (2, 2000), (6, 12000))
"""The passes over the scenes in each round, and the steps of training that follow."""
SIMULATIONS = 3
WIDTHS = (32, 64, 32, 16)
MOST_BOXES = 6000
"""Of one pass, so that a long scene counts for no more than a short one."""
PARTLY_LABELLED = ("Venice", "ETH-Bahnhof")
"""Their unlabelled people would teach that real boxes are false."""


def fit(scenes: list[Scene], seed: int = 0) -> Networks:
    random = np.random.default_rng(seed)
    networks = Networks(
        linear_network(STEP, -2, iou=8, look=-2),
        linear_network(LINK, -2, iou=6, step_chance=2, look=-3, seconds=-0.2),
        linear_network(SHOW, -3.5, is_seen=1, identity_strength=4, gap=-1),
        still_network(SHOW, Placings.outputs),
    )
    pools: list[list] = [[] for _ in networks]
    for turn, (passes, steps) in enumerate(ROUNDS):
        if turn == 1:  # the start by hand makes mistakes that no fitted network will
            pools = [[] for _ in networks]
        for scene in chain.from_iterable(_passes(scenes, random) for _ in range(passes)):
            found = decisions(scene, networks, random)
            for pool, choices in zip(pools[: 2 if scene.name.startswith(PARTLY_LABELLED) else None], found):
                pool.append(choices)
        networks = Networks(
            *(
                trained(joined(pool), random, steps, width, features.names)
                for pool, width, features in zip(pools, WIDTHS, (STEP, LINK, SHOW, SHOW))
            )
        )
    return networks


def _passes(scenes: list[Scene], random: Generator) -> Iterator[Scene]:
    for scene in scenes:
        yield _stretch(scene, random) if random.random() < 0.6 else _worse(scene, random)
        yield _worse(scene, random)
        if scene.detections.embeddings is not None:
            yield _worse(variants.boxes_only(scene), random)
        elif random.random() < 0.3 and not scene.name.startswith(PARTLY_LABELLED):
            yield _worse(_detected_anew(scene, random), random)
    for kind in simulated.KINDS * SIMULATIONS:
        scene = simulated.simulated_scene(kind, random)
        if len(scene.detections) > 100:
            scene = variants.false_boxes(scene, random, random.uniform(0.0, 0.1))
            scene = _obstructed(scene, random)
            if random.random() < 0.35:
                scene = _with_looks(scene, random)
            yield variants.moving_camera(scene, random) if kind == "players" else scene


def _detected_anew(scene: Scene, random: Generator) -> Scene:
    labels = scene.labels.where(scene.labels.roles == Role.SCORED)
    scene = replace(scene, labels=labels, detections=simulated.detected(labels, scene.fps, random))
    return variants.false_boxes(scene, random, 0.05)


def _obstructed(scene: Scene, random: Generator) -> Scene:
    if random.random() < 0.3:
        scene = variants.doubled_boxes(scene, random, random.uniform(0.05, 0.4))
    return variants.walled(scene, random) if random.random() < 0.25 else scene


def _with_looks(scene: Scene, random: Generator) -> Scene:
    scene = replace(scene, labels=simulated.with_turns(scene.labels, scene.fps, random))
    return simulated.with_embeddings(scene, true_objects(scene), random)


def _stretch(scene: Scene, random: Generator) -> Scene:
    frames = min(scene.length, max(round(12 * scene.fps), scene.length * MOST_BOXES // len(scene.detections)))
    first = random.integers(scene.length - frames + 1)
    return scene.clip(first, first + frames)


def _worse(scene: Scene, random: Generator) -> Scene:
    stride = max(1, round(scene.fps / random.choice([2, 5, 10, 15, 30])))
    scene = _stretch(variants.fewer_frames(scene, stride), random)
    if random.random() < 0.5:
        scene = replace(scene, detections=_reversed(scene.detections), labels=_reversed(scene.labels))
    scene = _obstructed(scene, random)
    if random.random() < 0.3:
        scene = variants.stricter_detector(scene, random.uniform(0, 0.25))
    if random.random() < 0.2:
        scene = variants.moving_camera(scene, random)
    if scene.detections.embeddings is not None:
        scene = variants.blurred_embeddings(scene, random, random.choice([32, 128]), 0.3)
    elif random.random() < 0.3:
        scene = _with_looks(scene, random)
    chance, found = random.random(), scene.detections
    if chance < 0.15:
        return variants.rescaled_scores(scene, np.exp(random.normal(0, 0.6)))
    if chance < 0.2:
        found = found.where(found.scores >= np.quantile(found.scores, 0.2))
        return replace(scene, detections=replace(found, scores=np.ones(len(found))))
    if chance < 0.5 and found.scores.min() >= 0 and found.scores.max() <= 1:
        return replace(
            scene, detections=replace(found, scores=found.scores ** np.exp(random.normal(0.3, 0.5)))
        )
    return scene


def _reversed(boxes: Boxes) -> Boxes:
    return boxes._take(np.arange(len(boxes))[::-1], len(boxes) - boxes.start[::-1])
