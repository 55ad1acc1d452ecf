"""The decisions that the reference meets in labelled scenes, with the right answers."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from studies.label_free import variants
from vmtune.arrays import NONE, Flags, Floats, Ints
from vmtune.metrics import find_overlaps
from vmtune.quality.reference.candidates import Candidates
from vmtune.quality.reference.drawing import Drawing
from vmtune.quality.reference.evidence import Evidence, boxes_of
from vmtune.quality.reference.network import Features, Networks
from vmtune.quality.reference.stages import Groundwork, Judge
from vmtune.scene import Labels, Role, Scene, Tracks

MOST_BOXES = 6000  # of one example
PAIRS_A_ROUND, BOXES_A_DRAWING = 100, 1200


class Decisions(NamedTuple):
    features: Features
    answers: Flags


@dataclass(frozen=True, eq=False)
class Example:
    scene: Scene
    evidence: Evidence
    identity: Ints  # the true object of each row of the evidence

    @staticmethod
    def of(scene: Scene) -> "Example":
        evidence = Evidence.of(scene)
        one_id = {"identity": 0 * evidence.frames, "ids": np.arange(1)}
        boxes = Tracks.from_rows(evidence.frames, scene.length, boxes=boxes_of(evidence.shape), **one_id)
        label = matched_labels(scene.labels, boxes, least_iou=0.3, duplicates=True)
        return Example(scene, evidence, np.where(label == NONE, NONE, scene.labels.identity[label]))

    def object_at(self, pairs: Candidates, piece: Ints, direction: int) -> Ints:
        """By a vote over the first (1) or last (-1) seconds of each piece."""
        pieces = pairs.pieces
        end = pieces.start[piece] if direction > 0 else pieces.start[piece + 1] - 1
        steps = np.linspace(0, 1, 11) * np.minimum(pieces.sizes[piece, None] - 1, 1.5 * self.evidence.fps)
        near = self.identity[pieces.rows[end[:, None] + direction * steps.astype(int)]]
        votes = (near[:, :, None] == near[:, None, :]).sum(axis=2) * np.where(near == NONE, 0.4, 1)
        return near[np.arange(len(near)), votes.argmax(axis=1)]


def examples_of(scene: Scene) -> list[Example]:
    """A stretch of the scene, and of two worse copies."""
    random = np.random.default_rng(len(scene.detections))

    def stretch(of: Scene) -> Scene:
        frames = min(of.length, of.length * MOST_BOXES // len(of.detections))
        first = random.integers(of.length - frames + 1)
        return of.clip(first, first + frames)

    copies = scene, variants.slow(scene, random), variants.noisy(stretch(scene), random)
    return [Example.of(stretch(copy)) for copy in copies]


def matched_labels(labels: Labels, boxes: Tracks, least_iou: float, duplicates: bool = False) -> Ints:
    """The label row of each box, best overlaps first. Distractors are objects too."""
    roles = np.where(labels.roles == Role.DISTRACTOR, Role.SCORED, labels.roles).astype(np.int8)
    pairs = find_overlaps(replace(labels, roles=roles), boxes, least_iou).pairs
    best_first = pairs[np.argsort(-pairs["iou"])][["label", "track"]].tolist()
    label_of, taken = np.full(len(boxes), NONE), set()
    for shared in (False, True)[: 1 + duplicates]:
        for label, box in best_first:
            if label_of[box] == NONE and (shared or label not in taken):
                label_of[box] = label
                taken.add(label)
    return label_of


@dataclass(frozen=True)
class Recorder(Judge):
    """Keeps a sample of the decisions on the way. Without networks, the labels make them."""

    example: Example
    links: list[Decisions] = field(default_factory=list)
    boxes: list[Decisions] = field(default_factory=list)
    random: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    @staticmethod
    def play(example: Example, networks: Networks | None) -> "Recorder":
        recorder = Recorder(networks, example)
        Groundwork.of(example.evidence, recorder).finish(recorder)
        return recorder

    def same(self, pairs: Candidates) -> Floats:
        a, b = self.example.object_at(pairs, pairs.earlier, -1), self.example.object_at(pairs, pairs.later, 1)
        same, motion = (a == b) & (a != NONE), pairs.motion
        # Labels say nothing of two false pieces, but a long gap between them is never worth filling.
        known = (a != NONE) | (b != NONE) | (motion["gap"] > np.log(0.5))
        rows = np.flatnonzero(known)
        # Links between long pieces are rare, and decide the most boxes.
        stake = np.exp(motion["least_boxes"][rows].clip(max=3.5))
        rows = rows[np.argsort(self.random.exponential(size=len(rows)) / stake)[:PAIRS_A_ROUND]]
        self.links.append(_sample(motion | (pairs.looks or {}), same, rows))
        if self.networks:
            return super().same(pairs)
        misfit = (
            2 * (motion["across"] + motion["down"] + motion["height"]) + motion["spread"] + motion["missed"]
        )
        return np.where(known, np.where(same, 4, -8) - misfit / 3, -misfit)

    def real(self, drawing: Drawing, signs: Features) -> Floats:
        labels, label = self.example.scene.labels, np.empty(len(drawing.frames), np.int64)
        label[drawing.tracks.source] = matched_labels(labels, drawing.tracks, least_iou=0.5)
        scored = np.flatnonzero((label == NONE) | (labels.roles[label] == Role.SCORED))
        self.boxes.append(_sample(signs, label != NONE, self.random.permutation(scored)[:BOXES_A_DRAWING]))
        return super().real(drawing, signs) if self.networks else np.where(label != NONE, 0.0, -2.0)


def _sample(features: Features, answers: Flags, rows: Ints) -> Decisions:
    return Decisions({name: values[rows] for name, values in features.items()}, answers[rows])
