"""SQE: Huang et al., "SQE: a Self Quality Evaluation Metric for Parameters Optimization in MOT", CVPR 2020.

Distances between one object's Re-ID features have one peak. Two peaks inside a track mean that it
mixes objects; two peaks between tracks mean that they share one.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vmtune.arrays import Flags, Floats, Ints
from vmtune.kernels.appearance import Appearance, cosine_distance
from vmtune.kernels.jit import inline, inner, kernel
from vmtune.metrics import Counts
from vmtune.quality.mixture import MAX_STEPS, TOLERANCE, mixture_of, moments
from vmtune.quality.samples import Samples, sample_tracks
from vmtune.scene import Scene, Tracks

SAMPLES = 12


class SqeConstants(NamedTuple):
    """Only `k1` is the paper's. The others are guesses for unit-length OSNet features."""

    k1: float = 1.0
    k2: float = 2.0
    short: float = 15.0  # frames
    deviation: float = 0.2
    mean_gap: float = 0.3
    reach: float = 20.0  # seconds; tracks further apart are not compared, which keeps the cost linear


@dataclass(frozen=True)
class SqeCounts(Counts):
    """SQE is not a ratio of sums, so scenes combine as their mean."""

    total: float = 0.0
    scenes: int = 0
    tracks: int = 0
    false: int = 0
    mixed: int = 0
    duplicates: int = 0

    @staticmethod
    def of(scene: Scene, tracks: Tracks, constants: SqeConstants = SqeConstants()) -> "SqeCounts":  # noqa: B008
        samples = sample_tracks(scene.detections, tracks, SAMPLES)
        false, mixed, duplicates = _judge(samples, scene.appearance, constants, constants.reach * scene.fps)
        errors = int(false.sum()), int(mixed.sum()), duplicates
        n = len(samples.length)
        sqe = len(tracks) / (n + constants.k1 * len(tracks) / n + constants.k2 * sum(errors)) if n else 0.0
        return SqeCounts(sqe, 1, n, *errors)

    @property
    def sqe(self) -> float:
        return self.total / max(1, self.scenes)

    def figures(self) -> dict[str, float]:
        return {
            "SQE": self.sqe,
            "tracks": self.tracks,
            "fp": self.false,
            "dif": self.mixed,
            "sim": self.duplicates,
        }


@kernel
def _judge(
    samples: Samples, appearance: Appearance, c: SqeConstants, reach: float
) -> tuple[Flags, Flags, int]:
    count = len(samples.length)
    false, mixed, duplicates = np.zeros(count, np.bool_), np.zeros(count, np.bool_), 0
    scratch = np.empty(SAMPLES**2)
    for track in range(count):
        inside = scratch[: _distances(samples, appearance, track, track, scratch)]
        scattered = len(inside) == 0 or moments(inside)[1] > c.deviation**2
        false[track] = samples.length[track] < c.short and scattered
        mixed[track] = not false[track] and _has_two_peaks(inside, c.mean_gap)
    for track in range(count):
        if not false[track]:
            duplicates += _duplicates_after(samples, appearance, track, false, c.mean_gap, reach, scratch)
    return false, mixed, duplicates


@inner
def _duplicates_after(
    samples: Samples,
    appearance: Appearance,
    track: int,
    false: Flags,
    mean_gap: float,
    reach: float,
    scratch: Floats,
) -> int:
    found, other = 0, track + 1
    while other < len(false) and samples.first[other] <= samples.last[track] + reach:
        if not false[other]:
            found += _has_two_peaks(
                scratch[: _distances(samples, appearance, track, other, scratch)], mean_gap
            )
        other += 1
    return found


@inline
def _distances(samples: Samples, appearance: Appearance, a: int, b: int, out: Floats) -> int:
    """Euclidean distances between two tracks' samples, or inside one track. Returns their number."""
    rows: Ints = samples.rows
    count = 0
    for i in range(samples.start[a], samples.start[a + 1]):
        for j in range(i + 1 if a == b else samples.start[b], samples.start[b + 1]):
            cosine = cosine_distance(appearance, max(rows[i], rows[j]), min(rows[i], rows[j]))
            out[count] = np.sqrt(max(0.0, 2.0 * float(cosine)))
            count += 1
    return count


@inner
def _has_two_peaks(distances: Floats, mean_gap: float) -> bool:
    least, most = np.inf, -np.inf
    for distance in distances:
        least, most = min(least, distance), max(most, distance)
    if len(distances) < 4 or most - least <= mean_gap:  # both means lie inside the range: no fit is needed
        return False
    fit = mixture_of(distances, MAX_STEPS, TOLERANCE)
    return abs(fit.high_mean - fit.low_mean) > mean_gap
