"""Objects that the detector never found, from the signs that they leave. `studies.level` fits the constants."""

from typing import NamedTuple

import numpy as np

from vmtune.arrays import Floats
from vmtune.quality.reference import SHOWN_CHANCE, Census, Reference
from vmtune.scene import Labels, Scene, Tracks
from vmtune.scene.boxes import centres


class Signs(NamedTuple):
    """Each is a share."""

    threshold: float
    """The lowest score, where scores lie in 0..1. The detector may have found more under it."""
    near_threshold: float
    """Of the real detections, those in the lowest quarter of the scores' range, in log odds where they are chances."""
    mid_image_ends: float
    """Of the tracks' first and last boxes, those away from the image's edges."""
    fading_ends: float
    """Those that are also small."""
    standing: float
    """Of the boxes, those of objects that never move. Such an object, if it is missed, is missed in every frame."""


BIAS, WEIGHTS = -0.246, (0.329, 1.094, 0.226, 0.216, 0.705)
MARGINS = (-29.3, 19.1)
"""Times `spread_of`, these lead from est-IDF1 to the ends of a range that holds the truth 9 times in 10."""
PRIOR_OBJECTS, PRIOR_FRAMES, HALVING_FRAMES = 2.0, 0.3, 2.0


class Counting(NamedTuple):
    """`studies.answers.table` fits these."""

    misplaced: float
    """The share of boxes that lie beside their objects, which a count does not show."""
    surplus: float
    """The share of the boxes beyond a count that are false, and not just uncounted."""
    margins: tuple[float, float]
    """What `MARGINS` tend to as more frames are counted."""


COUNTING = Counting(0.027, 0.555, (-7.3, 6.8))


def unseen_share(signs: Floats, bias: float = BIAS, weights: tuple[float, ...] = WEIGHTS) -> Floats:
    """The boxes that the reference lacks, as a share of those that it has."""
    return np.expm1(np.logaddexp(0, 5 * (bias + signs @ weights)) / 5)


def spread_of(unseen: Floats) -> Floats:
    return 0.4 + np.minimum(unseen, 0.6)


class Level(NamedTuple):
    """How the reference's boxes stand to the true ones."""

    unseen: float
    """The boxes that it lacks, as a share of those that it has."""
    kept: float
    """The share of its boxes that are true, beyond what their own chances say."""
    margins: Floats

    @staticmethod
    def of(scene: Scene, reference: Reference) -> Level:
        return Level.given(signs_of(scene, reference), reference.answered.census, COUNTING)

    @staticmethod
    def given(signs: Floats, census: Census, constants: Counting) -> Level:
        """The signs count for as much as a few counted objects."""
        unseen = unseen_share(signs)
        margins = np.multiply(MARGINS, spread_of(unseen))
        if not census.frames:
            return Level(float(unseen), 1.0, margins)
        prior = PRIOR_OBJECTS + PRIOR_FRAMES * census.expected / census.frames
        ratio = (census.objects + prior * (1 + unseen)) / (census.expected + prior)
        lost = (constants.misplaced * census.expected + constants.surplus * census.surplus) / (
            census.expected + prior
        )
        kept, left = min(np.exp(-lost), ratio), 1 / (1 + census.frames / HALVING_FRAMES)
        return Level(
            float(ratio / kept - 1), float(kept), left * margins + (1 - left) * np.array(constants.margins)
        )

    def idf1_range(self, estimate: float) -> tuple[float, float]:
        low, high = (estimate + self.margins).clip(0, 100)
        return float(low), float(high)


def signs_of(scene: Scene, reference: Reference) -> Floats:
    scores, boxes = scene.detections.scores, reference.likeliest
    real, own = boxes.weights[reference.detected], np.asarray(boxes.source)[reference.detected]
    if not (real >= SHOWN_CHANCE).any():
        return np.zeros(len(Signs._fields))
    is_chance = 0 <= scores.min() < scores.max() <= 1
    odds = np.log(scores.clip(1e-3) / (1 - scores).clip(1e-4)) if is_chance else scores
    lowest, high = np.quantile(odds, 0.005), np.quantile(odds[own[real >= SHOWN_CHANCE]], 0.9)
    is_low = odds[own] < lowest + (high - lowest) / 4
    threshold = np.quantile(scores, 0.01) * is_chance
    ends, standing = _loose_ends(scene, reference.tracks), _standing(scene, boxes)
    return np.array(Signs(threshold, real[is_low].sum() / real.sum(), *ends, standing))


def _standing(scene: Scene, boxes: Labels) -> float:
    track, counts = boxes.identity, np.bincount(boxes.identity).clip(1)
    offsets = (own - (np.bincount(track, own) / counts)[track] for own in centres(boxes.boxes).T)
    spreads = np.sqrt(np.bincount(track, sum(own**2 for own in offsets)) / counts)
    sizes, real = (
        np.bincount(track, boxes.boxes[:, 2:].mean(axis=1)) / counts,
        np.bincount(track, boxes.weights),
    )
    return float(real[(spreads < 0.3 * sizes) & (real > 2 * scene.fps)].sum() / real.sum())


def _loose_ends(scene: Scene, tracks: Tracks) -> tuple[float, float]:
    """The image is taken to end where the detections do. Tracks of under two seconds count for less."""
    first, last = (np.unique(tracks.identity[::way], return_index=True)[1] for way in (1, -1))
    ends, found = np.concatenate([first, len(tracks) - 1 - last]), scene.detections.boxes
    corner, size = tracks.boxes[ends, :2], tracks.boxes[ends, 2:] + 1e-9
    room = np.minimum(
        corner - found[:, :2].min(axis=0), (found[:, :2] + found[:, 2:]).max(axis=0) - corner - size
    )
    from_cut = np.minimum(tracks.frames[ends], scene.length - 1 - tracks.frames[ends])
    is_loose = ((room / size).min(axis=1) > 0.3) & (from_cut > 0.2 * scene.fps)
    is_small = size.prod(axis=1) < np.quantile(tracks.boxes[:, 2:].prod(axis=1), 0.25)
    weights = np.minimum(np.tile(np.bincount(tracks.identity), 2) / (2 * scene.fps), 1)
    return weights[is_loose].sum() / (weights.sum() + 1), weights[is_loose & is_small].sum() / (
        weights.sum() + 1
    )
