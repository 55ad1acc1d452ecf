"""One look at each scene before any search: its hashes, its profile, its traits and when it has objects."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from vmtune.arrays import Floats
from vmtune.errors import InputError, describe
from vmtune.events.scenes import EventFiles, EventScene
from vmtune.footage.options import identity
from vmtune.footage.store import content_hash, key_of
from vmtune.loading import SceneFiles
from vmtune.loading.files import parts_of
from vmtune.records import Record
from vmtune.scene import Boxes, Scene
from vmtune.scene.profile import Profile
from vmtune.search.clips import Clip
from vmtune.search.space import profile_for
from vmtune.search.workers import local_threads
from vmtune.trackers import Tracker
from vmtune.trackers.core.conditions import Conditions
from vmtune.validation.occupancy import Occupancy
from vmtune.validation.traits import Traits, signature_of, traits_of


class Outline(Record):
    name: str
    files: SceneFiles | None
    """The paths are absolute. It is None for a scene that was given in memory."""
    fps: float
    frames: int
    boxes: int
    traits: Traits
    events: EventFiles | None = None
    """The event files, where the run read any."""
    embedder: dict[str, Any] | None = None
    main_classes: tuple[str, ...] = ()


class Input(Outline):
    hashes: dict[str, str]
    """The SHA-256 of each part that the run read."""


@dataclass(frozen=True, eq=False)
class SceneSummary:
    input: Outline
    hashes: Future[dict[str, str]]
    """Long embeddings take a while, in which a lone scene's planning goes on."""
    whole: Clip
    profile: Profile
    signature: Floats
    occupancy: Occupancy
    conditions: Conditions
    is_partly_labelled: bool
    is_detected_once: bool
    """Whether only one frame has detections, as in a single-object clip whose first box is given."""

    def hashed_input(self) -> Input:
        try:
            return Input(**dict(self.input), hashes=self.hashes.result())
        except OSError as error:
            raise InputError(describe(error)) from None


def summarise(
    index: int,
    name: str,
    source: SceneFiles | Scene,
    scene: Scene,
    *,
    labels: bool,
    events: EventFiles | None = None,
    tracker: Tracker | None = None,
    jobs: int = 1,
) -> SceneSummary:
    threads = local_threads(jobs)
    hashes = threads.submit(_hashes, source, scene, labels=labels, events=events)
    threads.shutdown(wait=False)
    files = None
    if isinstance(source, SceneFiles):
        paths: dict[str, Any] = {
            key: path.absolute() for key, path in vars(source).items() if isinstance(path, Path)
        }
        files = replace(source, **paths)
    outline = Outline(
        name=name,
        files=files,
        fps=scene.fps,
        frames=scene.length,
        boxes=len(scene.detections),
        traits=traits_of(scene),
        events=events,
        embedder=scene.embedder,
        main_classes=scene.main_classes,
    )
    return SceneSummary(
        outline,
        hashes,
        Clip(index, 0, scene.length),
        profile_for(tracker, scene),
        signature_of(scene),
        Occupancy.of(scene),
        Conditions.of(tracker.as_seen(scene) if tracker else scene),
        _is_partly_labelled(scene),
        len(scene.detections.filled_frames) == 1,
    )


def _is_partly_labelled(scene: Scene) -> bool:
    labelled = scene.labels.labelled if scene.labels is not None else None
    return labelled is not None and not labelled[scene.detections.filled_frames].all()


def _hashes(
    source: SceneFiles | Scene, scene: Scene, *, labels: bool, events: EventFiles | None
) -> dict[str, str]:
    if isinstance(source, SceneFiles):
        hashes = _hash_files(source, scene, labels=labels)
    else:
        hashes = {"detections": _hash_rows(source.detections)}
        if labels and source.labels is not None:
            hashes["labels"] = _hash_rows(source.labels)
        if source.footage and source.footage.exists():
            hashes["footage"] = content_hash(source.footage)
    if scene.answers:
        hashes["answers"] = key_of(scene.answers)
    if events and isinstance(scene, EventScene):
        for part, text in (("event rules", repr(scene.rules)), ("true events", scene.truth_text())):
            hashes[part] = hashlib.sha256(text.encode()).hexdigest()
    return hashes


def _hash_files(source: SceneFiles, scene: Scene, *, labels: bool) -> dict[str, str]:
    """A part's hash covers the files inside it, and for labels the class names beside them."""
    unread = {"answers"} if labels else {"answers", "labels"}
    unread |= {"detections", "embeddings"} if source.detector else set()
    paths = {key: path for key, path in vars(source).items() if isinstance(path, Path)}
    hashes = {key: content_hash(path) for key, path in paths.items() if key not in unread}
    for key in hashes.keys() & {"detections", "labels"}:
        if inside := parts_of(paths[key], is_labels=key == "labels"):
            hashes[key] = key_of(hashes[key], [(part.name, content_hash(part)) for part in inside])
    if source.detector:
        hashes["detections"] = _hash_rows(scene.detections)
    if source.reid and scene.embedder:
        hashes["embedder"] = key_of(identity(scene.embedder))
    return hashes


def _hash_rows(rows: Boxes) -> str:
    digest = hashlib.sha256()
    for field in (field for field in fields(rows) if field.name != "class_names"):
        if (value := getattr(rows, field.name)) is None and field.name == "labelled":
            continue
        digest.update(
            np.ascontiguousarray(value).data if isinstance(value, np.ndarray) else repr(value).encode()
        )
    return digest.hexdigest()


def shared_embedder(inputs: Sequence[Outline]) -> dict[str, Any] | None:
    """The one embedder that all the scenes have, if there is one."""
    first, *others = (one.embedder for one in inputs)
    return first if first and all(other and identity(other) == identity(first) for other in others) else None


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
