"""ByteTrack (Zhang et al., ECCV 2022) and BoT-SORT (Aharon et al., 2022), on the kernel in `byte`."""

from typing import Annotated, Self

from pydantic import Field

from vmtune.scene.profile import Profile
from vmtune.trackers.core.bundled import BundledTracker
from vmtune.trackers.core.byte import MEMORY, ByteSettings, run_byte
from vmtune.trackers.core.engine import Values
from vmtune.trackers.core.state import Memory
from vmtune.trackers.motion.switched import XYWH
from vmtune.trackers.ranges import Choice, Count, Distances, IfSet, Lifetime, Scores, Search, Share
from vmtune.trackers.steps.bridging import BRIDGING


class ByteTrack(BundledTracker):
    """Matches strong detections by overlap, then keeps the tracks left over alive on weak ones."""

    name = "bytetrack"
    kernel = run_byte

    min_score: Annotated[float | None, Scores(0, 0.5)] = 0.1
    """Least score of a weak detection; none keeps them all."""
    high_score: Annotated[float, Scores(0, 0.8)] = 0.6
    """Least score of a strong detection."""
    birth_score: Annotated[float, Scores()] = 0.7
    """Least score of a strong detection that starts a track."""
    min_iou: Annotated[Share, Search(0.02, 0.6)] = 0.2
    """Least overlap with a strong detection."""
    min_iou_weak: Annotated[Share, Search(0.1, 0.8)] = 0.5
    """Least overlap with a weak detection."""
    min_iou_tentative: Annotated[Share, Search(0.05, 0.7)] = 0.3
    """Least overlap for a track that is not yet confirmed."""
    fuse_score: Annotated[bool, Choice()] = True
    """Multiply the overlap with a strong detection by its score."""
    max_age: Annotated[Count, Field(ge=0), Lifetime(0.1, 8)] = 30
    """Frames that a confirmed track waits for a box."""
    min_hits: Annotated[Count, Field(ge=2), Search(2, 6)] = 2
    """Detections in a row that confirm a track."""

    def kernel_values(self) -> Values:
        own = {name: value for name, value in vars(self).items() if name in ByteSettings._fields}
        same: Values = {
            "weak_below": self.high_score,
            "fuse_tentative": self.fuse_score,
            "velocity_noise": self.motion_noise,
        }
        return ByteSettings(**own | same)._asdict() | {name: getattr(self, name) for name in BRIDGING}

    @property
    def kernel_memory(self) -> Memory:
        return MEMORY


class BotSort(ByteTrack):
    """ByteTrack with a filter on width and height, and appearance where the scene has embeddings."""

    name = "botsort"
    follows_by_default = True

    max_cosine: Annotated[float | None, Field(ge=0, le=2), Distances(0.1, 1.2), IfSet()] = None
    """Greatest cosine distance at which appearance counts. With embeddings, the default is 0.5."""
    close_iou: Annotated[Share, Search(0.02, 0.7)] = 0.5
    """Least overlap at which appearance counts."""

    def searched(self) -> dict[str, Search | Choice]:
        unused = "close_iou" if self.max_cosine is None else None
        return {name: mark for name, mark in super().searched().items() if name != unused}

    def fitted_to(self, profile: Profile) -> Self:
        fitted = super().fitted_to(profile)
        if profile.negative_distance is None or "max_cosine" in self.model_fields_set:
            return fitted
        return fitted.changed(max_cosine=0.5)

    @property
    def kernel_memory(self) -> Memory:
        return MEMORY._replace(embeddings=self.max_cosine is not None, averages=bool(self.max_cosine))

    def kernel_values(self) -> Values:
        return super().kernel_values() | {"model": XYWH}
