"""Fit the networks that choose questions: python -m studies.answers.fit WEIGHTS SCENES...

WEIGHTS is the folder of `studies.linking.table`. It also keeps networks that never saw a scene's video.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from studies import variants
from studies.answers.examples import clear_examples, join_examples, switch_examples
from studies.linking.held_out import held_out_networks, parts_of
from studies.linking.losses import Choices
from studies.linking.scenes import load_scenes, may_be_fitted_on
from studies.linking.training import trained
from studies.pool import quiet_pool
from vmtune import answering
from vmtune.answering.detected import SCENE_TRAITS
from vmtune.answering.features import Judges
from vmtune.answering.opinions import reference_and_opinions
from vmtune.answering.prior import Prior
from vmtune.arrays import Ints
from vmtune.linking.network import Network, Networks, load_networks, save_networks
from vmtune.quality import Reference
from vmtune.scene import Scene

STEPS, WIDTH = 5000, 24
BATCHES = 4
MOST_BOXES = 25_000


type Case = tuple[Scene, Reference, Ints]


def cases_of(scene: Scene, networks: Networks) -> list[Case]:
    """The scene and worse copies of it, whose references have more mistakes to learn from."""
    random, scene = np.random.default_rng(len(scene.detections)), scene.opening(MOST_BOXES)
    copies = [scene, variants.slow(scene, random), variants.moving_camera(variants.boxes_only(scene), random)]
    return [(copy, *reference_and_opinions(copy, networks)) for copy in copies]


def _trained(examples: Iterator[Choices]) -> Network:
    pooled = Choices(*map(np.concatenate, zip(*examples)))
    names = [*["own"] * (pooled.features.shape[1] - SCENE_TRAITS), *["scene"] * SCENE_TRAITS]
    return trained(pooled, np.random.default_rng(0), STEPS, WIDTH, names)


def fitted(cases: list[Case]) -> Judges:
    """Joins are learned twice: before any answer, and then along the reviews that the first network leads."""
    random = np.random.default_rng(0)
    clear = _trained(clear_examples(*case, random) for case in cases)
    priors = [Prior.built(*case, Judges(clear, clear, clear)) for case in cases]
    switch = _trained(switch_examples(prior, random) for prior in priors)
    judges = Judges(clear, switch, switch)
    for batches in (0, BATCHES):
        each = (join_examples(replace(prior, judges=judges), random, batches) for prior in priors)
        judges = Judges(clear, switch, _trained(chain.from_iterable(each)))
    return judges


def _fitted_without(cases: list[list[Case]], parts: list[str], part: str | None) -> Judges:
    return fitted([case for own, its in zip(cases, parts) if its != part for case in own])


def fit_each(scenes: list[Scene], folder: Path, left_out: list[str | None]) -> list[Judges]:
    allowed = [
        own
        for own in zip(scenes, held_out_networks(scenes, "video", folder), parts_of(scenes, "video"))
        if may_be_fitted_on(own[0])
    ]
    scenes, networks, parts = zip(*allowed)
    with quiet_pool() as pool:
        return [*pool.map(partial(_fitted_without, [*pool.map(cases_of, scenes, networks)], parts), left_out)]


def held_out_judges(scenes: list[Scene], folder: Path) -> list[Judges]:
    parts = parts_of(scenes, "video")
    paths = {part: folder / f"judges-without-{part}.npz" for part in parts}
    if missing := [part for part, path in paths.items() if not path.exists()]:
        for part, judges in zip(missing, fit_each(scenes, folder, missing)):
            save_networks(judges, paths[part])
    return [load_networks(Judges, paths[part]) for part in parts]


if __name__ == "__main__":
    (judges,) = fit_each(load_scenes(sys.argv[2:]), Path(sys.argv[1]), [None])
    save_networks(judges, Path(answering.__file__).with_name("weights.npz"))
