"""Is `ship` right? python -m studies.verdict SCENE...

Each scene is tuned on its first 60%, and the recommendation is scored against the labels of the rest.
Then the verdict is asked for where nothing can be gained.
"""

import sys
from typing import Annotated

import numpy as np

import vmtune
from vmtune.cli.display import show_table
from vmtune.formats import find_scenes
from vmtune.trackers.ranges import Search

SEEDS = range(3)


class Lottery(vmtune.Tracker):
    """SORT with a tenth of its tracks dropped, by a draw that the one parameter seeds."""

    name = "lottery"
    ticket: Annotated[int, Search(0, 10**6)] = 0

    def track(self, scene: vmtune.Scene) -> vmtune.Tracks:
        tracks = vmtune.Sort().track(scene)
        first_rows = np.unique(tracks.identity, return_index=True)
        kept = np.zeros(len(tracks.ids), bool)
        kept[first_rows[0]] = 1e4 * np.sin(tracks.boxes[first_rows[1], 0] * (self.ticket + 1)) % 1 > 0.1
        return tracks.where(kept[tracks.identity])


def halves(scene: vmtune.Scene) -> tuple[vmtune.Scene, vmtune.Scene]:
    cut = round(0.6 * scene.length)
    return scene.clip(0, cut), scene.clip(cut, scene.length)


def later_gain(result: vmtune.Tuning, rest: vmtune.Scene) -> float:
    truth = vmtune.Objective(rest, result.baseline.tracker, "idf1")
    return truth.score(result.tuned.tracker) - truth.score(result.baseline.tracker)


def on_later_footage(scenes: list[vmtune.Scene], tracker: str, split: str) -> tuple[object, ...]:
    shipped, errors = [], []
    for first, rest in map(halves, scenes):
        for seed in SEEDS:
            try:
                result = vmtune.tune(first, tracker=tracker, split=split, seed=seed)
            except vmtune.InputError:  # too short
                continue
            gain = later_gain(result, rest)
            claim = result.held_out.gain if result.held_out else result.tuned.score - result.baseline.score
            errors.append(claim - gain)
            shipped += [gain] * (result.verdict == "ship")
    counts = len(scenes) * len(SEEDS), len(shipped), sum(gain > 0 for gain in shipped)
    return tracker, split, *counts, float(np.mean(errors)), float(np.mean(np.abs(errors)))


def with_nothing_to_gain(scenes: list[vmtune.Scene]) -> list[tuple[object, ...]]:
    baselines = {
        "settings that differ only by luck": lambda scene, seed: Lottery(ticket=1000 * seed + 1),
        "a baseline tuned on the same scene": lambda scene, seed: (
            vmtune.tune(scene, tracker="sort", trials=1000, split="none", seed=100 + seed).best
        ),
    }
    rows = []
    for case, baseline in baselines.items():
        verdicts = [
            vmtune.tune(first, tracker=baseline(first, seed), seed=seed).verdict
            for first, _ in map(halves, scenes)
            for seed in SEEDS
        ]
        rows.append((case, len(verdicts) - verdicts.count("unvalidated"), verdicts.count("ship")))
    return rows


if __name__ == "__main__":
    scenes = [vmtune.load_scene(files) for files in find_scenes(sys.argv[1:])]
    rows = [on_later_footage(scenes, "sort", split) for split in ("none", "holdout", "kfold", "bootstrap")]
    rows.append(
        on_later_footage([s for s in scenes if s.detections.embeddings is not None], "deepsort", "kfold")
    )
    show_table(("tracker", "split", "runs", "ship", "held", "claim less later gain", "its mean size"), rows)
    show_table(("nothing to gain", "runs", "ship"), with_nothing_to_gain(scenes))
