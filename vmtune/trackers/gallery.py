"""A track's gallery: the embeddings of its latest detections, reached through `State.earlier`."""

import numpy as np

from vmtune.arrays import NONE, Record
from vmtune.kernels.appearance import Appearance, cosine_distance
from vmtune.kernels.jit import inline
from vmtune.trackers.state import Clip, State


@inline
def gallery_distance(state: State, clip: Clip, track: Record, row: int, budget: int, enough: float) -> float:
    """The least cosine distance from a detection to the gallery, or the first that is at most `enough`."""
    appearance = Appearance(clip.vectors, clip.memo)
    least, seen = np.inf, track.latest
    while seen != NONE and budget > 0 and least > enough:
        least = min(least, float(cosine_distance(appearance, row, seen)))
        seen, budget = state.earlier[seen], budget - 1
    return least
