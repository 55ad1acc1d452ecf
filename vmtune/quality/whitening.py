"""Embeddings on the scene's own scale, whatever the Re-ID model."""

import numpy as np

from vmtune.arrays import Ints, Vectors, as_floats, blocks

DIMENSIONS = 64
SHRINKAGE = 2.0
SAMPLE = 4000
LEAST_PAIRS = 10


def whitened(embeddings: Vectors, rows: Ints, partners: Ints) -> Vectors:
    """Unit vectors, shrunk in the directions in which the pairs of rows, each of one object, differ."""
    sample = as_floats(thinned(embeddings))
    centre = sample.mean(axis=0)
    axes = np.linalg.eigh((sample - centre).T @ (sample - centre))[1][:, -DIMENSIONS:]
    if len(rows) >= 2 * LEAST_PAIRS:
        changes = (as_floats(embeddings[rows]) - as_floats(embeddings[partners])) @ axes
        spread, turn = np.linalg.eigh(changes.T @ changes)
        axes = axes @ (turn / np.sqrt(spread + SHRINKAGE * spread.mean() + 1e-9))
    vectors = np.empty((len(embeddings), axes.shape[1]), np.float32)
    for block in blocks(len(embeddings), 2048):
        given = as_floats(embeddings[block])
        parts = (given - centre) @ axes * np.any(given, axis=1, keepdims=True)
        vectors[block] = parts / (np.linalg.norm(parts, axis=1, keepdims=True) + 1e-12)
    return vectors


def thinned(values: np.ndarray) -> np.ndarray:
    return values[:: len(values) // SAMPLE + 1]
