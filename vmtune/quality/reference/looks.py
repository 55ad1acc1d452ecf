"""Appearance on the scene's own scale, whatever the Re-ID model.

Boxes of one piece show how one object varies, and boxes of one frame show how objects differ.
"""

import numpy as np

from vmtune.arrays import Flags, Floats, Ints, Vectors, as_floats, blocks
from vmtune.kernels.jit import kernel
from vmtune.quality.mixture import MAX_STEPS, TOLERANCE, fit_mixture
from vmtune.quality.reference.pieces import Pieces

DIMENSIONS = 64
SHRINKAGE = 2.0
SAMPLE = 4000
LEAST_PAIRS = 10
CUT = 0.6  # of the way from the strangers' peak to the own one


def principal_parts(embeddings: Vectors, rows: Ints) -> Vectors:
    sample = as_floats(embeddings[thinned(rows)])
    centre = sample.mean(axis=0)
    axes = np.linalg.eigh((sample - centre).T @ (sample - centre))[1][:, -DIMENSIONS:]
    parts = np.empty((len(rows), axes.shape[1]), np.float32)
    for block in blocks(len(rows), 2048):
        own = as_floats(embeddings[rows[block]])
        parts[block] = (own - centre) @ axes * np.any(own, axis=1, keepdims=True)
    return parts


def whitened(vectors: Vectors, pieces: Pieces) -> Vectors:
    """Unit vectors, shrunk in the directions in which one object varies."""
    entries = thinned(np.flatnonzero(pieces.sizes[pieces.owner] > 2))
    if len(entries) < 2 * LEAST_PAIRS:
        return unit(vectors.copy())
    means = weighted_sums(
        vectors, pieces.rows, pieces.start[:-1], pieces.start[1:], 1 / pieces.sizes[pieces.owner]
    )
    changes = vectors[pieces.rows[entries]] - means[pieces.owner[entries]]
    spread, axes = np.linalg.eigh(changes.T @ changes)
    return unit(vectors @ (axes / np.sqrt(spread + SHRINKAGE * spread.mean() + 1e-9)).astype(np.float32))


@kernel
def weighted_sums(vectors: Vectors, rows: Ints, first: Ints, stop: Ints, weights: Floats) -> Vectors:
    """For each run of entries of `rows`."""
    sums = np.zeros((len(first), vectors.shape[1]), np.float32)
    for run in range(len(first)):
        for entry in range(first[run], stop[run]):
            row, weight = rows[entry], np.float32(weights[entry])
            for k in range(vectors.shape[1]):
                sums[run, k] += weight * vectors[row, k]
    return sums


def unit(vectors: Vectors) -> Vectors:
    vectors /= np.sqrt(likeness(vectors, vectors))[:, None] + 1e-12
    return vectors


def likeness(a: Vectors, b: Vectors) -> Floats:
    return np.einsum("ij,ij->i", a, b)


def likeness_of(a: Vectors, a_rows: Ints, b: Vectors, b_rows: Ints) -> Floats:
    return np.concatenate([likeness(a[a_rows[block]], b[b_rows[block]]) for block in blocks(len(a_rows))])


def strangers(frames: Ints) -> tuple[Ints, Ints]:
    """Pairs of entries that share a frame, and so show different objects."""
    shuffled = np.random.default_rng(0).permutation(len(frames))
    order = shuffled[np.argsort(frames[shuffled], kind="stable")]
    places = thinned(np.flatnonzero(np.diff(frames[order]) == 0))
    return order[places], order[places + 1]


def changes_of_look(vectors: Vectors, pieces: Pieces, frames: Ints, span: int) -> Flags:
    """SQE's test for a mixed track, at each entry: are the `span` boxes before and after it strangers?"""
    entries, ones = np.arange(len(frames)), np.ones(len(frames))
    first = np.maximum(entries - span, pieces.start[pieces.owner])
    stop = np.minimum(entries + span, pieces.start[pieces.owner + 1])
    before, after = (
        unit(weighted_sums(vectors, pieces.rows, a, b, ones)) for a, b in ((first, entries), (entries, stop))
    )
    testable = np.minimum(entries - first, stop - entries) >= max(2, span // 3)
    own = np.where(testable, likeness(before, after), 1.0)
    a, b = strangers(frames)
    others = likeness(before[a], after[b])[testable[a] & testable[b]]
    if len(others) < LEAST_PAIRS:
        return np.zeros(len(entries), bool)
    fit = fit_mixture(
        np.concatenate([thinned(own[testable]), others], dtype=np.float64), MAX_STEPS, TOLERANCE
    )
    lowest = own.copy()
    for lag in range(1, span // 2 + 1):
        lowest[lag:] = np.minimum(lowest[lag:], own[:-lag])
        lowest[:-lag] = np.minimum(lowest[:-lag], own[lag:])
    return testable & (own == lowest) & (own < fit.low_mean + CUT * (fit.high_mean - fit.low_mean))


def thinned(values: np.ndarray) -> np.ndarray:
    return values[:: len(values) // SAMPLE + 1]
