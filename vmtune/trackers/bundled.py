"""What vmtune's own trackers have in common: a kernel, tunable Kalman noise, and the steps around it."""

from typing import Annotated, ClassVar, Self

from vmtune.scene import Scene, Tracks
from vmtune.scene.profile import Profile
from vmtune.trackers.compiled import CompiledTracker
from vmtune.trackers.live import LiveTracker
from vmtune.trackers.ranges import Choice, Noise
from vmtune.trackers.steps import Steps


class BundledTracker(Steps, CompiledTracker):
    motion_noise: Noise = 1.0
    """Factor on the filter's process variance: higher follows turns sooner."""
    box_noise: Noise = 1.0
    """Factor on the filter's measurement variance: higher smooths boxes more."""
    follow_camera: Annotated[bool, Choice()] = False
    """Move tracks with the camera's motion. Searched where the footage shows a camera that moves."""

    follows_by_default: ClassVar[bool] = False

    @property
    def follows_camera(self) -> bool:
        return self.follow_camera

    def lacks(self, name: str) -> bool:
        return name not in self.model_fields_set if name == "follow_camera" else super().lacks(name)

    def fitted_to(self, profile: Profile) -> Self:
        fitted = super().fitted_to(profile)
        if profile.camera_moves and self.lacks("follow_camera"):
            return fitted.changed(follow_camera=self.follows_by_default)
        return fitted

    def track(self, scene: Scene) -> Tracks:
        return self.finished(super().track(scene), scene)

    def live(self) -> LiveTracker:
        self.refuse_looking_ahead()
        return super().live()
