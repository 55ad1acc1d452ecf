"""Site adaptation by the forward test: python -m studies.adaptation WEIGHTS SCENES... [--tracker NAME]

The dance, dashboard and traffic scenes are three fleets. The cameras of a fleet's other fold of videos are tuned
together, with labels. Each site is tuned without labels on one half, or on its first seconds, and scored on the other.
"""

import logging
from dataclasses import replace
from functools import partial
from pathlib import Path

import cyclopts
import numpy as np

import vmtune
from studies.held_out import HeldOut, held_out_for
from studies.linking.scenes import domain_of, halves_of, idf1, load_scenes
from studies.linking.table import with_error
from studies.pool import quiet_pool
from vmtune.arrays import Floats
from vmtune.cli.display import show_table
from vmtune.scene import Scene

FLEETS = ("dance", "dashboard", "traffic")
SHORT_SECONDS = 4
COLUMNS = (
    "from elsewhere",
    "site alone",
    "adapted",
    f"alone on {SHORT_SECONDS} s",
    f"adapted on {SHORT_SECONDS} s",
)


def _at_site(tracker: str, elsewhere: vmtune.Tuning, scene: Scene) -> Floats:
    halves, gains = halves_of(scene), []
    for seen, unseen in (halves, halves[::-1]):
        first = seen.detections.frames[0]
        short = seen.clip(first, min(first + round(SHORT_SECONDS * seen.fps), seen.length))
        runs = [
            vmtune.tune(replace(clip, labels=None), tracker=tracker, start=start, split="none", jobs=1)
            for clip in (seen, short)
            for start in (None, elsewhere)
        ]
        default, *others = (
            idf1(unseen, own.track(unseen))
            for own in (runs[0].baseline.tracker, elsewhere.best, *(run.best for run in runs))
        )
        gains.append(np.subtract(others, default))
    return np.mean(gains, axis=0)


def _fold(tracker: str, sites: list[Scene], others: list[Scene], held_out: HeldOut) -> list[Floats]:
    with held_out.in_use():
        elsewhere = vmtune.tune(others, tracker=tracker, split="none", jobs=1)
        return [_at_site(tracker, elsewhere, scene) for scene in sites]


def command(weights: Path, *folders: str, tracker: str = "bytetrack") -> None:
    logging.disable(logging.WARNING)
    scenes = load_scenes(folders)
    held_out = held_out_for(scenes, weights)
    folds, gains = {own.fold: own for own in held_out}, {}
    with quiet_pool() as pool:
        for fleet in FLEETS:
            sites = [
                [
                    scene
                    for scene, own in zip(scenes, held_out)
                    if (domain_of(scene), own.fold) == (fleet, fold)
                ]
                for fold in folds
            ]
            gains[fleet] = np.vstack([*pool.map(partial(_fold, tracker), sites, sites[::-1], folds.values())])
    gains["all"] = np.vstack([*gains.values()])
    show_table(
        (f"IDF1 over {tracker}'s defaults", *COLUMNS),
        [(fleet, *(with_error(column, 1) for column in own.T)) for fleet, own in gains.items()],
    )


if __name__ == "__main__":
    cyclopts.run(command)
