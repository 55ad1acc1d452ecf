"""Which detections, and so which embeddings, stand for each track."""

from typing import NamedTuple

import numpy as np

from vmtune.arrays import NONE, Floats, Ints
from vmtune.kernels.neighbours import closest
from vmtune.scene import Detections, Tracks
from vmtune.scene.boxes import number_as_shown

LEAST_IOU = 0.3


class Samples(NamedTuple):
    """One entry for each track that has a box, in order of first appearance."""

    identity: Ints
    length: Ints  # its boxes
    real: Floats  # how many of them count: all, or each by the chance that its detection is real
    first: Ints  # its first frame
    last: Ints
    start: Ints  # entry t owns rows[start[t]:start[t + 1]]
    rows: Ints  # detections, evenly spread over the track's life


def sample_tracks(
    detections: Detections, tracks: Tracks, most: int, chances: Floats | None = None
) -> Samples:
    """Each box takes the detection that it overlaps most, so tracks from a file score as they do in memory."""
    under = closest(tracks.start, tracks.boxes, detections.start, detections.boxes, LEAST_IOU)
    shown = number_as_shown(tracks.identity)
    owner, identities = shown["identity"], np.empty(len(shown["ids"]), np.int64)
    identities[owner] = tracks.identity
    # Small integers are sorted by their digits, which is several times quicker.
    order = np.argsort(owner.astype(np.min_scalar_type(len(identities))), kind="stable")
    length = np.bincount(owner, minlength=len(identities))
    ends = np.cumsum(length)
    weights = np.ones(len(tracks)) if chances is None else np.append(chances, 0)[under]
    real = np.bincount(owner, weights, len(identities)).astype(np.float64)

    seen = order[under[order] != NONE]
    available = np.bincount(owner[seen], minlength=len(identities))
    taken = np.minimum(available, most)
    start = np.concatenate([[0], np.cumsum(taken)])
    track = np.repeat(np.arange(len(identities)), taken)
    middle = (2 * (np.arange(len(track)) - start[track]) + 1) * available[track] // (2 * taken[track])
    rows = under[seen[(np.cumsum(available) - available)[track] + middle]]
    return Samples(
        identities,
        length,
        real,
        tracks.frames[order[ends - length]],
        tracks.frames[order[ends - 1]],
        start,
        rows,
    )
