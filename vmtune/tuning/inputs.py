"""One look at each scene before any search: its hashes, its profile and its traits."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from vmtune.arrays import Floats
from vmtune.events.scenes import EventFiles, EventScene
from vmtune.formats import SceneFiles
from vmtune.scene import Boxes, Scene
from vmtune.scene.profile import Profile
from vmtune.tuning.clips import Clip
from vmtune.tuning.settings import Record
from vmtune.tuning.traits import Traits, signature_of, traits_of


class Input(Record):
    name: str
    files: SceneFiles | None
    """With absolute paths. None for a scene that was given in memory."""
    hashes: dict[str, str]
    """SHA-256 of each part that the run read."""
    fps: float
    frames: int
    boxes: int
    traits: Traits
    events: EventFiles | None = None
    """Where the run read any."""


@dataclass(frozen=True, eq=False)
class Surveyed:
    input: Input
    whole: Clip
    profile: Profile
    signature: Floats
    has_embeddings: bool


def survey(
    index: int,
    name: str,
    source: SceneFiles | Scene,
    scene: Scene,
    *,
    labels: bool,
    events: EventFiles | None = None,
) -> Surveyed:
    files = None
    if isinstance(source, SceneFiles):
        paths: dict[str, Any] = {
            key: path.absolute() for key, path in vars(source).items() if isinstance(path, Path)
        }
        files = replace(source, **paths)
        hashes = {key: hash_path(path) for key, path in paths.items() if labels or key != "labels"}
        options = {key: value for key, value in vars(source).items() if key not in {*paths, "labels"}}
        hashes["options"] = hashlib.sha256(repr(options).encode()).hexdigest()
    else:
        hashes = {"detections": _hash_rows(source.detections)}
        if labels and source.labels is not None:
            hashes["labels"] = _hash_rows(source.labels)
        if source.footage and source.footage.exists():
            hashes["footage"] = hash_path(source.footage)
    if events and isinstance(scene, EventScene):
        truth = scene.truth and (scene.truth.types.tolist(), scene.truth.times.tolist())
        for part, content in (("event rules", scene.rules), ("true events", truth)):
            hashes[part] = hashlib.sha256(repr(content).encode()).hexdigest()
    record = Input(
        name=name,
        files=files,
        hashes=hashes,
        fps=scene.fps,
        frames=scene.length,
        boxes=len(scene.detections),
        traits=traits_of(scene),
        events=events,
    )
    has_embeddings = scene.detections.embeddings is not None
    return Surveyed(
        record, Clip(index, 0, scene.length), Profile.of(scene), signature_of(scene), has_embeddings
    )


def hash_path(path: Path) -> str:
    """A folder of images is known by their names and sizes."""
    if path.is_dir():
        listing = sorted((image.name, image.stat().st_size) for image in path.iterdir())
        return hashlib.sha256(repr(listing).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _hash_rows(rows: Boxes) -> str:
    digest = hashlib.sha256()
    for field in fields(rows):
        value = getattr(rows, field.name)
        digest.update(
            np.ascontiguousarray(value).data if isinstance(value, np.ndarray) else repr(value).encode()
        )
    return digest.hexdigest()


def distinct(names: Sequence[str]) -> list[str]:
    """Number the repeats. Case is ignored, since some file systems ignore it."""
    taken: dict[str, str] = {}
    for name in names:
        unique, number = name, 1
        while unique.casefold() in taken:
            number += 1
            unique = f"{name}-{number}"
        taken[unique.casefold()] = unique
    return list(taken.values())
