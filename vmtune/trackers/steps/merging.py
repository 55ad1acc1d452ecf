"""Joining a track to an earlier one that looks the same: the merge threshold of the SQE paper."""

from dataclasses import replace

import numpy as np

from vmtune.arrays import NONE, Floats, Ints, Vectors
from vmtune.kernels.appearance import dot
from vmtune.kernels.jit import kernel
from vmtune.kernels.neighbours import closest
from vmtune.scene import Scene, Tracks
from vmtune.scene.boxes import spread

LONGEST_GAP = 4.0  # seconds; labels give an object that returns later a new id
TOP_SPEED = 2.0  # box sizes a second


def merged(tracks: Tracks, scene: Scene, max_distance: float) -> Tracks:
    """Link ends to starts, the most alike first."""
    source, found = tracks.source, scene.detections
    if source is None:
        source = closest(tracks.start, tracks.boxes, found.start, found.boxes, 0.5)
    earlier, later = _possible_links(tracks, scene.fps)
    means = np.zeros((len(tracks.ids), scene.appearance.vectors.shape[1]), np.float32)
    distances = _distances(means, tracks.identity, source, scene.appearance.vectors, earlier, later)
    close = np.flatnonzero(distances <= max_distance)
    close = close[np.argsort(distances[close], kind="stable")]

    head, continued = np.arange(len(tracks.ids)), set()
    for end, start in zip(earlier[close].tolist(), later[close].tolist()):
        if head[start] == start and end not in continued:
            head[start] = end
            continued.add(end)
    while (head[head] != head).any():
        head = head[head]
    heads, place = np.unique(head, return_inverse=True)
    return replace(tracks, identity=place[tracks.identity], ids=tracks.ids[heads])


def _possible_links(tracks: Tracks, fps: float) -> tuple[Ints, Ints]:
    """Pairs of one class in which the second starts soon after the first ends, and within its reach."""
    rows = np.arange(len(tracks))
    first, last = np.full(len(tracks.ids), len(tracks)), np.zeros(len(tracks.ids), np.int64)
    np.minimum.at(first, tracks.identity, rows)
    np.maximum.at(last, tracks.identity, rows)
    first.sort()
    starts, ends = tracks.frames[first], tracks.frames[last]
    soonest, latest = (np.searchsorted(starts, ends + wait, "right") for wait in (0, LONGEST_GAP * fps))
    earlier, place = spread(latest - soonest)
    end, start = last[earlier], first[soonest[earlier] + place]

    a, b = tracks.boxes[end], tracks.boxes[start]
    moved = np.hypot(*(b[:, :2] + b[:, 2:] / 2 - a[:, :2] - a[:, 2:] / 2).T)
    seconds = (tracks.frames[start] - tracks.frames[end]) / fps
    possible = moved <= np.maximum(a[:, 2], a[:, 3]) * (1 + TOP_SPEED * seconds)
    if tracks.classes is not None:
        possible &= tracks.classes[end] == tracks.classes[start]
    return earlier[possible], tracks.identity[start[possible]]


@kernel
def _distances(means: Vectors, identity: Ints, source: Ints, vectors: Vectors, a: Ints, b: Ints) -> Floats:
    """Between the mean embeddings of tracks `a` and `b`; NaN where one has none. `means` starts as zeros."""
    for row in range(len(identity)):
        if source[row] != NONE:
            total, seen = means[identity[row]], vectors[source[row]]
            for k in range(len(total)):
                total[k] += seen[k]
    distances = np.empty(len(a))
    for pair in range(len(a)):
        one, other = means[a[pair]], means[b[pair]]
        distances[pair] = 1 - dot(one, other) / np.sqrt(dot(one, one) * dot(other, other))
    return distances
