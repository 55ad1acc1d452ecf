"""Trackers' settings as files, and the choice of what to tune."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from vmtune.errors import InputError, notice, unknown
from vmtune.scene import Scene
from vmtune.trackers.base import Tracker
from vmtune.trackers.catalogue import TRACKERS as TRACKERS
from vmtune.trackers.catalogue import catalogue
from vmtune.trackers.catalogue import make_tracker as make_tracker
from vmtune.trackers.steps import Steps

FORMAT = 1
KEYS = ("format", "tracker", "target", "digest", "embedder", "parameters")


def candidate_trackers(
    tracker: str | Tracker | None,
    config: str | Path | None,
    *,
    has_embeddings: bool,
    target: str | None = None,
    offline: bool = False,
) -> list[Tracker]:
    """The baselines to search: one, or several for `auto`. The first is the one to beat."""
    first = _baseline(None if tracker == "auto" else tracker, config, target, has_embeddings)
    found = [first]
    if tracker == "auto":
        others = (kind() for name, kind in catalogue(first.target).items() if name != first.name)
        found += [other for other in others if has_embeddings or not other.needs_embeddings]
    if not offline:
        return found
    if first.target:
        raise InputError(f"{first.target} has no offline steps to export: leave out --offline")
    return [
        one.with_offline_steps(has_embeddings=has_embeddings) if isinstance(one, Steps) else one
        for one in found
    ]


def _baseline(
    tracker: str | Tracker | None, config: str | Path | None, target: str | None, has_embeddings: bool
) -> Tracker:
    if config is not None:
        chosen = read_config(
            config, target=target, name=tracker.name if isinstance(tracker, Tracker) else tracker
        )
        named = make_tracker(tracker, chosen.target) if isinstance(tracker, str) else tracker
        if named is not None and named.name != chosen.name:
            raise InputError(f"{config} holds settings of {chosen.name}, not of {named.name}")
    elif isinstance(tracker, Tracker):
        chosen = tracker
    else:
        usual = next(iter(catalogue(target))) if target else "deepsort" if has_embeddings else "bytetrack"
        chosen = make_tracker(tracker or usual, target)
    if target is not None and chosen.target != target:
        raise InputError(f"the baseline is the {chosen.name} of {chosen.target or 'vmtune'}, not of {target}")
    if left_out := chosen.left_out():
        notice(f"{chosen.name} is run as if {' and '.join(left_out)} were off; an export keeps what you set")
    return chosen


def resolve_tracker(
    tracker: str | Tracker | None,
    config: str | Path | None,
    scenes: Sequence[Scene],
    target: str | None = None,
) -> Tracker:
    """The tracker that the user named or configured; otherwise DeepSORT, or ByteTrack without embeddings."""
    if tracker == "auto":
        raise InputError(
            "auto is a search among trackers: run `vmtune tune --tracker auto`, and use its best.yaml"
        )
    has_embeddings = all(scene.detections.embeddings is not None for scene in scenes)
    return candidate_trackers(tracker, config, has_embeddings=has_embeddings, target=target)[0]


def to_config(tracker: Tracker) -> dict[str, Any]:
    return {"format": FORMAT, **tracker.origin(), "parameters": tracker.model_dump()}


def from_config(config: Any) -> Tracker:
    for key in sorted(config.keys() - KEYS, key=str) if isinstance(config, dict) else ():
        raise InputError(f"{unknown('key', key, KEYS)} (a library's own config needs --target)")
    if not isinstance(config, dict) or not isinstance(config.get("tracker"), str):
        raise InputError(
            "a config needs a `tracker` key with the tracker's name; a library's own needs --target"
        )
    if config.get("format", FORMAT) != FORMAT:
        raise InputError(
            f"format {config['format']!r} is not the {FORMAT} that this vmtune reads: upgrade it"
        )
    parameters = config.get("parameters") or {}
    if not isinstance(parameters, dict):
        raise InputError("`parameters` must map names to values")
    tracker = make_tracker(config["tracker"], str(config["target"]) if config.get("target") else None)
    if "digest" in config and str(config["digest"]) != tracker.origin().get("digest"):
        notice(f"the code of {tracker.name} has changed since these settings were written")
    return tracker.changed(**{str(key): value for key, value in parameters.items()})


def from_library_config(config: dict[Any, Any], target: str, name: str | None) -> Tracker:
    """Keys that the file leaves out take the library's defaults, whatever the scene's scores."""
    values = _plain_values(config)
    if "tracker_type" in values and target != "ultralytics":
        raise InputError(f"tracker_type marks it as a config of ultralytics, not of {target}")
    name = values.pop("tracker_type", None) or values.pop("tracker", None) or name
    if name is None:
        shared = {name: len(values.keys() & kind.model_fields) for name, kind in catalogue(target).items()}
        name, *rivals = [name for name, count in shared.items() if count == max(shared.values())]
        if rivals:
            raise InputError(f"its keys fit {name} and {' and '.join(rivals)}: name one with --tracker")
    tracker = make_tracker(str(name), target)
    return tracker.changed(**tracker.library_defaults() | values)


def _plain_values(config: dict[Any, Any]) -> dict[str, Any]:
    """boxmot's packaged configs give each value as a `default`, with the keys that it `activates` below it."""
    values = {}
    for key, value in config.items():
        described = isinstance(value, dict) and "default" in value
        values[str(key)] = value["default"] if described else value
        if described and isinstance(value.get("activates"), dict):
            values |= _plain_values(value["activates"])
    return values


def read_config(path: str | Path, *, target: str | None = None, name: str | None = None) -> Tracker:
    """The tracker that a `best.yaml` describes, or a config of the `target` library."""
    parse: Any = json.loads if Path(path).suffix.lower() == ".json" else yaml.safe_load
    try:
        config = parse(Path(path).read_bytes())
        if isinstance(config, dict) and not config.keys() & {"format", "parameters"}:
            target = target or ("ultralytics" if "tracker_type" in config else None)
            if target is not None:
                return from_library_config(config, target, name)
        return from_config(config)
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None


def config_embedder(path: str | Path) -> Any:
    """The record of the embedder that a config's thresholds belong to, or None."""
    with suppress(yaml.YAMLError, ValueError, AttributeError):  # `read_config` names these faults
        return yaml.safe_load(Path(path).read_bytes()).get("embedder")
    return None


def config_text(tracker: Tracker, embedder: dict[str, Any] | None = None) -> str:
    config = to_config(tracker) | ({"embedder": embedder} if embedder and tracker.needs_embeddings else {})
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True)
