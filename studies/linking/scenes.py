"""The labelled scenes, by video and by kind of scene."""

from collections.abc import Sequence

import vmtune
from vmtune.loading import find_scenes
from vmtune.scene import Scene, Tracks

PREFIXES = {"dancetrack": "dance", "BDD": "dashboard", "CityFlow": "traffic", "KITTI": "KITTI"}
DOMAINS = ("streets", *PREFIXES.values())


def load_scenes(folders: Sequence[str]) -> list[Scene]:
    """Without reading their footage, which only some have."""
    return [vmtune.load_scene(files, analyse=False) for files in find_scenes(folders)]


def halves_of(scene: Scene) -> tuple[Scene, Scene]:
    return scene.clip(0, scene.length // 2), scene.clip(scene.length // 2, scene.length)


def domain_of(scene: Scene) -> str:
    return next((domain for prefix, domain in PREFIXES.items() if scene.name.startswith(prefix)), "streets")


def may_be_fitted_on(scene: Scene) -> bool:
    """CityFlow's terms allow evaluation only."""
    return domain_of(scene) != "traffic"


def usual_tracks(scene: Scene) -> Tracks:
    """The defaults that gains are measured over."""
    return vmtune.track(scene, "bytetrack" if scene.detections.embeddings is None else "deepsort")


def idf1(scene: Scene, tracks: Tracks) -> float:
    return vmtune.evaluate(scene, tracks, measures="identity")["IDF1"]
