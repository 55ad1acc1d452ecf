"""The moments of the offline tracks that are most worth checking by eye."""

from dataclasses import dataclass

import numpy as np

from vmtune.arrays import Floats
from vmtune.quality.reference import Reference
from vmtune.scene import Scene

SECONDS, MOST = 2.0, 5
LOOSE_END = 0.3  # the chance that a track which starts or stops in plain view goes on under another id


@dataclass(frozen=True)
class Moment:
    first_frame: int
    """Frames count from 1."""
    last_frame: int
    ids: tuple[int, ...]
    """The tracks in doubt, the most doubtful first."""
    boxes_at_stake: float
    """How many boxes a check is expected to give their right id."""


def moments_to_check(scene: Scene, reference: Reference) -> list[Moment]:
    """List the moments most worth checking, with the most valuable first."""
    tracks, stakes = reference.tracks, _stakes(scene, reference)
    span = min(max(1, round(SECONDS * scene.fps)), scene.length)
    moments: list[Moment] = []
    sizes = np.bincount(tracks.identity)
    while len(moments) < MOST and stakes.any():
        # A tapered window puts the doubtful frames in the middle, with footage either side to judge by.
        worth = np.convolve(np.bincount(tracks.frames, stakes, scene.length), np.kaiser(span, 1), "valid")
        first = int(worth.argmax())
        rows = slice(tracks.start[first], tracks.start[first + span])
        # However many of its links are wrong, a track keeps its id on about half of its boxes.
        by_track = np.minimum(np.bincount(tracks.identity[rows], stakes[rows], len(sizes)), sizes / 2)
        worst = np.argsort(-by_track)[: min(3, (by_track > by_track.max() / 5).sum())]
        moments.append(
            Moment(first + 1, first + span, tuple(tracks.ids[worst].tolist()), float(by_track.sum()))
        )
        stakes[rows] = 0
    return sorted(moments, key=lambda moment: -moment.boxes_at_stake)


def _stakes(scene: Scene, reference: Reference) -> Floats:
    """A wrong link spoils the shorter side of its track."""
    tracks = reference.tracks
    order, sizes = np.argsort(tracks.identity, kind="stable"), np.bincount(tracks.identity)
    before = np.empty(len(tracks))
    before[order] = np.arange(len(tracks)) - (np.cumsum(sizes) - sizes)[tracks.identity[order]]
    after = sizes[tracks.identity] - before
    is_end = ((before == 0) | (after == 1)) & (tracks.frames > 0) & (tracks.frames < scene.length - 1)
    low, size = tracks.boxes[:, :2], tracks.boxes[:, 2:]
    in_view = np.minimum(low, (scene.size or np.inf) - low - size).min(axis=1) > size[:, 0] / 2
    links = reference.doubt[reference.shown] * np.minimum(before, after)
    return links + LOOSE_END * (is_end & in_view) * sizes[tracks.identity] / 2
