"""Running a tracker over one scene."""

from pathlib import Path

from vmtune.formats.sources import SceneSource, load_scene
from vmtune.scene import Tracks
from vmtune.scene.profile import Profile
from vmtune.trackers import Tracker
from vmtune.trackers.config import resolve_tracker


def track(
    scene: SceneSource,
    tracker: str | Tracker | None = None,
    *,
    config: str | Path | None = None,
    target: str | None = None,
) -> Tracks:
    """Track a scene with a tracker's defaults, with the given settings, or with those of a `best.yaml`."""
    loaded = load_scene(scene, labels=False)
    return resolve_tracker(tracker, config, [loaded], target).fitted_to(Profile.of(loaded)).track(loaded)
