"""SQE: Huang et al., "SQE: a Self Quality Evaluation Metric for Parameters Optimization in MOT", CVPR 2020.

Distances between one object's Re-ID features have one peak. Two peaks inside a track mean that it
mixes objects; two peaks between tracks mean that they share one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from vmtune.arrays import Flags, Floats, Ints, Vectors, as_floats, blocks
from vmtune.kernels.appearance import Appearance, cosine_distance
from vmtune.kernels.jit import inline, inner, kernel
from vmtune.metrics import Counts
from vmtune.quality.followed import Followed, errors_by_motion
from vmtune.quality.mixture import MAX_STEPS, TOLERANCE, mixture_of, moments
from vmtune.quality.samples import Samples, sample_tracks
from vmtune.scene import Detections, Scene, Tracks

SAMPLES = 12
LEAST_SHARE = 0.1
GOLDEN = 0.618
TILE = 64
"""Tracks that are compared at once. Products this small stay in the cache, and on one thread."""
WHOLLY_SHARED = 0.3
"""The share of the distances between two tracks that are close where both hold one object throughout."""


class SqeConstants(NamedTuple):
    """Of the defaults only `k1` is the paper's. The others are guesses for unit-length OSNet features."""

    k1: float = 1.0
    k2: float = 2.0
    short: float = 15.0  # frames
    deviation: float = 0.2
    mean_gap: float = 0.3
    same_object: float | None = None  # if given, duplicates are the pairs whose lower peak is under it
    reach: float = 20.0  # seconds; tracks further apart are not compared, which keeps the cost linear


@dataclass(frozen=True)
class SqeCounts(Counts):
    """SQE is the ratio of the first two. The paper's formula is no ratio of sums, so its scenes have a weight of 1."""

    total: float = 0.0
    weight: float = 0.0
    tracks: int = 0
    false: int = 0
    mixed: int = 0
    duplicates: int = 0

    @property
    def sqe(self) -> float:
        return self.total / (self.weight or 1)

    def figures(self) -> dict[str, float]:
        return {
            "SQE": self.sqe,
            "tracks": self.tracks,
            "fp": self.false,
            "dif": self.mixed,
            "sim": self.duplicates,
        }


@dataclass(frozen=True)
class Suspect:
    kind: Literal["false", "mixed", "duplicates"]
    ids: tuple[int, ...]
    first_frame: int
    """Frames count from 1."""
    last_frame: int


@dataclass(frozen=True, eq=False)
class Sqe:
    """It scores tracks of one scene."""

    detections: Detections
    appearance: Appearance
    fps: float
    constants: SqeConstants
    probabilities: Floats | None = None
    """The probability that each detection is real. If given, each error weighs as much as the boxes that it spoils."""
    followed: Followed | None = None
    """If given too, the errors that motion shows are weighed beside those of the tests."""

    @staticmethod
    def fixed(scene: Scene, constants: SqeConstants | None = None) -> Sqe:
        """Use raw features, and constants that do not depend on the scene."""
        return Sqe(scene.detections, scene.appearance, scene.fps, constants or SqeConstants())

    def counts(self, tracks: Tracks) -> SqeCounts:
        samples, false, mixed, pairs, shared = self._tested(tracks)
        n, errors, c = len(false), (int(false.sum()), int((mixed > 0).sum()), len(pairs)), self.constants
        if self.probabilities is None:
            length = len(tracks) / (n or 1)
            return SqeCounts(len(tracks) / (n + c.k1 * length + c.k2 * sum(errors) or 1), 1, n, *errors)
        shorter, doubled = pairs[np.arange(len(pairs)), samples.real[pairs].argmin(axis=1)], np.zeros(n)
        np.maximum.at(doubled, shorter, shared / WHOLLY_SHARED)
        if self.followed:
            mixed, doubled = np.maximum((mixed, doubled), errors_by_motion(samples, self.followed))
        sound = samples.real @ (1 - false - mixed - doubled).clip(0)
        return SqeCounts(200 * float(sound), len(tracks) + float(self.probabilities.sum()), n, *errors)

    def suspects(self, tracks: Tracks) -> list[Suspect]:
        """List the tracks that SQE counts as errors, with those that involve the most boxes first."""
        samples, false, mixed, pairs, _ = self._tested(tracks)
        groups = {"false": np.argwhere(false), "mixed": np.argwhere(mixed), "duplicates": pairs}
        found = [(kind, group) for kind, rows in groups.items() for group in rows]
        found.sort(key=lambda entry: -samples.length[entry[1]].min())
        ids, first, last = tracks.ids[samples.identity], samples.first + 1, samples.last + 1
        return [
            Suspect(kind, tuple(ids[group].tolist()), int(first[group].min()), int(last[group].max()))  # type: ignore[arg-type]
            for kind, group in found
        ]

    def _tested(self, tracks: Tracks) -> tuple[Samples, Flags, Floats, Ints, Floats]:
        """Return the false tracks, each one's share of another object, and the duplicates with their close share."""
        samples = sample_tracks(self.detections, tracks, SAMPLES, self.probabilities)
        in_frames = self.constants._replace(reach=self.constants.reach * self.fps)
        constants = SqeConstants(*(float(value or 0) for value in in_frames))
        false, mixed = _test_tracks(samples, self.appearance, constants)
        pairs, shares = [np.empty((0, 2), np.int64)], [np.empty(0)]
        for near in _pairs_to_test(samples, self.appearance.vectors, ~false, constants):
            close = _test_pairs(samples, self.appearance, near, constants)
            pairs.append(near[close >= 0])
            shares.append(close[close >= 0])
        return samples, false, mixed, np.concatenate(pairs), np.concatenate(shares)


