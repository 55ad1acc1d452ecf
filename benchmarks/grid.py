"""Each tracker under each objective and each split, beside a peer's trial on the same scene."""

from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from time import perf_counter
from typing import NamedTuple
from unittest.mock import patch

import vmtune
from benchmarks.scenes import Scenes
from benchmarks.timing import command
from benchmarks.trial import deep_sort_realtime_trial, peer_trial
from vmtune.cli.display import show_table
from vmtune.quality import Reference
from vmtune.targets.libraries.roboflow import CLASS_NAMES
from vmtune.trackers import TRACKERS

OBJECTIVES = ("idf1", "mota", "hota", "est-idf1", "est-mota", "est-hota", "sqe")
SPLITS = {"none": None, "holdout": None, "kfold": 3, "bootstrap": 3}  # with their folds
TRIALS = 17


class Timed(NamedTuple):
    run: float
    trial: float
    """Seconds for each trial, scaled to the whole scene, since a fold's search tracks only a part of it."""


def timed(scene: vmtune.Scene | Path, **options) -> Timed:
    moments, started = [], perf_counter()
    with TemporaryDirectory() as out:
        result = vmtune.tune(scene, **options, out=out, progress=lambda *_: moments.append(perf_counter()))
    frames = result.inputs[0].frames
    trained = sum(last - first + 1 for fold in result.folds for first, last in _spans(fold))
    searched = (moments[-1] - moments[0]) / options["trials"] / (1 + trained / frames)
    return Timed(perf_counter() - started, searched)


def _spans(fold) -> set[tuple[int, int]]:
    return {(span.first, span.last) for span in fold.train}


def _options(tracker: str, objective: str, split: str) -> dict:
    given = {"tracker": tracker, "objective": objective, "split": split, "folds": SPLITS[split]}
    return {name: value for name, value in given.items() if value} | {"trials": TRIALS, "jobs": 1}


def _references_kept():
    """A clip's reference is no part of a trial, and the grid would spend most of its time on making them again."""
    make, known = Reference.of, {}

    def kept(scene: vmtune.Scene) -> Reference:
        key = scene.length, scene.detections.boxes.tobytes()
        return known.get(key) or known.setdefault(key, make(scene))

    return patch.object(Reference, "of", kept)


def on_scene(path: Path, scratch: Path) -> None:
    scene = vmtune.load_scene(path)
    embedded = scene.detections.embeddings is not None
    trackers = [name for name, kind in TRACKERS.items() if embedded or not kind().needs_embeddings]
    objectives = [name for name in OBJECTIVES if embedded or name != "sqe"]
    for tracker, objective in zip(trackers + trackers, cycle(objectives)):
        vmtune.tune(
            scene.clip(0, 60), tracker=tracker, objective=objective, trials=3, split="none"
        )  # compiles
    by_looks, rows = embedded and deep_sort_realtime_trial(scene, scratch), []
    with _references_kept():
        for tracker in trackers:
            peer = peer_trial(scene, "idf1", tracker) if tracker in CLASS_NAMES else by_looks
            for split in SPLITS:
                own = [
                    timed(scene, **_options(tracker, name, split), report=False).trial for name in objectives
                ]
                rows.append((tracker, split, round(1e3 * peer), *(round(peer / trial) for trial in own)))
    show_table((f"{scene.name}: times cheaper", "split", "peer, ms", *objectives), rows)

    rows = []
    for objective, tracker, split in zip(objectives, cycle(trackers), cycle(SPLITS)):
        options = _options(tracker, objective, split)
        flags = [word for name, value in options.items() for word in (f"--{name}", value)]
        whole = command("tune", path, *flags, "--out", mkdtemp(dir=scratch)).seconds
        rows.append((tracker, objective, split, whole, timed(path, **options).run))
    show_table((f"seconds for {TRIALS} trials", "objective", "split", "CLI", "API"), rows)


def run(scenes: Scenes) -> None:
    for path in (scenes.small, scenes.dense, scenes.crowd):
        on_scene(path, scenes.scratch)
