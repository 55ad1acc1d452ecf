"""Worse copies of a scene, which stand in for other cameras, detectors and Re-ID models."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from vmtune.arrays import Floats, Ints, Vectors
from vmtune.kernels.neighbours import Contacts
from vmtune.scene import Boxes, Detections, Scene


def video_of(name: str) -> str:
    """Scenes are named `<video>-<detector>`, and Venice-2 is the footage of MOT17-02."""
    return name.rsplit("-", 1)[0].replace("Venice-2", "MOT17-02")


def boxes_only(scene: Scene) -> Scene:
    return replace(scene, detections=replace(scene.detections, embeddings=None))


def slow(scene: Scene, random: Generator) -> Scene:
    """A lower frame rate, a stricter detector and a weaker Re-ID model."""
    scene = stricter_detector(fewer_frames(scene, 3 if scene.fps > 20 else 2), random.uniform(0, 0.15))
    return blurred_embeddings(scene, random, 128, 0.3)


def noisy(scene: Scene, random: Generator) -> Scene:
    """False boxes, scores on another scale, a moving camera and a much weaker Re-ID model."""
    scene = rescaled_scores(false_boxes(scene, random, 0.15), np.exp(random.normal(0, 0.6)))
    return moving_camera(blurred_embeddings(scene, random, 32, 0.3), random)


def fewer_frames(scene: Scene, stride: int) -> Scene:
    def thinned(boxes: Boxes) -> Boxes:
        kept = boxes.where(boxes.frames % stride == 0)
        return replace(kept, start=np.append(kept.start[:-1:stride], len(kept)))

    return replace(
        scene, fps=scene.fps / stride, detections=thinned(scene.detections), labels=thinned(scene.labels)
    )


def moving_camera(scene: Scene, random: Generator) -> Scene:
    """Pans and shakes the view."""
    drift = gaussian_filter1d(random.normal(size=(scene.length, 2)), 0.7 * scene.fps, axis=0)
    steps = drift / drift.std() * [1.5, 0.15] + random.normal(0, 0.3, drift.shape)
    path = (
        np.cumsum(steps, axis=0)
        * np.median(scene.detections.boxes[:, 3])
        / scene.fps
        * random.uniform(0.3, 1)
    )
    path = np.pad(path - gaussian_filter1d(path, 3 * scene.fps, axis=0), ((0, 0), (0, 2)))
    detections, labels = (
        replace(rows, boxes=rows.boxes + path[rows.frames]) for rows in (scene.detections, scene.labels)
    )
    return replace(scene, detections=detections, labels=labels)


def rescaled_scores(scene: Scene, power: float) -> Scene:
    scores = scene.detections.scores
    scores = ((scores - scores.min()) / (np.ptp(scores) or 1)) ** power
    return replace(scene, detections=replace(scene.detections, scores=40 * scores - 3))


def stricter_detector(scene: Scene, share: float) -> Scene:
    scores = scene.detections.scores
    return replace(scene, detections=scene.detections.where(scores >= np.quantile(scores, share)))


def blurred_embeddings(scene: Scene, random: Generator, dimensions: int, noise: float) -> Scene:
    vectors = scene.detections.embeddings
    if vectors is None:
        return scene
    vectors = vectors @ random.normal(size=(vectors.shape[1], dimensions))
    vectors += noise * random.normal(size=vectors.shape)
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    return replace(scene, detections=replace(scene.detections, embeddings=vectors))


def false_boxes(scene: Scene, random: Generator, share: float, weakest: float = 0.5) -> Scene:
    """Adds short runs of boxes at random places, with scores from the `weakest` share of the scene's."""
    real = scene.detections
    weak = np.flatnonzero(real.scores <= np.quantile(real.scores, weakest))
    runs = random.geometric(0.3, round(0.3 * share * len(real)))
    run = np.repeat(np.arange(len(runs)), runs)
    frames = (
        random.integers(scene.length, size=len(runs))[run] + np.arange(len(run)) - np.cumsum(runs)[run]
    ) % scene.length
    like = random.choice(weak, len(runs))[run]
    boxes = real.boxes[like] * random.normal(1, 0.02, (len(run), 4))
    boxes[:, :2] = (random.random((len(runs), 2)) * scene.size)[run] + boxes[:, 2:] * random.normal(
        -0.5, 0.04, (len(run), 2)
    )
    embeddings = real.embeddings
    if embeddings is not None:
        mixed = embeddings[random.integers(len(real), size=(len(runs), 3))].sum(axis=1)[run]
        mixed += embeddings[random.integers(len(real), size=len(run))]
        embeddings = mixed / np.linalg.norm(mixed, axis=1, keepdims=True)
    return _with_more(scene, frames, boxes, real.scores[random.choice(weak, len(run))], embeddings)


def _with_more(
    scene: Scene, frames: Ints, boxes: Floats, scores: Floats, embeddings: Vectors | None
) -> Scene:
    real = scene.detections
    detections = Detections.from_rows(
        np.concatenate([real.frames, frames]),
        scene.length,
        boxes=np.concatenate([real.boxes, boxes]),
        scores=np.concatenate([real.scores, scores]),
        embeddings=None if embeddings is None else np.concatenate([real.embeddings, embeddings]),
    )
    return replace(scene, detections=detections)


def doubled_boxes(scene: Scene, random: Generator, share: float) -> Scene:
    """Some objects get a second, weaker box for a while, as when a detector gives them two classes."""
    real, labels = scene.detections, scene.require_labels()
    pairs = Contacts.between(real.start, real.boxes, labels.start, labels.boxes)
    rows, objects = pairs.a[pairs.iou > 0.6], labels.identity[pairs.b[pairs.iou > 0.6]]
    spells = np.unique([objects, real.frames[rows] // (4 * scene.fps)], axis=1, return_inverse=True)[
        1
    ].ravel()
    count = spells.max(initial=0) + 1
    kept = random.random(len(rows)) < (random.random(count) * (random.random(count) < share))[spells]
    rows, spells = rows[kept], spells[kept]
    edges = (random.normal(0, 1, (count, 4)) * random.uniform(0.02, 0.2, (count, 1)))[spells]
    edges = (edges + random.normal(0, 0.02, edges.shape)).clip(-0.4, 0.4) * np.tile(real.boxes[rows, 2:], 2)
    boxes = real.boxes[rows] + np.hstack([edges[:, :2], edges[:, 2:] - edges[:, :2]])
    low = np.quantile(real.scores, 0.02)
    scores = low + (real.scores[rows] - low) * (
        random.uniform(0.2, 0.9, count)[spells] + random.normal(0, 0.1, len(rows))
    ).clip(0, 1)
    return _with_more(
        scene, real.frames[rows], boxes, scores, None if real.embeddings is None else real.embeddings[rows]
    )


def walled(scene: Scene, random: Generator) -> Scene:
    """Nothing is seen or labelled beyond a line across the image, as at a wall or the edge of a watched area."""
    angle = random.uniform(0, 2 * np.pi)
    along = [
        (rows.boxes[:, :2] + rows.boxes[:, 2:] / 2) @ [np.cos(angle), np.sin(angle)]
        for rows in (scene.detections, scene.labels)
    ]
    edge = np.quantile(along[0], random.uniform(0.7, 0.95))
    return replace(
        scene, detections=scene.detections.where(along[0] < edge), labels=scene.labels.where(along[1] < edge)
    )
