"""The API takes a scene as a path, as its files, or already loaded."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from vmtune.errors import InputError
from vmtune.formats.folder import SceneFiles, find_scenes
from vmtune.scene import Scene

SceneSource = str | Path | SceneFiles | Scene


def files_or_scenes(given: SceneSource | Sequence[SceneSource]) -> list[SceneFiles | Scene]:
    """One entry for each scene, with nothing loaded that was not already."""
    found: list[SceneFiles | Scene] = []
    for source in [given] if isinstance(given, SceneSource) else given:
        found += [source] if isinstance(source, SceneFiles | Scene) else find_scenes([source])
    if not found:
        raise InputError("name at least one scene")
    return found


def load(source: SceneFiles | Scene, *, labels: bool = True) -> Scene:
    if isinstance(source, SceneFiles):
        return source.load(labels=labels)
    return source if labels or source.labels is None else replace(source, labels=None)


def load_scene(source: SceneSource, *, labels: bool = True) -> Scene:
    """Read one scene. With `labels=False` its label file is never opened."""
    found = files_or_scenes(source)
    if len(found) > 1:
        raise InputError(f"{source} holds {len(found)} scenes: name one of them")
    return load(found[0], labels=labels)
