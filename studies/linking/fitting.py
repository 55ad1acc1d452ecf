"""Rounds of tracking worse copies of the labelled scenes, and of learning from the mistakes."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from studies import variants
from studies.linking import simulated
from studies.linking.examples import decisions, true_objects
from studies.linking.hindsight_examples import hindsight_decisions
from studies.linking.losses import Placings, joined
from studies.linking.training import linear_network, still_network, trained
from vmtune.arrays import Record
from vmtune.linking.features import DRAW, JOIN, LINK, SHOW, STEP, columns_of
from vmtune.linking.network import Networks
from vmtune.scene import Boxes, Role, Scene


class Stage(NamedTuple):
    decisions: Callable[[Scene, Networks, Generator], tuple]
    networks: dict[str, tuple[Record, int]]
    """Each one's features and width."""
    rounds: tuple[tuple[int, int], ...]
    """The passes over the scenes in each round, and the steps of training that follow."""


ONLINE = Stage(
    decisions,
    {"step": (STEP, 32), "link": (LINK, 64), "show": (SHOW, 32), "place": (SHOW, 16)},
    ((1, 1000), (1, 1000), (2, 3000), (11, 30000)),
)
HINDSIGHT = Stage(
    hindsight_decisions,
    {"join": (JOIN, 64), "keep": (DRAW, 32), "smooth": (DRAW, 16)},
    ((1, 1500), (1, 3000), (9, 30000)),
)
SIMULATIONS = 3
MOST_BOXES = 6000
"""Of one pass, so that a long scene counts for no more than a short one."""
PARTLY_LABELLED = ("Venice", "ETH-Bahnhof")
"""Their unlabelled people would teach that real boxes are false."""


def fit(scenes: list[Scene], stages: tuple[Stage, ...] = (ONLINE, HINDSIGHT), seed: int = 0) -> Networks:
    """The online networks come first, since hindsight learns to mend their mistakes."""
    random = np.random.default_rng(seed)
    networks = Networks(
        linear_network(STEP, -2, iou=8, look=-2),
        linear_network(LINK, -2, iou=6, step_chance=2, look=-3, seconds=-0.2),
        linear_network(SHOW, -3.5, is_seen=1, identity_strength=4, gap=-1),
        still_network(SHOW, Placings.outputs),
        linear_network(JOIN, -3, is_online=4, look=-0.7),
        linear_network(DRAW, -3, track_realness=5, unseen_seconds=-1),
        still_network(DRAW, Placings.outputs),
    )
    for stage in stages:
        networks = _fitted(stage, networks, scenes, random)
    return networks


def _fitted(stage: Stage, networks: Networks, scenes: list[Scene], random: Generator) -> Networks:
    pools: dict[str, list] = defaultdict(list)
    for turn, (passes, steps) in enumerate(stage.rounds):
        if turn == 1:  # the start by hand makes mistakes that no fitted network will
            pools.clear()
        for scene in chain.from_iterable(_passes(scenes, random) for _ in range(passes)):
            for name, examples in zip(stage.networks, stage.decisions(scene, networks, random)):
                if name in ("step", "link", "join") or not scene.name.startswith(PARTLY_LABELLED):
                    pools[name].append(examples)
        for name, (features, width) in stage.networks.items():
            network = trained(joined(pools[name]), random, steps, width, columns_of(features))
            networks = networks._replace(**{name: network})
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
    return boxes.taken(np.arange(len(boxes))[::-1], len(boxes) - boxes.start[::-1])
