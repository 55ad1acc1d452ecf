"""Appearance on the scene's own scale, whatever the Re-ID model.

Boxes of one tracklet show how one object varies, and boxes of one frame show how objects differ.
"""

import numpy as np

from vmtune.arrays import Record, Vectors
from vmtune.kernels.appearance import dot
from vmtune.kernels.jit import inline, inner, summation
from vmtune.linking.measures import MEMORY, averaged
from vmtune.linking.state import IDENTITY, LATEST, OWN, State

MEAN, VARIANCE, WEIGHT = range(3)
PRIOR_BOXES = 20.0
ESTRANGED_SECONDS = 0.3
OWN_SECONDS, IDENTITY_SECONDS = 1.5, 5.0
"""How long the two means remember."""


@summation
def separation(statistics: Vectors, a: Vectors, b: Vectors) -> float:
    """The cosine distance about the scene's mean, with little weight where one object varies much."""
    mean, weight = statistics[MEAN], statistics[WEIGHT]
    both = first = second = np.float32(0)
    for i in range(len(a)):
        x, y = a[i] - mean[i], b[i] - mean[i]
        both += weight[i] * x * y
        first += weight[i] * x * x
        second += weight[i] * y * y
    return 1 - both / np.sqrt(first * second + 1e-20)


@inner
def standardise(statistics: Vectors, look: Vectors, unit: Vectors) -> None:
    """Make `unit` the vector whose plain cosine distances are the look's separations."""
    for i in range(len(look)):
        unit[i] = (look[i] - statistics[MEAN, i]) * np.sqrt(statistics[WEIGHT, i])
    scale = np.float32(1 / np.sqrt(dot(unit, unit) + 1e-20))
    for i in range(len(look)):
        unit[i] *= scale


@inline
def strangeness(state: State, a: Vectors, b: Vectors) -> float:
    """-0.5 is usual for one object, and 0.5 for two."""
    return between_peaks(state.calibration[0], separation(state.look_statistics, a, b))


@inline
def between_peaks(known: Record, apart: float) -> float:
    return (apart - known.own_distance) / max(known.other_distance - known.own_distance, 0.05) - 0.5


@inline
def stranger_odds(known: Record, strange: float) -> float:
    """SQE's model: distances have one peak within an object and one between objects. Their log ratio, tamed."""
    clarity = (known.other_distance - known.own_distance) / (known.own_spread + known.other_spread + 0.02)
    return np.arcsinh(2.5 * strange * clarity**2)


@inline
def blend(mean: Vectors, sample: Vectors, share: float) -> None:
    for i in range(len(mean)):
        mean[i] += np.float32(share) * (sample[i] - mean[i])


@inner
def take_in_looks(state: State, vectors: Vectors, count: int) -> None:
    known, statistics, looks, seen = state.calibration[0], state.look_statistics, state.sighting_looks, -1
    for row in range(count):
        sighting = state.sightings[row]
        sighting.look_weight = 0.0
        size = (
            np.sqrt(dot(vectors[sighting.row], vectors[sighting.row]))
            if len(vectors) and looks.shape[1]
            else 0.0
        )
        if size == 0:
            continue
        scale = np.float32(1 / size)
        for i in range(looks.shape[1]):
            looks[row, i] = vectors[sighting.row, i] * scale
        sighting.look_weight = (0.1 + sighting.strength) * (1.05 - sighting.overlap) ** 2
        known.embedded += 1
        blend(statistics[MEAN], looks[row], 1 / min(known.embedded + PRIOR_BOXES, MEMORY))
        seen = row
    if seen < 0:
        return
    usual = np.float32(1e-12)
    for i in range(looks.shape[1]):
        usual += statistics[VARIANCE, i] / looks.shape[1]
    for i in range(looks.shape[1]):
        statistics[WEIGHT, i] = usual / (statistics[VARIANCE, i] + usual)
    other = state.clock[0].frame % count
    if other != seen and state.sightings[other].look_weight > 0:
        known.other_pairs = min(known.other_pairs + 1, 300.0)
        apart = separation(statistics, looks[seen], looks[other])
        known.other_spread = averaged(
            known.other_spread, abs(apart - known.other_distance), known.other_pairs + 3
        )
        known.other_distance = averaged(known.other_distance, apart, known.other_pairs + 1)


@inner
def add_look(state: State, slot: int, row: int) -> None:
    tracklet, weight = state.tracklets[slot], state.sightings[row].look_weight
    if weight == 0:
        return
    look, looks, fps = state.sighting_looks[row], state.looks[slot], state.clock[0].fps
    if tracklet.look_weight > 1:
        strange = _learn_variation(state, looks[IDENTITY], look)
        tracklet.estranged += (strange - tracklet.estranged) * min(
            weight / (1 + ESTRANGED_SECONDS * fps / 2), 1.0
        )
    tracklet.look_weight = min(tracklet.look_weight, 2 + OWN_SECONDS * fps / 2) + weight
    tracklet.identity_weight = min(tracklet.identity_weight, 2 + IDENTITY_SECONDS * fps / 2) + weight
    blend(looks[OWN], look, weight / tracklet.look_weight)
    blend(looks[IDENTITY], look, weight / tracklet.identity_weight)
    blend(looks[LATEST], look, 1.0)


@inline
def _learn_variation(state: State, mean: Vectors, look: Vectors) -> float:
    """Returns the look's strangeness."""
    known, variance = state.calibration[0], state.look_statistics[VARIANCE]
    apart = separation(state.look_statistics, mean, look)
    known.own_pairs += 1
    known.own_spread = averaged(known.own_spread, abs(apart - known.own_distance), known.own_pairs + 3)
    known.own_distance = averaged(known.own_distance, apart, known.own_pairs + 1)
    share = np.float32(1 / min(known.own_pairs, MEMORY))
    for i in range(len(look)):
        variance[i] += share * ((look[i] - mean[i]) ** 2 - variance[i])
    return between_peaks(known, apart)


@inner
def inherit_look(state: State, slot: int, earlier_slot: int) -> None:
    tracklet, looks = state.tracklets[slot], state.looks[slot]
    blend(looks[IDENTITY], looks[OWN], 1.0)
    tracklet.identity_weight = tracklet.look_weight
    if earlier_slot >= 0 and state.tracklets[earlier_slot].identity_weight > 0:
        past = state.tracklets[earlier_slot].identity_weight
        tracklet.identity_weight += past
        blend(looks[IDENTITY], state.looks[earlier_slot, IDENTITY], past / tracklet.identity_weight)
