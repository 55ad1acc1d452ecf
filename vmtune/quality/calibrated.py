"""SQE's constants, measured on the scene so that they suit its Re-ID model, frame rate and crowd."""

from dataclasses import replace

import numpy as np

from vmtune.arrays import Floats, Ints, Vectors
from vmtune.kernels.appearance import Appearance
from vmtune.quality.followed import Followed
from vmtune.quality.reference import Reference
from vmtune.quality.sqe import Sqe, SqeConstants
from vmtune.quality.whitening import LEAST_PAIRS, thinned, whitened
from vmtune.scene import Scene

SHORT_SECONDS = 0.5
# As shares of the way from the distance between one object's boxes to that between two objects'.
MEAN_GAP, DEVIATION, SAME_OBJECT = 0.75, 0.6, 0.4
LOOKALIKES = 0.005  # the share of different objects that may pass for one
REACH_SECONDS = 6.0


def calibrated_sqe(scene: Scene, reference: Reference | None = None) -> Sqe:
    """The offline tracks show how far apart the boxes of one object are, and those of two."""
    detections, embeddings = scene.detections, scene.appearance.vectors
    reference = reference or Reference.of(scene)
    tracks, chances = reference.tracks, np.zeros(len(detections))
    detected = reference.likeliest.where(reference.detected)
    chances[detected.source] = detected.weights
    seen = tracks.where(np.asarray(tracks.source) >= 0)
    rows, followed = np.asarray(seen.source), Followed.of(scene, seen)
    strangers = rows[_negative_pairs(seen.frames)]
    if strangers.shape[1] < LEAST_PAIRS:  # nothing shows how objects differ
        return replace(
            Sqe.fixed(scene, SqeConstants(short=SHORT_SECONDS * scene.fps)),
            probabilities=chances,
            followed=followed,
        )

    partners = rows[_positive_pairs(seen.identity)]
    vectors = whitened(embeddings, *partners)
    own, others = np.median(_distances(vectors, *partners)), _distances(vectors, *strangers)
    separation = max(np.median(others) - own, 1e-3)
    constants = SqeConstants(
        short=SHORT_SECONDS * scene.fps,
        deviation=float(DEVIATION * separation),
        mean_gap=float(MEAN_GAP * separation),
        reach=REACH_SECONDS,
        same_object=float(min(own + SAME_OBJECT * separation, np.quantile(others, LOOKALIKES))),
    )
    return Sqe(detections, Appearance.of(vectors, remember=False), scene.fps, constants, chances, followed)


def _positive_pairs(identity: Ints) -> Ints:
    """Some boxes, each with another of its track."""
    order, sizes = np.argsort(identity, kind="stable"), np.bincount(identity)
    rows, stops = thinned(order), np.cumsum(sizes)
    partners = np.random.default_rng(0).integers((stops - sizes)[identity[rows]], stops[identity[rows]])
    return np.array([rows, order[partners]])


def _negative_pairs(frames: Ints) -> Ints:
    """Pairs of boxes that share a frame, and so show different objects."""
    order = np.lexsort((np.random.default_rng(0).random(len(frames)), frames))
    places = thinned(np.flatnonzero(np.diff(frames) == 0))
    return np.array([order[places], order[places + 1]])


def _distances(vectors: Vectors, a: Ints, b: Ints) -> Floats:
    return np.sqrt((2 - 2 * (vectors[a] * vectors[b]).sum(axis=1)).clip(0))
