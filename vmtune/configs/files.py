"""A tracker's settings as a config, in vmtune's form or a library's. Parsing one runs no code."""

from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import PlainSerializer, PlainValidator, ValidationInfo

from vmtune.configs.names import catalogue, make_tracker, names_code, with_code
from vmtune.documents import read_yaml
from vmtune.errors import InputError, unknown
from vmtune.records import validated
from vmtune.targets import LIBRARIES
from vmtune.targets.direct import stand_in
from vmtune.trackers import Tracker
from vmtune.trackers.core.conditions import Conditions
from vmtune.trackers.user.unloaded import UnloadedTracker

FORMAT = 2
"""Format 2 adds `tuned_for` and what was learned. A config without those is written as format 1."""
Plain = bool | int | float | str | None
LEARNED = ("calibration", "conventions")
KEYS = ("format", "tracker", "target", "digest", "parameters", "tuned_for", "embedder", *LEARNED)


def read_config(
    path: str | Path, *, target: str | None = None, name: str | None = None, allow_code: bool = False
) -> Tracker:
    """Read a `best.yaml`, or a library's own config.

    Args:
        path: The file. Parameters that it leaves out have their defaults, whatever the scene.
        target: The library whose config it is. Ultralytics' is known without this.
        name: The tracker, where a library's config fits several; or your own as `file.py:Class`.
        allow_code: Run the Python file that the config names.

    Returns:
        The tracker with those settings.

    Example:
        >>> live = vmtune.read_config("run/best.yaml").live()
    """
    named = make_tracker(name) if name and names_code(name) else None
    return with_code(parse_config(path, target, name), named=named, allow_code=allow_code)


def parse_config(path: str | Path, target: str | None = None, name: str | None = None) -> Tracker:
    """A user's tracker stays unloaded."""
    config = read_yaml(Path(path))
    try:
        is_foreign = isinstance(config, dict) and not config.keys() & {"format", "parameters"}
        if is_foreign and (library := _library_of(config, target)):
            return _from_library_config(config, library, name)
        return from_config(config)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def config_text(tracker: Tracker) -> str:
    """Lists, such as a size, are written on one line."""
    return "".join(
        yaml.safe_dump(
            {key: value},
            sort_keys=False,
            allow_unicode=True,
            default_flow_style=None if key in ("tuned_for", *LEARNED) else False,
        )
        for key, value in to_config(tracker).items()
    )


def to_config(tracker: Tracker) -> dict[str, Any]:
    config = {"format": 1, **tracker.origin(), "parameters": tracker.model_dump()}
    if tracker.tuned_for:
        conditions = tracker.tuned_for.model_dump(mode="json", exclude_defaults=True)
        embedder = conditions.pop("embedder", None)
        config |= {"format": FORMAT, "tuned_for": conditions} if conditions else {}
        config |= {"embedder": embedder} if embedder else {}
    for name, learned in tracker.learned_values().items():
        config |= {"format": FORMAT, name: learned.model_dump(mode="json", exclude_none=True)}
    return config


def from_config(config: Any) -> Tracker:
    for key in sorted(config.keys() - KEYS, key=str) if isinstance(config, dict) else ():
        raise InputError(f"{unknown('key', key, KEYS)} (a library's own config needs --target)")
    if not isinstance(config, dict) or not isinstance(name := config.get("tracker"), str):
        raise InputError(
            "a config needs a `tracker` key with the tracker's name; a library's own needs --target"
        )
    if config.get("format", FORMAT) not in range(1, FORMAT + 1):
        raise InputError(f"format {config['format']!r} is not one that this vmtune reads: upgrade it")
    if not isinstance(parameters := config.get("parameters") or {}, dict):
        raise InputError("`parameters` must map names to values")
    parameters = {str(key): value for key, value in parameters.items()}
    conditions = _conditions(config)
    if names_code(name):
        stored = {
            "spec": name,
            "digest": config.get("digest") and str(config["digest"]),
            "stored": parameters,
        }
        return validated(UnloadedTracker, stored | {"tuned_for": conditions})
    tracker = _stored_kind(name, str(config["target"]) if config.get("target") else None, parameters)
    learned = {name: config[name] for name in LEARNED if config.get(name)}
    return tracker.changed(**tracker.parameter_values() | learned | {"tuned_for": conditions} | parameters)


def _stored_kind(name: str, target: str | None, parameters: dict[str, Any]) -> Tracker:
    try:
        return make_tracker(name, target)
    except InputError:
        is_plain = all(key.isidentifier() and isinstance(own, Plain) for key, own in parameters.items())
        if target in LIBRARIES and name in LIBRARIES[target].direct and is_plain:
            return stand_in(LIBRARIES[target], name, parameters)()
        raise


def _conditions(config: dict[str, Any]) -> Conditions | None:
    conditions = config.get("tuned_for") or {}
    if not isinstance(conditions, dict):
        raise InputError("`tuned_for` must map names to values")
    conditions = conditions | ({"embedder": config["embedder"]} if config.get("embedder") else {})
    return validated(Conditions, conditions) if conditions else None


def _library_of(config: dict[Any, Any], target: str | None) -> str | None:
    """A key that only one library's configs have says whose this is."""
    marked = (library for library in LIBRARIES.values() if library.name_key in config.keys() - KEYS - {None})
    if (library := next(marked, None)) and target not in (None, library.name):
        raise InputError(f"{library.name_key} marks it as a config of {library.name}, not of {target}")
    return library.name if library else target


def _from_library_config(config: dict[Any, Any], target: str, name: str | None) -> Tracker:
    known, library = catalogue(target), LIBRARIES[target]
    values = library.plain_values({str(key): value for key, value in config.items()})
    name = values.pop(library.name_key or "tracker", None) or name
    if name is None and not known:
        name = library.direct[0]
    elif name is None:
        shared = {name: len(values.keys() & kind.parameters()) for name, kind in known.items()}
        name, *rivals = [name for name, count in shared.items() if count == max(shared.values())]
        if rivals:
            raise InputError(f"its keys fit {name} and {' and '.join(rivals)}: name one with --tracker")
    tracker: Any = make_tracker(str(name), target)
    return tracker.changed(**tracker.library_defaults() | values)


def _stored_tracker(value: Any, info: ValidationInfo) -> Tracker:
    tracker = value if isinstance(value, Tracker) else from_config(value)
    return info.context(tracker) if info.context else tracker


Config = Annotated[Tracker, PlainValidator(_stored_tracker), PlainSerializer(to_config)]
"""A tracker inside a stored record. A user's stays unloaded, unless the context is a function that loads it."""
