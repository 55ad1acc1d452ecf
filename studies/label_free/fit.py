"""Fit the reference's networks on labelled scenes."""

import warnings
from dataclasses import dataclass, field, replace

import numpy as np
from sklearn.neural_network import MLPClassifier

from studies.label_free import variants
from vmtune.arrays import NONE, Floats, Ints
from vmtune.metrics import find_overlaps
from vmtune.quality.reference.candidates import Candidates
from vmtune.quality.reference.drawing import Drawing
from vmtune.quality.reference.evidence import Evidence, boxes_of
from vmtune.quality.reference.network import Features, Network, Networks
from vmtune.quality.reference.stages import Groundwork, Judge
from vmtune.scene import Labels, Role, Scene, Tracks

MOST_BOXES = 6000  # of one example
PAIRS_A_ROUND, BOXES_AN_EXAMPLE = 150, 1000
HIDDEN = {"motion": 4, "looks": 2, "real": 4}
ALPHA = {"motion": 0.01, "looks": 0.03, "real": 0.1}
LOOK_CONTEXT = (
    "by_motion",
    "gap",
    "least_boxes",
    "most_boxes",
    "least_strength",
    "least_margin",
    "most_margin",
)


@dataclass(frozen=True, eq=False)
class Example:
    scene: Scene
    evidence: Evidence
    identity: Ints  # the true object of each row of the evidence

    @staticmethod
    def of(scene: Scene) -> "Example":
        evidence = Evidence.of(scene)
        rows = np.arange(len(evidence.frames))
        boxes = Tracks.from_rows(
            evidence.frames, scene.length, boxes=boxes_of(evidence.shape), identity=0 * rows, ids=rows[:1]
        )
        label = matched_labels(scene.labels, boxes, least_iou=0.3, duplicates=True)
        return Example(scene, evidence, np.where(label == NONE, NONE, scene.labels.identity[label]))


def matched_labels(labels: Labels, boxes: Tracks, least_iou: float, duplicates: bool = False) -> Ints:
    """The label row of each box, best overlaps first. Distractors are objects too."""
    objects = replace(
        labels, roles=np.where(labels.roles == Role.DISTRACTOR, Role.SCORED, labels.roles).astype(np.int8)
    )
    pairs = find_overlaps(objects, boxes, least_iou).pairs
    label_of, taken = np.full(len(boxes), NONE), set()
    for label, box in pairs[np.argsort(-pairs["iou"])][["label", "track"]].tolist():
        if label_of[box] == NONE and label not in taken:
            label_of[box] = label
            taken.add(label)
    if duplicates:
        for label, box in pairs[np.argsort(-pairs["iou"])][["label", "track"]].tolist():
            if label_of[box] == NONE:
                label_of[box] = label
    return label_of


