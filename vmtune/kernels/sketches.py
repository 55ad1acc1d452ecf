"""Short stand-ins for embeddings, which rule out most distances without reading the embeddings themselves.

A sketch has an embedding's place along the scene's main directions, and then the length of the rest. The product
of two sketches is never less than that of their embeddings.
"""

import numpy as np

from vmtune.arrays import Vectors, as_floats, blocks
from vmtune.kernels.appearance import Appearance, dot
from vmtune.kernels.jit import inline

WIDTH = 64
SAMPLES = 2000
MOST_SKETCHED = 2**19  # detections, which take 128 MB
ROUNDING = 1e-4


def sketches_of(appearance: Appearance) -> Vectors:
    """There are none where they would save little: for short embeddings, or where the memo has room for all."""
    vectors = appearance.vectors
    count, dimensions = vectors.shape
    if dimensions < 3 * WIDTH or count > MOST_SKETCHED or appearance.memo.shape[1] == count:
        return np.empty((0, 0), np.float32)
    sample = as_floats(vectors[:: count // SAMPLES + 1])
    axes = np.linalg.eigh(sample.T @ sample)[1][:, 1 - WIDTH :].astype(np.float32)
    sketches = np.empty((count, WIDTH), np.float32)
    for rows in blocks(count):
        whole = as_floats(vectors[rows])
        main = sketches[rows, :-1] = whole @ axes
        sketches[rows, -1] = np.sqrt((np.vecdot(whole, whole) - np.vecdot(main, main)).clip(0) + ROUNDING)
    return sketches


@inline
def is_surely_beyond(sketches: Vectors, a: int, b: int, distance: float) -> bool:
    """Whether the cosine distance between two detections must be greater."""
    return len(sketches) > 0 and 1 - float(dot(sketches[a], sketches[b])) > distance