def _pairs_to_test(samples: Samples, vectors: Vectors, is_real: Flags, c: SqeConstants) -> Iterator[Ints]:
    """Real tracks that are close in time, in batches.

    With `same_object`, a few distances, spread evenly over both tracks, spare most pairs in a crowd all the others.
    """
    tracks = np.flatnonzero(is_real & (np.diff(samples.start) > 0))
    stops = np.searchsorted(samples.first[tracks], samples.last[tracks] + c.reach, "right")
    first, count, probe = samples.start[tracks], np.diff(samples.start)[tracks], np.arange(SAMPLES)[:, None]
    ordered = samples.rows[first + probe % count]
    shuffled = samples.rows[first + (probe * GOLDEN % 1 * count).astype(np.int64)]
    tiles = blocks(len(tracks), TILE) if len(tracks) else []
    rivals = [as_floats(vectors.take(shuffled[:, tile], axis=0)) for tile in tiles if c.same_object]
    for index, tile in enumerate(tiles):
        stop = stops[tile].max()
        if c.same_object:
            own = as_floats(vectors.take(ordered[:, tile], axis=0)).swapaxes(1, 2).copy()
            cosines = [(other @ own).max(axis=0) for other in rivals[index : (stop - 1) // TILE + 1]]
            is_alike = np.vstack(cosines) > 1 - c.same_object**2 / 2
        else:
            is_alike = np.ones((stop - tile.start, len(tracks[tile])), bool)
        later, earlier = tile.start + np.array(np.divmod(np.flatnonzero(is_alike), is_alike.shape[1]))
        yield tracks[np.column_stack([earlier, later])[(earlier < later) & (later < stops[earlier])]]


@kernel
def _test_tracks(samples: Samples, appearance: Appearance, c: SqeConstants) -> tuple[Flags, Floats]:
    count, scratch = len(samples.length), np.empty(SAMPLES**2)
    false, mixed = np.zeros(count, np.bool_), np.zeros(count)
    for track, length in enumerate(samples.length):
        inside = scratch[: _distances(samples, appearance, track, track, scratch)]
        scattered = len(inside) == 0 or moments(inside)[1] > c.deviation**2
        false[track] = (length < c.short and scattered) or 3 * samples.real[track] < length
        # Where a share p of a track is another object, 2 p (1 - p) of its distances are in the far peak.
        far = 0.0 if false[track] else _far_peak(inside, c.mean_gap)
        mixed[track] = (1 - np.sqrt(max(1 - 2 * far, 0.0))) / 2
    return false, mixed


@kernel
def _test_pairs(samples: Samples, appearance: Appearance, pairs: Ints, c: SqeConstants) -> Floats:
    """For duplicates, the share of the distances between them that are close. Other pairs have -1."""
    scratch, close = np.empty(SAMPLES**2), np.empty(len(pairs))
    for index in range(len(pairs)):
        between = scratch[: _distances(samples, appearance, pairs[index, 0], pairs[index, 1], scratch)]
        close[index] = _count_close(between, c) / len(between) if _are_duplicates(between, c) else -1.0
    return close


@inline
def _distances(samples: Samples, appearance: Appearance, a: int, b: int, out: Floats) -> int:
    """Euclidean distances between two tracks' samples, or inside one track. Returns their number."""
    rows, count = samples.rows, 0
    for i in range(samples.start[a], samples.start[a + 1]):
        for j in range(i + 1 if a == b else samples.start[b], samples.start[b + 1]):
            cosine = cosine_distance(appearance, max(rows[i], rows[j]), min(rows[i], rows[j]))
            out[count] = np.sqrt(max(0.0, 2.0 * float(cosine)))
            count += 1
    return count


@inline
def _count_close(distances: Floats, c: SqeConstants) -> int:
    close = 0
    for distance in distances:
        close += distance < c.same_object
    return close


@inner
def _are_duplicates(distances: Floats, c: SqeConstants) -> bool:
    if not c.same_object:
        return _far_peak(distances, c.mean_gap) > 0
    close = _count_close(distances, c)
    if close < LEAST_SHARE * len(distances) or close < 2:  # too few for a peak: no fit is needed
        return False
    # The lower peak lies under the mean.
    return (
        moments(distances)[0] < c.same_object
        or mixture_of(distances, MAX_STEPS, TOLERANCE).low_mean < c.same_object
    )


@inner
def _far_peak(distances: Floats, mean_gap: float) -> float:
    """The share of the distances that is in a second peak, or 0 where there is only one."""
    least, most = np.inf, -np.inf
    for distance in distances:
        least, most = min(least, distance), max(most, distance)
    if len(distances) < 4 or most - least <= mean_gap:  # both means lie inside the range: no fit is needed
        return 0.0
    fit = mixture_of(distances, MAX_STEPS, TOLERANCE)
    return fit.high_share * (abs(fit.high_mean - fit.low_mean) > mean_gap)
