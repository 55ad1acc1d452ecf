"""Running a tracker over one scene."""

from pathlib import Path

from vmtune.configs.choosing import choose_tracker, default_tracker
from vmtune.configs.scenes import source_for
from vmtune.errors import doubt
from vmtune.loading.sources import SceneSource, load, one_source
from vmtune.scene import Tracks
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
    for caveat in chosen.caveats(loaded):
        doubt(f"{loaded.name}: {caveat}")
    if chosen.needs_overlap and (problem := lack_of_overlap(loaded)):
        doubt(f"{loaded.name}: {problem}")
    if not chosen.given_values():
        chosen = chosen.fitted_to(Profile.of(loaded))
    tracks, scores = chosen.track(loaded), loaded.detections.scores
    if len(scores) and not len(tracks):
        settings = "".join(f"; {name} is {getattr(chosen, name):.4g}" for name in chosen.score_settings())
        doubt(
            f"{chosen.name} tracks nothing in {loaded.name}, where the highest score is {scores.max():.4g}{settings}"
        )
    return tracks


def uses_footage(tracker: Tracker) -> bool:
    """At its defaults, BoT-SORT takes embeddings and camera motion wherever there are any."""
    is_default_botsort = isinstance(tracker, BotSort) and not tracker.given_values()
    return (
        tracker.needs_embeddings or tracker.follows_camera or tracker.gains_from_footage or is_default_botsort
    )
