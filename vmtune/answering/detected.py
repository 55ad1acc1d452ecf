"""The reference's detected boxes, track by track, and what their tracks are like around them."""

from typing import NamedTuple

import numpy as np
import scipy

from vmtune.arrays import NONE, Floats, Ints, Vectors, as_floats
from vmtune.kernels.neighbours import Contacts
from vmtune.quality.reference import Reference
from vmtune.scene import Scene
from vmtune.scene.boxes import centres

SHORT_SECONDS, LONG_SECONDS = 0.5, 3.0
LOOK_DIMENSIONS = 48
EARLIER, LATER = -1, 1
SCENE_TRAITS = 6
"""So many features describe the whole scene. They come last."""


class Ends(NamedTuple):
    """What a track is like on one side of each tracklet's first or last box."""

    frames: Ints
    shapes: Floats
    """The centre, and the logs of the width and the height."""
    velocities: Floats
    """Of the centre, in pixels a second."""
    usual_shapes: Floats
    looks: Vectors
    pass_ids: Ints
    """Of that box, and of some a little further along the track."""
    traits: Floats


class DetectedBoxes:
    def __init__(self, scene: Scene, reference: Reference, pass_ids: Ints) -> None:
        boxes, found = reference.likeliest, scene.detections
        order = np.argsort(boxes.identity, kind="stable")
        self.scene, self.boxes, self.rows = scene, boxes, order[reference.detected[order]]
        rows, source = self.rows, np.asarray(boxes.source)[self.rows]
        self.track, self.frames, self.weights = boxes.identity[rows], boxes.frames[rows], boxes.weights[rows]
        self.keys = self.track * 4 * self._span + self.frames
        self.is_last, self.doubt = np.diff(self.track, append=NONE) != 0, reference.doubt[rows]
        self.shapes = np.hstack([centres(found.boxes[source]), np.log(found.boxes[source, 2:])])
        self.rank = np.searchsorted(np.sort(found.scores), found.scores[source], "right") / max(len(found), 1)
        pairs = Contacts.between(boxes.start, boxes.boxes, boxes.start, boxes.boxes)
        self.overlap, self.covered = np.zeros((2, len(boxes)))
        rival = (pairs.a != pairs.b) * np.sqrt(boxes.weights[pairs.b])
        np.maximum.at(self.overlap, pairs.a, pairs.iou * rival)
        np.maximum.at(self.covered, pairs.a, pairs.a_covered * rival)
        self.overlap, self.covered = self.overlap[rows], self.covered[rows]
        self.off = np.abs(found.boxes[source] - boxes.boxes[rows]).mean(axis=1) / found.boxes[source, 2:].min(
            axis=1
        )
        corner, size = found.boxes[source, :2], found.boxes[source, 2:]
        room = np.minimum(
            corner - corner.min(axis=0, initial=0), (corner + size).max(axis=0, initial=0) - corner - size
        )
        self.margin = (room / size).min(axis=1).clip(0, 3)
        self.pass_ids = pass_ids[source]
        self.looks = _looks(found.embeddings, source, self.weights)

    @property
    def _span(self) -> int:
        return self.scene.length + round(LONG_SECONDS * self.scene.fps)

    def unrest(self) -> Floats:
        """Of the step from each box to the next. The fraction at the end breaks ties."""
        step = np.diff(self.shapes, axis=0, append=self.shapes[-1:])
        step[:, :2] = (step[:, :2] - np.roll(step[:, :2], 1, axis=0)) / np.exp(self.shapes[:, 2:])
        gap = np.diff(self.frames, append=0) / self.scene.stride
        unrest = np.abs(step).sum(axis=1).clip(None, 1) * (0.3 + self.overlap) + 0.3 * self.overlap
        unrest += 0.3 * (np.diff(self.pass_ids, axis=0, append=0) != 0).sum(axis=1)
        unrest += 3 * self.doubt + 0.4 * np.log(gap.clip(1))
        return np.where(self.is_last, 0, unrest) + 1e-6 * (self.frames % 16)

    def features(self) -> Vectors:
        """What tells whether a box is clear."""
        boxes, span = self.boxes.boxes[self.rows], max(1, round(SHORT_SECONDS * self.scene.fps))
        first, last = (
            self._window(np.arange(len(boxes)), side, span)[side == LATER] for side in (EARLIER, LATER)
        )
        sides = np.log(boxes[:, 2:])
        return np.column_stack(
            [
                scipy.special.logit(self.weights.clip(0.01, 0.999)),
                self.rank,
                self.overlap,
                self.covered,
                np.log(0.02 + self.margin),
                np.log(0.01 + self.off),
                sides - np.median(sides, axis=0) if len(sides) else sides,
                (last - first) / (2 * span / self.scene.stride),
                np.log(0.02 + np.abs(sides - (sides[first] + sides[last]) / 2)),
                np.broadcast_to(self.scene_traits(), (len(boxes), SCENE_TRAITS)),
            ]
        ).astype(np.float32)

    def nearest_to_each_row(self) -> Ints:
        """For each box of the reference, its track's nearest detected one, or NONE."""
        keys = self.boxes.identity * 4 * self._span + self.boxes.frames
        nearest = np.searchsorted((self.keys[:-1] + self.keys[1:]) / 2, keys)
        return np.where(np.append(self.track, NONE)[nearest] == self.boxes.identity, nearest, NONE)

    def ends(self, ends: Ints, side: int) -> Ends:
        fps, weights = self.scene.fps, self.weights * (1.05 - self.overlap)
        short, long, whole = (
            self._window(ends, side, frames)
            for frames in (SHORT_SECONDS * fps + 1, LONG_SECONDS * fps, self._span)
        )

        def mean(values: Floats, window: tuple[Ints, Ints]) -> Floats:
            sums = np.cumsum(np.column_stack([weights, weights[:, None] * values]), axis=0)
            sums = sums[window[1]] - sums[window[0] - 1] * (window[0] > 0)[:, None]
            return sums[:, 1:] / sums[:, :1]

        # Times and places count from the track's start, so that the sums stay small.
        origin = np.searchsorted(self.track, self.track)
        time, place = (
            (self.frames - self.frames[origin])[:, None] / fps,
            self.shapes[:, :2] - self.shapes[origin, :2],
        )
        middle, square, centre, moment = np.split(
            mean(np.hstack([time, time**2, place, time * place]), short), [1, 2, 4], 1
        )
        measures = np.column_stack([self.weights, self.rank, self.overlap, self.off.clip(None, 0.5)])
        seconds = np.abs(self.frames[whole[0]] - self.frames[whole[1]]) / fps
        from_cut = np.minimum(self.frames[ends], self.scene.length - 1 - self.frames[ends]) / fps
        looks = mean(self.looks, long)
        further = [
            self._window(ends, side, seconds * fps)[side == LATER] for seconds in (0, SHORT_SECONDS, 1.5)
        ]
        return Ends(
            pass_ids=np.hstack([self.pass_ids[rows] for rows in further]),
            frames=self.frames[ends],
            shapes=self.shapes[ends],
            velocities=(moment - middle * centre) / (np.maximum(square - middle**2, 0) + 2e-3),
            usual_shapes=mean(self.shapes, long),
            looks=(looks / (np.linalg.norm(looks, axis=1, keepdims=True) + 1e-9)).astype(np.float32),
            traits=np.column_stack(
                [
                    measures[ends, :3],
                    mean(measures, short),
                    mean(measures[:, :1], long),
                    self.covered[ends],
                    np.log(0.1 + self.margin[ends]),
                    np.log(0.2 + seconds.clip(None, 20)),
                    from_cut.clip(None, 1),
                ]
            ),
        )

    def _window(self, ends: Ints, side: int, frames: float) -> tuple[Ints, Ints]:
        """The first and the last box of the track within that many frames."""
        if side == LATER:
            return ends, np.searchsorted(self.keys, self.keys[ends] + frames, "right") - 1
        return np.searchsorted(self.keys, self.keys[ends] - frames), ends

    def scene_traits(self) -> Floats:
        scene, total = self.scene, self.weights.sum() + 1e-9
        lengths = np.bincount(self.track, self.weights)[self.track] * scene.stride / scene.fps
        return np.array(
            [
                np.log(scene.fps / scene.stride),
                self.overlap @ self.weights / total,
                np.log(1 + lengths @ self.weights / total),
                lengths @ self.weights / total / max(scene.duration, 10),
                np.log(1 + total * scene.stride / scene.length),
                self.looks.shape[1] > 0,
            ]
        )


def _looks(embeddings: Vectors | None, source: Ints, weights: Floats) -> Floats:
    """The scene's main directions of appearance, around its mean."""
    if embeddings is None or not len(source):
        return np.empty((len(source), 0))
    sample = as_floats(
        embeddings[source[np.argsort(-weights)[: len(source) // 2 + 1 : len(source) // 4000 + 1]]]
    )
    mean = sample.mean(axis=0)
    axes = np.linalg.eigh((sample - mean).T @ (sample - mean))[1][:, -LOOK_DIMENSIONS:]
    parts = np.array_split(source, len(source) // 2**15 + 1)
    return np.concatenate([(as_floats(embeddings[part]) - mean) @ axes for part in parts])
