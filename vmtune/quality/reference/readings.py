"""Plausible readings of a scene: the same boxes, with doubtful links and doubtful objects decided in several ways."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from vmtune.arrays import NONE, Flags, Floats, Ints
from vmtune.quality.reference.candidates import Candidates
from vmtune.quality.reference.evidence import Evidence
from vmtune.quality.reference.network import Networks, chance, fitted_networks
from vmtune.quality.reference.stages import Groundwork, Judge
from vmtune.scene import Labels, Scene, Tracks, number_ids

OTHER_READINGS = 5
WAVER = 0.8  # standard deviation of what is added to a link's log odds
RECONSIDERED = 0.5  # times a link's doubt: the chance that a reading decides it again
LENIENCY = 1.0  # the most that a reading adds to, or takes from, the log odds that boxes are real
LEAST_CHANCE = 0.03  # boxes under it cost time, and change no score
SHOWN_CHANCE = 0.45


@dataclass(frozen=True, eq=False)
class Reference:
    """A box's weight is its chance of being real."""

    likeliest: Labels
    """`source` is the detection that each box was drawn from: its own, or the last before a gap."""
    detected: Flags
    doubt: Floats
    """For each box, the chance that its link to the box before is wrong."""
    groundwork: Groundwork | None
    """None for a scene without detections."""
    networks: Networks

    @staticmethod
    def of(scene: Scene, networks: Networks | None = None) -> "Reference":
        networks = networks or fitted_networks()
        if not len(scene.detections):
            none = np.empty(0, np.int64)
            empty = Tracks(
                start=scene.detections.start, boxes=np.empty((0, 4)), source=none, **number_ids(none)
            )
            return Reference(Labels.of(empty), none > 0, np.empty(0), None, networks)
        evidence = Evidence.of(scene)
        groundwork = Groundwork.of(evidence, Judge(networks))
        drawing, log_odds = groundwork.finish(Judge(networks))
        weights = chance(log_odds)
        tracks = drawing.tracks.where(weights[drawing.tracks.source] >= LEAST_CHANCE)
        drawn = tracks.source
        source = evidence.rows[drawing.pieces.rows[drawing.before[drawn]]]
        classes = None if scene.detections.classes is None else scene.detections.classes[source]
        likeliest = Labels.of(replace(tracks, source=source, classes=classes), weights[drawn])
        doubt = drawing.pieces.doubt[drawing.before] * drawing.detected
        return Reference(likeliest, drawing.detected[drawn], doubt[drawn], groundwork, networks)

    @property
    def shown(self) -> Flags:
        return self.likeliest.weights >= SHOWN_CHANCE

    @cached_property
    def tracks(self) -> Tracks:
        """The best offline tracks: the likeliest reading, less its doubtful boxes."""
        kept = self.likeliest.where(self.shown)
        identity = number_ids(kept.identity)["identity"]
        return Tracks(
            start=kept.start,
            boxes=kept.boxes,
            classes=kept.classes,
            identity=identity,
            ids=np.arange(identity.max(initial=-1) + 1) + 1,
            source=np.where(self.detected[self.shown], kept.source, NONE),  # type: ignore[arg-type]
        )

    @cached_property
    def readings(self) -> list[Labels]:
        """The likeliest first."""
        random, weights = np.random.default_rng(0), self.likeliest.weights
        others = [
            replace(
                self.likeliest,
                **number_ids(self._relinked(random)),
                weights=weights * odds / (1 + weights * (odds - 1)),
            )
            for odds in np.exp(np.linspace(-LENIENCY, LENIENCY, OTHER_READINGS))
        ]
        return [self.likeliest, *others]

    def _relinked(self, random: np.random.Generator) -> Ints:
        if self.groundwork is None:
            return self.likeliest.identity
        doubt, detections = self.groundwork.likely.doubt, self.groundwork.known.evidence.rows
        pieces = self.groundwork.linked(
            _Wavering(self.networks, random), random.random(len(doubt)) < RECONSIDERED * doubt
        )
        # A detection that this reading drops, as an overlap of two pieces, goes with the one before it.
        owner = np.full(detections[-1] + 1, -1)
        owner[detections[pieces.rows]] = pieces.owner
        identity, order = owner[self.likeliest.source], np.argsort(self.likeliest.identity, kind="stable")
        identity[order] = identity[
            order[np.maximum.accumulate(np.arange(len(order)) * (identity[order] >= 0))]
        ]
        return identity


@dataclass(frozen=True)
class _Wavering(Judge):
    random: np.random.Generator

    def same(self, pairs: Candidates) -> Floats:
        return super().same(pairs) + self.random.normal(0, WAVER, len(pairs.earlier))
