"""Running a tracker over one scene."""

from pathlib import Path

from vmtune.configs.choosing import choose_tracker, default_tracker
from vmtune.configs.scenes import source_for
from vmtune.errors import doubt
from vmtune.loading.sources import SceneSource, load, one_source
from vmtune.scene import Scene, Tracks
from vmtune.scene.checks import lack_of_overlap
from vmtune.scene.profile import Profile
from vmtune.trackers import BotSort, Tracker


def track(
    scene: SceneSource,
    tracker: str | Tracker | None = None,
    *,
    config: str | Path | None = None,
    target: str | None = None,
    allow_code: bool = False,
) -> Tracks:
    """Track one scene.

    Args:
        scene: A scene's folder, its `SceneFiles`, or a loaded scene.
        tracker: Settings, or a name or `file.py:Class` for defaults that suit the scene's scores.
            By default it is `adaptive`.
        config: A file of settings, such as a run's `best.yaml`.
        target: The library to track as. The config may then be that library's own.
        allow_code: Run the Python file that the config names.

    Returns:
        The tracks, which `write_tracks` saves and `evaluate` scores.

    Example:
        >>> tracks = vmtune.track("SCENE", config="run/best.yaml")
    """
    chosen = choose_tracker(tracker, config, target=target, allow_code=allow_code) or default_tracker()
    loaded = load(source_for(chosen, one_source(scene)), labels=False, analyse=uses_footage(chosen))
    chosen = ready_for(chosen, loaded)
    tracks = chosen.track(loaded)
    if not len(tracks):
        doubt_no_tracks(chosen, loaded)
    return tracks


def ready_for(tracker: Tracker, scene: Scene, profile: Profile | None = None) -> Tracker:
    """Say what the scene lacks, and fit a tracker without settings to it."""
    for caveat in tracker.caveats(scene):
        doubt(f"{scene.name}: {caveat}")
    if tracker.needs_overlap and (problem := lack_of_overlap(scene)):
        doubt(f"{scene.name}: {problem}")
    return tracker if tracker.given_values() else tracker.fitted_to(profile or Profile.of(scene))


def doubt_no_tracks(tracker: Tracker, scene: Scene) -> None:
    if len(scores := scene.detections.scores):
        settings = "".join(f"; {name} is {getattr(tracker, name):.4g}" for name in tracker.score_settings())
        doubt(
            f"{tracker.name} tracks nothing in {scene.name}, where the highest score is {scores.max():.4g}{settings}"
        )


def uses_footage(tracker: Tracker) -> bool:
    """At its defaults, BoT-SORT takes embeddings and camera motion wherever there are any."""
    is_default_botsort = isinstance(tracker, BotSort) and not tracker.given_values()
    uses_embeddings = tracker.needs_embeddings or tracker.gains_from_footage or tracker.uses_reid
    return uses_embeddings or tracker.follows_camera or is_default_botsort
