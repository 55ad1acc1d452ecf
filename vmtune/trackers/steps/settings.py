"""The settings of the steps around a tracker, and the order in which they run."""

from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

from vmtune.arrays import Flags
from vmtune.errors import InputError
from vmtune.scene import Scene, Tracks
from vmtune.trackers.core.state import ClipArrays
from vmtune.trackers.ranges import (
    PARAMETERS,
    Count,
    Distances,
    Heights,
    IfSet,
    Scores,
    Search,
    Seconds,
    Share,
)
from vmtune.trackers.steps.filters import filtered
from vmtune.trackers.steps.merging import merged
from vmtune.trackers.steps.repairs import filled, without_short

OFFLINE = ("merge_distance", "min_length", "max_gap")


class Steps(BaseModel):
    """At their defaults, the steps change nothing."""

    model_config = PARAMETERS

    min_score: Annotated[float | None, Scores()] = None
    """Least score of a detection; none keeps them all."""
    min_height: Annotated[float | None, Field(ge=0), Heights(0.05, 0.8, log=True)] = None
    """Least height of a detection, in pixels; none keeps them all."""
    # The range is cut at 1, so a third of it means "off", and a search starts there.
    max_overlap: Annotated[Share, Search(0.5, 1.25)] = 1.0
    """Greatest share of a detection that a stronger one may cover; 1 keeps them all."""
    max_coast: Annotated[Count, Field(ge=0), Seconds(0, 1.5, log=False)] = 0
    """Frames for which a missed object is still shown, where its velocity takes it."""
    relink_wait: Annotated[Count, Field(ge=0), Seconds(0, 5, log=False)] = 0
    """Frames for which a missed object may pass its id to a track that appears on its path."""
    relink_reach: Annotated[float, Field(ge=0), Search(0.1, 1)] = 0.5
    """How far a new track may be from a missed object's path and size, in box sizes."""
    merge_distance: Annotated[float | None, Field(ge=0, le=2), Distances(0, 0.8), IfSet()] = None
    """Offline: greatest cosine distance at which a track continues one that has ended."""
    min_length: Annotated[int | None, Field(ge=0, le=10**9), Seconds(0.03, 2), IfSet()] = None
    """Offline: tracks with fewer boxes are dropped."""
    max_gap: Annotated[int | None, Field(ge=0, le=10**9), Seconds(0.1, 6), IfSet()] = None
    """Offline: gaps of up to so many frames are filled with straight lines."""

    def filtered_clip(self, clip: ClipArrays) -> ClipArrays:
        """Apply the size and overlap filters. Comparing scores is left to the tracker, which does it anyway."""
        return filtered(clip, self.min_height or 0.0, self.max_overlap)

    def kept(self, clip: ClipArrays) -> Flags:
        """The detections that pass all three filters."""
        return self.filtered_clip(clip).scores >= (-np.inf if self.min_score is None else self.min_score)

    def looking_ahead(self) -> list[str]:
        return [name for name in OFFLINE if getattr(self, name)]

    def refuse_looking_ahead(self) -> None:
        if ahead := self.looking_ahead():
            raise InputError(
                f"a live tracker cannot look ahead, as {', '.join(ahead)} would: tune without --offline"
            )

    def repaired(self, tracks: Tracks, scene: Scene) -> Tracks:
        if self.merge_distance:
            tracks = merged(tracks, scene, self.merge_distance)
        if self.min_length:
            tracks = without_short(tracks, self.min_length)
        if self.max_gap:
            tracks = filled(tracks, self.max_gap)
        return tracks
