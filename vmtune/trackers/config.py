"""Trackers by name, and their settings as YAML files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from vmtune.errors import InputError, unknown
from vmtune.scene import Scene
from vmtune.trackers.base import Tracker
from vmtune.trackers.bytetrack import BotSort, ByteTrack
from vmtune.trackers.deepsort import DeepSort
from vmtune.trackers.sort import Sort

FORMAT = 1
TRACKERS: dict[str, type[Tracker]] = {
    tracker.name: tracker for tracker in (Sort, DeepSort, ByteTrack, BotSort)
}


def make_tracker(name: str) -> Tracker:
    """A tracker at its defaults."""
    if name not in TRACKERS:
        raise unknown("tracker", name, TRACKERS)
    return TRACKERS[name]()


def candidate_trackers(
    tracker: str | Tracker | None,
    config: str | Path | None,
    *,
    has_embeddings: bool,
    target: str | None = None,
    offline: bool = False,
) -> list[Tracker]:
    """The baselines to search: one, or several for `auto`. The first is the one to beat."""
    if target is not None:
        raise unknown("target", target, [])
    named = None if tracker == "auto" else make_tracker(tracker) if isinstance(tracker, str) else tracker
    first = named or (DeepSort() if has_embeddings else Sort())
    if config is not None:
        first = read_config(config)
        if named is not None and named.name != first.name:
            raise InputError(f"{config} holds settings of {first.name}, not of {named.name}")
    others = [kind() for name, kind in TRACKERS.items() if tracker == "auto" and name != first.name]
    return [first, *(other for other in others if has_embeddings or not other.needs_embeddings)]


def resolve_tracker(
    tracker: str | Tracker | None, config: str | Path | None, scenes: Sequence[Scene]
) -> Tracker:
    """The tracker that the user named or configured; otherwise DeepSORT, or SORT without embeddings."""
    has_embeddings = all(scene.detections.embeddings is not None for scene in scenes)
    return candidate_trackers(tracker, config, has_embeddings=has_embeddings)[0]


def to_config(tracker: Tracker) -> dict[str, Any]:
    return {"format": FORMAT, "tracker": tracker.name, "parameters": tracker.model_dump()}


def from_config(config: Any) -> Tracker:
    if not isinstance(config, dict) or not isinstance(config.get("tracker"), str):
        raise InputError("a config needs a `tracker` key with the tracker's name")
    keys = ("format", "tracker", "parameters")
    for key in config.keys() - keys:
        raise unknown("key", key, keys)
    if config.get("format", FORMAT) != FORMAT:
        raise InputError(
            f"format {config['format']!r} is not the {FORMAT} that this vmtune reads: upgrade it"
        )
    parameters = config.get("parameters") or {}
    if not isinstance(parameters, dict):
        raise InputError("`parameters` must map names to values")
    return make_tracker(config["tracker"]).changed(**{str(key): value for key, value in parameters.items()})


def read_config(path: str | Path) -> Tracker:
    """The tracker that a `best.yaml` describes."""
    try:
        return from_config(yaml.safe_load(Path(path).read_bytes()))
    except (yaml.YAMLError, InputError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None


def config_text(tracker: Tracker) -> str:
    return yaml.safe_dump(to_config(tracker), sort_keys=False, allow_unicode=True)
