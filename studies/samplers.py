"""Score against time for each sampler: python -m studies.samplers SCENE..."""

import sys
from time import perf_counter

import numpy as np

import vmtune
from vmtune.cli.display import show_table
from vmtune.loading import find_scenes
from vmtune.search.samplers import SAMPLERS


def tuned(scene: vmtune.Scene, sampler: str, trials: int) -> vmtune.Tuning:
    tracker = "bytetrack" if scene.detections.embeddings is None else "deepsort"
    return vmtune.tune(scene, tracker=tracker, sampler=sampler, trials=trials, split="none", jobs=1)


if __name__ == "__main__":
    scenes = [vmtune.load_scene(files) for files in find_scenes(sys.argv[1:])]
    rows = []
    for sampler in (name for name in SAMPLERS if name != "gp"):  # that one takes minutes for each scene
        tuned(scenes[0], sampler, 20)  # imports and compilation
        for trials in (100, 300):
            started = perf_counter()
            results = [tuned(scene, sampler, trials) for scene in scenes]
            gain = np.mean([result.tuned.score - result.baseline.score for result in results])
            rows.append((sampler, trials, float(gain), (perf_counter() - started) / len(scenes)))
    show_table(("sampler", "trials", "IDF1 gained", "seconds a scene"), rows)