def examples_of(scene: Scene) -> list[Example]:
    random = np.random.default_rng(len(scene.detections))

    def part(of: Scene) -> Scene:
        frames = min(of.length, of.length * MOST_BOXES // len(of.detections))
        first = random.integers(of.length - frames + 1)
        return of.clip(first, first + frames)

    slow = variants.fewer_frames(scene, 3 if scene.fps > 20 else 2)
    slow = variants.blurred_embeddings(
        variants.stricter_detector(slow, random.uniform(0, 0.15)), random, 128, 0.3
    )
    noisy = variants.rescaled_scores(
        variants.false_boxes(part(scene), random, 0.15), np.exp(random.normal(0, 0.6))
    )
    noisy = variants.moving_camera(variants.blurred_embeddings(noisy, random, 32, 0.3), random)
    return [Example.of(part(copy)) for copy in (scene, slow, noisy)]


def truth_of(example: Example, pairs: Candidates) -> tuple[np.ndarray, np.ndarray]:
    """Whether each pair is one object, and whether the labels can tell: they say nothing of two false pieces."""
    pieces, identity = pairs.pieces, example.identity[pairs.pieces.rows]
    ends = []
    for at, step, piece in ((pieces.start[1:] - 1, -1, pairs.earlier), (pieces.start[:-1], 1, pairs.later)):
        near = identity[
            at[piece, None]
            + step
            * (
                np.linspace(0, 1, 11) * np.minimum(pieces.sizes[piece, None] - 1, 1.5 * example.evidence.fps)
            ).astype(int)
        ]
        votes = (near[:, :, None] == near[:, None, :]).sum(axis=2) * np.where(near == NONE, 0.4, 1)
        ends.append(near[np.arange(len(near)), votes.argmax(axis=1)])
    return (ends[0] == ends[1]) & (ends[0] != NONE), (ends[0] != NONE) | (ends[1] != NONE) | (
        pairs.motion["gap"] > np.log(0.5)
    )


@dataclass(frozen=True)
class Recorder(Judge):
    """Keeps a sample of the decisions met on the way, with the right answers. Without networks, the labels decide."""

    example: Example
    links: list = field(default_factory=list)
    boxes: list = field(default_factory=list)
    random: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    def same(self, pairs: Candidates) -> Floats:
        same, known = truth_of(self.example, pairs)
        rows, motion = np.flatnonzero(known), pairs.motion
        # Links between long pieces are rare, and decide the most boxes.
        stake = np.exp(motion["least_boxes"][rows].clip(max=3.5))
        rows = rows[np.argsort(self.random.exponential(size=len(rows)) / stake)[:PAIRS_A_ROUND]]
        sample = replace(
            pairs,
            pieces=None,
            earlier=None,
            later=None,
            motion=_rows(motion, rows),
            looks=pairs.looks and _rows(pairs.looks, rows),
        )
        self.links.append((sample, same[rows]))
        if self.networks:
            return super().same(pairs)
        closeness = (
            -2 * (motion["across"] + motion["down"] + motion["height"]) - motion["spread"] - motion["missed"]
        )
        return np.where(known, np.where(same, 4, -8) + closeness / 3, closeness)

    def real(self, drawing: Drawing, signs: Features) -> Floats:
        labels, label = self.example.scene.labels, np.empty(len(drawing.frames), np.int64)
        label[drawing.tracks.source] = matched_labels(labels, drawing.tracks, least_iou=0.5)
        scored = np.flatnonzero((label == NONE) | (labels.roles[label] == Role.SCORED))
        rows = self.random.permutation(scored)[: BOXES_AN_EXAMPLE * (1 + len(self.boxes))]
        self.boxes.append((_rows(signs, rows), label[rows] != NONE))
        return super().real(drawing, signs) if self.networks else np.where(label != NONE, 0.0, -2.0)


def play(example: Example, networks: Networks | None) -> tuple[list, list]:
    recorder = Recorder(networks, example)
    Groundwork.of(example.evidence, recorder).finish(recorder)
    return recorder.links, recorder.boxes


def _rows(features: Features, rows: Ints) -> Features:
    return {
        name: values[rows] if np.ndim(values) else np.full(len(rows), values)
        for name, values in features.items()
    }


def train(kind: str, samples: list[tuple[Features, np.ndarray]]) -> Network:
    names = list(samples[0][0])
    x = np.column_stack(
        [np.concatenate([features[name] for features, _ in samples]) for name in names]
    ).astype(np.float32)
    limits = np.quantile(x, [0.001, 0.999], axis=0)
    x = x.clip(*limits)
    centre, scale = x.mean(axis=0), x.std(axis=0) + 1e-6
    model = MLPClassifier(
        [HIDDEN[kind]],
        "tanh",
        alpha=ALPHA[kind],
        batch_size=512,
        learning_rate_init=0.01,
        random_state=0,
        max_iter=20,
        warm_start=True,
    )
    x, y = ((x - centre) / scale).astype(np.float32), np.concatenate([answers for _, answers in samples])
    with warnings.catch_warnings(action="ignore"):  # the number of passes is fixed on purpose
        model.fit(x, y)
        model.set_params(learning_rate_init=0.002, max_iter=5).fit(x, y)
    weights = model.coefs_[0] / scale[:, None]

    def short(values: np.ndarray) -> list:
        return np.round(values.astype(float), 4).tolist()

    return Network(
        inputs=dict(zip(names, short(weights))),
        limits=dict(zip(names, short(limits.T))),
        hidden_bias=short(model.intercepts_[0] - centre @ weights),
        output=short(model.coefs_[1][:, 0]),
        output_bias=short(model.intercepts_[1])[0],
    )


def fit_on(plays: list[tuple[list, tuple]]) -> Networks:
    decisions = [decision for made, _ in plays for decision in made if len(decision[1])]
    motion = train("motion", [(pairs.motion, same) for pairs, same in decisions])
    with_looks = [
        (
            {
                name: values
                for name, values in (pairs.motion | pairs.looks | {"by_motion": motion(pairs.motion)}).items()
                if name in (*LOOK_CONTEXT, *pairs.looks)
            },
            same,
        )
        for pairs, same in decisions
        if pairs.looks
    ]
    return Networks(
        motion, train("looks", with_looks), train("real", [sample for _, boxes in plays for sample in boxes])
    )
