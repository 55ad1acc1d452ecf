"""A track's appearance: the embeddings of its latest detections, or their running average."""

import numpy as np

from vmtune.arrays import NONE, Record
from vmtune.kernels.appearance import Appearance, cosine_distance, dot, unit_of
from vmtune.kernels.jit import inline
from vmtune.kernels.sketches import is_surely_beyond
from vmtune.trackers.core.association import count_offers, is_contested, offers
from vmtune.trackers.core.state import ClipArrays, Frame, State


@inline
def gallery_distance(
    state: State, clip: ClipArrays, track: Record, row: int, p: Record, enough: float
) -> float:
    """The least cosine distance from a detection to the gallery, or the first that is at most `enough`.

    One that is over `max_cosine` may be given as greater than it is.
    """
    appearance = Appearance(clip.vectors, clip.memo)
    least, seen, budget = np.inf, track.latest, p.budget
    hit, until = track.hits, state.tally[0].frames - 1
    while seen != NONE and budget > 0 and least > enough:
        is_in_memo = row - seen < clip.memo.shape[1]
        if is_in_memo or not is_surely_beyond(clip.sketches, row, seen, min(least, p.max_cosine)):
            least = min(least, float(cosine_distance(appearance, row, seen)))
        if p.repeats and hit >= p.min_hits:
            budget -= until - state.taken_at[seen]
            hit, until = hit - 1, state.taken_at[seen]
        seen, budget = state.earlier[seen], budget - 1
    return least


@inline
def price_contested(
    state: State, clip: ClipArrays, frame: Frame, p: Record, kept: float, weight: float
) -> None:
    """Give each contested offer `kept` of its gain, and `weight` of its lead by the whole gallery.

    A pair with no rival wins anyway, and is spared the whole gallery.
    """
    count_offers(state)
    for place, edge in enumerate(offers(state)):
        if is_contested(state, place):
            track = state.tracks[edge.row]
            distance = gallery_distance(state, clip, track, frame.first + edge.column, p, -np.inf)
            edge.gain = kept * edge.gain + weight * (p.max_cosine - distance)


@inline
def average_distance(state: State, clip: ClipArrays, slot: int, row: int) -> float:
    """The cosine distance from a detection to the track's running average."""
    return 1.0 - float(dot(state.appearances[slot], clip.vectors[row]))


@inline
def update_averages(state: State, clip: ClipArrays, momentum: float) -> None:
    """Blend in the embeddings of this frame's matches and births."""
    for slot in range(state.tally[0].live):
        if state.tracks[slot].match != NONE:
            update_average(state, clip, slot, momentum)


@inline
def update_average(state: State, clip: ClipArrays, slot: int, momentum: float) -> None:
    track, average = state.tracks[slot], state.appearances[slot]
    seen, kept, first = clip.vectors[track.latest], np.float32(momentum), track.hits == 1
    for k in range(len(average)):
        new = np.float32(seen[k]) * unit_of(seen)
        average[k] = new if first else new + kept * (average[k] - new)
    scale = np.float32(1 / np.sqrt(dot(average, average) + 1e-30))
    for k in range(len(average)):
        average[k] *= scale
