"""What vmtune's own trackers have in common: a kernel, tunable Kalman noise, and the steps around it."""

from vmtune.errors import InputError
from vmtune.scene import Scene, Tracks
from vmtune.trackers.compiled import CompiledTracker
from vmtune.trackers.live import LiveTracker
from vmtune.trackers.ranges import Noise
from vmtune.trackers.steps import OFFLINE, Steps


class BundledTracker(Steps, CompiledTracker):
    motion_noise: Noise = 1.0
    """Factor on the filter's process variance: higher follows turns sooner."""
    box_noise: Noise = 1.0
    """Factor on the filter's measurement variance: higher smooths boxes more."""

    def track(self, scene: Scene) -> Tracks:
        return self.finished(super().track(scene), scene)

    def live(self) -> LiveTracker:
        if ahead := [name for name in OFFLINE if getattr(self, name)]:
            raise InputError(
                f"a live tracker cannot look ahead, as {', '.join(ahead)} would: tune without --offline"
            )
        return super().live()
