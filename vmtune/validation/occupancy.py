"""When a scene has objects in view. Time without any is no evidence for or against a setting."""

from dataclasses import dataclass

import numpy as np

from vmtune.arrays import Floats, Ints
from vmtune.scene import Role, Scene

BRIEF_FRAMES = 10
LONG_SHARE = 0.2
"""An empty stretch is long, and could fill a block, from this share of the frames that hold objects."""


@dataclass(frozen=True, eq=False)
class Occupancy:
    firsts: Ints
    stops: Ints
    """Each stretch with objects ends before this frame. Brief gaps do not end one."""
    long_gaps: list[tuple[int, int]]
    gap_starts: Floats
    """Where each long empty stretch lies, as a share of the time that is left without them."""
    gap_lengths: Floats
    """Their lengths, as shares of the scene."""

    @staticmethod
    def of(scene: Scene) -> Occupancy:
        """Objects are the labels, where a run reads them, and otherwise the detections."""
        labels = scene.labels
        frames = np.unique(
            scene.detections.frames if labels is None else labels.frames[labels.roles == Role.SCORED]
        )
        brief = max(BRIEF_FRAMES, 2 * (scene.stride if labels is None else labels.stride))
        breaks = np.flatnonzero(np.diff(frames) > brief)
        firsts, stops = np.append(frames[:1], frames[breaks + 1]), np.append(frames[breaks], frames[-1:]) + 1
        starts = np.append(0, stops)
        lengths = np.append(firsts, scene.length) - starts
        is_long = (lengths >= max(brief, LONG_SHARE * (stops - firsts).sum())) & bool(len(frames))
        starts, lengths = starts[is_long], lengths[is_long]
        positions = (starts - np.cumsum(lengths) + lengths) / (scene.length - lengths.sum())
        return Occupancy(
            firsts,
            stops,
            [*zip(starts.tolist(), (starts + lengths).tolist())],
            positions,
            lengths / scene.length,
        )

    def holds_objects(self, first: int, stop: int) -> bool:
        return bool(((self.firsts < stop) & (self.stops > first)).any())

    def busy_frames(self, frames: int) -> int:
        """The length without the long empty stretches, for a scene of so many frames that shows this video."""
        return round(frames * (1 - self.gap_lengths.sum()))

    def frame_at(self, busy_frame: float, frames: int) -> int:
        """The real frame after so many busy ones."""
        busy = self.busy_frames(frames)
        if round(busy_frame) >= busy:
            return frames
        return round(busy_frame) + round(frames * self.gap_lengths[self.gap_starts < busy_frame / busy].sum())
