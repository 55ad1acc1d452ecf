"""What 60 simulated answers add: python -m studies.answers.table WEIGHTS SCENES...

The answers come from the scenes' labels. No network has seen a scene's video, nor have the constants for counts.
"""

import logging
import sys
from collections.abc import Iterator
from dataclasses import astuple
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

import vmtune
from studies.answers.fit import held_out_judges
from studies.answers.person import Person, reviewed
from studies.linking.held_out import held_out_networks, parts_of
from studies.linking.scenes import DOMAINS, domain_of, idf1, load_scenes, may_be_fitted_on
from studies.linking.table import with_error
from studies.pool import quiet_pool
from vmtune.answering.belief import Belief
from vmtune.answering.features import Judges
from vmtune.answering.opinions import reference_and_opinions
from vmtune.answering.prior import Prior
from vmtune.arrays import Floats
from vmtune.cli.display import say, show_table
from vmtune.linking.engine import Policy
from vmtune.linking.network import Networks
from vmtune.metrics import IdentityCounts
from vmtune.quality import Estimator
from vmtune.quality.level import COUNTING, Counting, Level, signs_of
from vmtune.quality.reference import Census
from vmtune.scene import Scene
from vmtune.scene.answers import Answer, Question
from vmtune.trackers.adaptive import AdaptiveEngine

ANSWERS = 60
WAYS = {
    "one at a time": (1, 0.0),
    "ten at a time": (10, 0.0),
    "all at once": (ANSWERS, 0.0),
    "one at a time, 1 in 10 wrong": (1, 0.1),
}
STAGES = (0, 15, 30, ANSWERS)
TRACKERS = ("bytetrack", "adaptive")


class Estimate(NamedTuple):
    """Enough to estimate a tracker's IDF1 again under other constants. The arrays have each hypothesis."""

    signs: Floats
    census: Census
    matched: Floats
    labels: Floats
    tracks: Floats
    true: float

    def error_and_margins(self, constants: Counting) -> tuple[float, Floats]:
        level = Level.given(self.signs, self.census, constants)
        labels = self.labels * level.kept * (1 + level.unseen)
        return np.mean(
            200 * self.matched * level.kept / (labels + self.tracks + 1e-9)
        ) - self.true, level.margins


def _at_random(prior: Prior, person: Person) -> Iterator[Answer]:
    """A like mix of kinds, on random boxes. Pairs lie within 5 s, and half of them on one track."""
    boxes, random = prior.reference.likeliest.where(prior.reference.detected), person.random
    for number in range(ANSWERS):
        first = random.integers(len(boxes))
        is_near = np.abs(boxes.frames - boxes.frames[first]) < 5 * prior.scene.fps
        others = np.flatnonzero(is_near & ((boxes.identity == boxes.identity[first]) == number % 2))
        rows = [first, random.choice(others) if len(others) else first][: min(number % 5, 2)]
        frames, kind = tuple(boxes.frames[rows or [first]].tolist()), ("count", "real", "same")[len(rows)]
        yield person.answer(Question(kind, frames, tuple(map(tuple, boxes.boxes[rows]))))


def _measured(scene: Scene, networks: Networks, judges: Judges) -> tuple[list[float], list[Estimate]]:
    prior = Prior.built(scene, *reference_and_opinions(scene, networks), judges)
    random = np.random.default_rng(len(scene.detections))
    sittings = [
        reviewed(prior, Person(scene.labels, random, wrong), ANSWERS, batch) for batch, wrong in WAYS.values()
    ]
    sittings.append([*_at_random(prior, Person(scene.labels, random))])
    before = idf1(scene, prior.reference.tracks)
    gains = [idf1(scene, Belief(prior, answers).reference.tracks) - before for answers in sittings]
    both, estimates = (vmtune.track(scene, "bytetrack"), AdaptiveEngine(networks, Policy()).track(scene)), []
    for stage in STAGES:
        reference = Belief(prior, sittings[0][:stage]).reference
        plain, signs = Estimator.at(Level(0.0, 1.0, np.zeros(2)), reference), signs_of(scene, reference)
        for tracks in both:
            counts = np.transpose([*map(astuple, plain.counts(IdentityCounts, 0.5, tracks).hypotheses)])
            estimates.append(Estimate(signs, reference.answered.census, *counts, idf1(scene, tracks)))
    return gains, estimates


def _fitted(estimates: list[Estimate]) -> Counting:
    """The margins are those at which 1 in 25 lies beyond each end."""

    def errors(constants: Floats) -> Floats:
        return np.array([own.error_and_margins(Counting(*constants, (0, 0)))[0] for own in estimates])

    constants = least_squares(errors, COUNTING[:2], loss="soft_l1", f_scale=2).x
    at_0, at_1 = (
        np.array([own.error_and_margins(Counting(*constants, (k, k)))[1] for own in estimates])
        for k in (0, 1)
    )
    needed = (-errors(constants)[:, None] - at_0) / (at_1 - at_0)
    return Counting(*constants, (np.quantile(needed[:, 0], 0.04), np.quantile(needed[:, 1], 0.96)))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    folder, scenes = Path(sys.argv[1]), load_scenes(sys.argv[2:])
    networks, judges = held_out_networks(scenes, "video", folder), held_out_judges(scenes, folder)
    with quiet_pool() as pool:
        gains, estimates = zip(*pool.map(_measured, scenes, networks, judges))
    gains, domains = np.transpose(gains), np.array([*map(domain_of, scenes)])
    show_table(
        ("IDF1 gained", *DOMAINS, "all", "lose over 1", "the worst"),
        [
            (
                way,
                *(with_error(own[domains == name], 1) for name in DOMAINS),
                with_error(own),
                (own < -1).sum(),
                own.min(),
            )
            for way, own in zip((*WAYS, "at random"), gains)
        ],
    )
    parts, allowed = parts_of(scenes, "video"), [*map(may_be_fitted_on, scenes)]
    constants = {
        part: _fitted(
            [
                one
                for own, its, may in zip(estimates, parts, allowed)
                if may and its != part
                for one in own[-4:]
            ]
        )
        for part in (*set(parts), None)
    }
    rows = []
    for place, (stage, tracker) in enumerate(product(STAGES, TRACKERS)):
        errors, margins = map(
            np.array,
            zip(*(own[place].error_and_margins(constants[part]) for own, part in zip(estimates, parts))),
        )
        holds = (margins[:, 0] <= -errors) & (-errors <= margins[:, 1])
        rows.append(
            (
                stage,
                tracker,
                errors.mean(),
                with_error(np.abs(errors)),
                np.ptp(margins, axis=1).mean(),
                holds.mean(),
            )
        )
    show_table(("answers", "est-IDF1 of", "mean error", "absolute", "width of the range", "it holds"), rows)
    say(str(constants[None]))
