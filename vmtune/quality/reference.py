"""A scene's offline tracks, which stand in for labels: the linking engine with the whole clip in view.

It runs from the last frame to the first. Running forwards, it would share the mistakes of `adaptive`, and flatter it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vmtune.arrays import NONE, Flags, Floats
from vmtune.linking.engine import Linker, Policy
from vmtune.linking.frames import Frames
from vmtune.linking.hindsight.history import LONGEST_DELAY
from vmtune.linking.hindsight.joining import link_doubts
from vmtune.linking.network import Networks, fitted_networks
from vmtune.scene import Labels, Scene, Tracks, number_ids
from vmtune.scene.boxes import number_as_shown
from vmtune.scene.stepping import Carried, stepped, with_own_classes

LEAST_CHANCE = 0.03
"""Boxes under it cost time, and change no score."""
SHOWN_CHANCE = 0.5
POLICY = Policy(LEAST_CHANCE, LEAST_CHANCE, delay=LONGEST_DELAY)


def linker_for(scene: Scene, policy: Policy, networks: Networks | None) -> Linker:
    """A rate so low that the delay is under a frame would leave no history."""
    return Linker(networks or fitted_networks(), max(scene.fps, 1 / LONGEST_DELAY), policy)


class Census(NamedTuple):
    """Sums over the frames whose objects a person counted, each weighed against its chance of being drawn."""

    frames: int = 0
    objects: float = 0.0
    expected: float = 0.0
    """By the reference."""
    surplus: float = 0.0
    """What it expected beyond the count."""


class Answered(NamedTuple):
    """What a person's answers add to a reference."""

    used: int = 0
    census: Census = Census()
    has_real: bool = False
    """Whether they say of any box if it is real."""


@dataclass(frozen=True, eq=False)
class Reference:
    likeliest: Labels
    """A box's weight is its chance of being real, and its `source` is its track's nearest detection."""
    detected: Flags
    """Whether that detection is in the box's own frame."""
    doubt: Floats
    """The chance that the link from each box to the next of its track is wrong. A pass forwards leaves it at 0."""
    answered: Answered = Answered()  # noqa: RUF009 (it is immutable)

    @staticmethod
    def of(scene: Scene, networks: Networks | None = None, *, forwards: bool = False) -> Reference:
        if (seen := stepped(scene)) is not scene:
            return Reference.of(seen, networks, forwards=forwards).carried_through(scene)
        linker, count = linker_for(scene, POLICY, networks), len(scene.detections)
        if forwards:
            linked = linker.link_clip(Frames.of(scene).forwards())
            doubt = np.zeros(len(linked.ids))
        else:
            linked = linker.link_clip(Frames.of(scene).backwards(), count)
            doubt = (link_doubts(linker.history)[linked.source] * linked.is_seen)[::-1]
            linked = linked.reversed(count)
        tracks = Tracks(
            start=linked.start,
            boxes=linked.boxes,
            source=linked.source,
            classes=None if scene.detections.classes is None else linked.classes,
            **number_ids(linked.ids),
        )
        return Reference(Labels.of(tracks, (1 + np.tanh(linked.odds / 2)) / 2), linked.is_seen, doubt)

    def carried_through(self, scene: Scene) -> Reference:
        boxes = with_own_classes(self.likeliest, scene)
        carried = Carried.of(boxes, scene, looks_ahead=True)
        rows, is_stepped = carried.rows, carried.is_stepped
        return Reference(
            carried.applied_to(boxes), self.detected[rows] & is_stepped, self.doubt[rows] * is_stepped
        )

    def opening(self, length: int) -> Reference:
        boxes = self.likeliest.clip(0, length)
        return Reference(
            boxes,
            self.detected[: len(boxes)],
            self.doubt[: len(boxes)],
            self.answered,
        )

    @property
    def shown(self) -> Flags:
        return self.likeliest.weights >= SHOWN_CHANCE

    @cached_property
    def tracks(self) -> Tracks:
        """The likeliest links, without the doubtful boxes."""
        kept = self.likeliest.where(self.shown)
        return Tracks(
            start=kept.start,
            boxes=kept.boxes,
            classes=kept.classes,
            **number_as_shown(kept.identity),
            source=np.where(self.detected[self.shown], kept.source, NONE),  # type: ignore[arg-type]
        )
