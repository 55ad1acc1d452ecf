"""The best offline tracks: a pass backwards and one forwards, merged. Each mends links that the other missed."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from vmtune.arrays import NONE, Ints
from vmtune.linking.network import Networks
from vmtune.quality.reference import Reference
from vmtune.scene import Labels, Scene, Tracks, number_ids

SHARED_SECONDS, SHARED_SHARE = 0.6, 0.3
"""Two pieces of one object may run side by side for so long, and for no more than that share of the shorter."""
DISPUTED = 0.3
"""The chance that a link is wrong where only one pass makes it."""


def offline_reference(scene: Scene, networks: Networks | None = None) -> Reference:
    return merged(scene, passes_over(scene, networks))


def passes_over(scene: Scene, networks: Networks | None = None) -> list[Reference]:
    """Backwards, and then forwards."""
    with ThreadPoolExecutor() as pool:
        return [*pool.map(lambda way: Reference.of(scene, networks, forwards=way), (False, True))]


def ids_in(scene: Scene, passes: list[Reference]) -> Ints:
    """For each detection, its track in each pass, or NONE."""
    ids = np.full((len(scene.detections), len(passes)), NONE)
    for column, own in enumerate(passes):
        ids[own.likeliest.source, column] = own.likeliest.identity
    return ids


def merged(scene: Scene, passes: list[Reference]) -> Reference:
    """An object's box is the mean of the passes' boxes, and so is its chance. A pass without one gives it none."""
    ids = ids_in(scene, passes)
    objects, each = _objects(scene, ids), [own.likeliest for own in passes]
    frames, boxes, weights, source = (
        np.concatenate([getattr(own, name) for own in each])
        for name in ("frames", "boxes", "weights", "source")
    )
    detected, turn = np.concatenate([own.detected for own in passes]), np.repeat([0, 1], [*map(len, each)])
    keys = frames * len(objects) + objects[source]
    rows = np.lexsort((-weights, turn, keys))
    rows = rows[np.diff(2 * keys[rows] + turn[rows], prepend=NONE) != 0]  # each pass's likeliest
    firsts = np.flatnonzero(np.diff(keys[rows], prepend=NONE))
    totals = np.add.reduceat(weights[rows], firsts)
    means = np.add.reduceat(weights[rows, None] * boxes[rows], firsts) / totals[:, None]
    leading = rows[np.lexsort((~detected[rows], keys[rows]))[firsts]]
    tracks = Tracks.from_rows(
        frames[leading],
        scene.length,
        boxes=means.round(3),
        source=source[leading],
        classes=None if each[0].classes is None else np.concatenate([own.classes for own in each])[leading],
        **number_ids(objects[source[leading]]),
    )
    doubt = np.concatenate([own.doubt for own in passes])[leading]
    seen = np.flatnonzero(detected[leading])
    earlier, later = seen[_neighbours(tracks.identity[seen])]
    before, after = ids[source[leading[earlier]]], ids[source[leading[later]]]
    disputed = earlier[((before != after) & (before != NONE) & (after != NONE)).any(axis=1)]
    doubt[disputed] = doubt[disputed].clip(DISPUTED)
    return Reference(Labels.of(tracks, totals / len(passes)), detected[leading], doubt)


def _objects(scene: Scene, ids: Ints) -> Ints:
    """Give each detection its object. The detections on which the passes agree are its pieces.

    Every link of either pass is made, between the longest pieces first, unless the object would be in two places.
    """
    pieces = np.unique((ids + 1) @ [ids.max(initial=0) + 2, 1], return_inverse=True)[1]
    sizes, links = np.bincount(pieces), pieces[np.hstack([*map(_neighbours, ids.T)])]
    links = links[:, links[0] != links[1]]
    frames = scene.detections.frames[np.argsort(pieces)].tolist()
    occupied = [{*frames[first:stop]} for first, stop in pairwise([0, *np.cumsum(sizes)])]
    objects, members = [*range(len(sizes))], [[piece] for piece in range(len(sizes))]
    for pair in links.T[np.argsort(-sizes[links].min(axis=0), kind="stable")].tolist():
        small, large = sorted((objects[piece] for piece in pair), key=lambda own: len(occupied[own]))
        allowed = min(SHARED_SHARE * len(occupied[small]), SHARED_SECONDS * scene.fps / scene.stride)
        if small != large and len(occupied[small] & occupied[large]) <= allowed:
            occupied[large] |= occupied[small]
            members[large] += members[small]
            for piece in members[small]:
                objects[piece] = large
    return np.array(objects, np.int64)[pieces]


def _neighbours(tracks: Ints) -> Ints:
    """Pair each row with the next of its track. Rows of NONE have none."""
    order = np.argsort(tracks, kind="stable")
    pairs = np.array([order[:-1], order[1:]])
    return pairs[:, (tracks[pairs[0]] == tracks[pairs[1]]) & (tracks[pairs[0]] != NONE)]
