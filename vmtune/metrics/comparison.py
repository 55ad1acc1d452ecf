"""Tracks beside labels: the one matching that the diagnostic measures share, made when first needed."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from vmtune.arrays import NONE, Flags, Floats, Ints, Records
from vmtune.errors import InputError, unknown
from vmtune.kernels.jit import kernel
from vmtune.metrics.clear import follow_labels
from vmtune.metrics.matching import MATCH
from vmtune.metrics.overlaps import Overlaps, find_overlaps
from vmtune.scene import Labels, Tracks
from vmtune.scene.boxes import centres

MATCHES = ("iou", "centre")


@dataclass(frozen=True)
class Criteria:
    """Choices for the diagnostic measures. HOTA, CLEAR, Identity and VACE have none."""

    match: str = "iou"
    """`iou` of at least a half, or the label's `centre` inside the box."""
    miss_cost: float = 1.0
    false_cost: float = 1.0

    def __post_init__(self) -> None:
        if self.match not in MATCHES:
            raise unknown("way to match", self.match, MATCHES)
        if not (0 <= self.miss_cost < np.inf and 0 <= self.false_cost < np.inf):
            raise InputError("the costs of a miss and of a false box must be numbers from 0")


@dataclass(frozen=True, eq=False)
class Comparison:
    labels: Labels
    tracks: Tracks
    fps: float
    criteria: Criteria = Criteria()
    least_iou: float = 0.0

    def __post_init__(self) -> None:
        if (labelled := self.labels.labelled) is not None:
            object.__setattr__(self, "tracks", self.tracks.where(labelled[self.tracks.frames]).renumbered())

    def without_gaps(self) -> Comparison:
        """The labelled frames as a clip of their own, from which the figures are counted."""
        if self.labels.labelled is None:
            return self
        frames, fps = np.flatnonzero(self.labels.labelled), self.fps / self.labels.stride
        labels = replace(self.labels.on_frames(frames), labelled=None)
        return replace(self, labels=labels, tracks=self.tracks.on_frames(frames), fps=fps)

    @cached_property
    def overlaps(self) -> Overlaps:
        return find_overlaps(self.labels, self.tracks, self.least_iou)

    @cached_property
    def may_match(self) -> Flags:
        """Whether each pair overlaps enough."""
        pairs = self.overlaps.pairs
        if self.criteria.match == "iou":
            return pairs["iou"] >= MATCH
        label, track = self.boxes_of(pairs)
        return (np.abs(centres(label) - centres(track)) - track[:, 2:] / 2).max(axis=1) <= 0

    @cached_property
    def matches(self) -> Records:
        """The pairs that CLEAR's rule chooses: one to one, and keeping the last frame's where it can."""
        pairs = self.overlaps.pairs
        gated = pairs.copy()
        if self.criteria.match == "centre":
            gated["iou"] = self.may_match * (1 + pairs["iou"]) / 2
        partner = follow_labels(self.overlaps._replace(pairs=gated))[3]
        return pairs[partner[pairs["label"]] == pairs["track"]]

    @cached_property
    def follower(self) -> Ints:
        """For each label row, the identity of the track that is matched to it."""
        follower = np.full(len(self.labels), NONE)
        follower[self.matches["label"]] = self.tracks.identity[self.matches["track"]]
        return follower

    @cached_property
    def label_rows(self) -> Ints:
        """The label rows that count, identity by identity and then in time."""
        return _by_identity(self.labels, self.overlaps.labels.weight)

    @cached_property
    def track_rows(self) -> Ints:
        return _by_identity(self.tracks, self.overlaps.tracks.weight)

    @cached_property
    def together(self) -> Floats:
        """For each link, the frames that hold both its label and its track."""
        return _frames_together(self.overlaps)

    def boxes_of(self, pairs: Records) -> tuple[Floats, Floats]:
        return self.labels.boxes[pairs["label"]], self.tracks.boxes[pairs["track"]]

    def per_link(self, pairs: Records, values: Floats | None = None) -> Floats:
        return np.bincount(pairs["link"], values, len(self.overlaps.links)).astype(np.float64)

    def best_links(self, weights: Floats) -> Ints:
        """Choose the heaviest link of each label that has one of some weight."""
        order = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
        return order[np.unique(self.overlaps.links["label"][order], return_index=True)[1]]


def _by_identity(rows: Tracks, weights: Floats) -> Ints:
    counted = np.flatnonzero(weights)
    return counted[np.argsort(rows.identity[counted], kind="stable")]


@kernel
def _frames_together(overlaps: Overlaps) -> Floats:
    labels, tracks = overlaps.labels, overlaps.tracks
    together, last_seen = np.zeros(len(overlaps.links)), np.full(len(labels.size), NONE)
    for frame in range(len(overlaps.start) - 1):
        for row in range(labels.start[frame], labels.start[frame + 1]):
            if labels.weight[row] > 0:
                last_seen[labels.identity[row]] = frame
        for row in range(tracks.start[frame], tracks.start[frame + 1]):
            link = overlaps.last_link[tracks.identity[row]]
            while link != NONE and tracks.weight[row] > 0:
                together[link] += last_seen[overlaps.links[link].label] == frame
                link = overlaps.links[link].next
    return together
