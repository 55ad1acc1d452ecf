"""What a crowd's sparing effort costs real scenes, when every frame gets it: python -m studies.effort SCENES..."""

import sys
from dataclasses import replace
from functools import partial

import numpy as np

from studies.pool import map_recompiling

COPIES, TREMOR = 4, 0.004
"""One link can move a scene's IDF1 by points, so it is the mean over copies whose boxes tremble, in box sizes."""


def scores(paths: list[str], crowd: float) -> np.ndarray:
    """By scene, live and offline."""
    import vmtune
    from studies.linking.scenes import idf1, load_scenes
    from vmtune.linking import effort

    effort.CROWD, random, found = crowd, np.random.default_rng(100), []
    for scene in load_scenes(paths):
        for _ in range(COPIES):
            boxes = scene.detections.boxes.copy()
            boxes[:, :2] += random.normal(0, TREMOR, (len(boxes), 2)) * boxes[:, 2:]
            copy = replace(scene, detections=replace(scene.detections, boxes=boxes))
            found += [idf1(copy, vmtune.track(copy, "adaptive")), idf1(copy, vmtune.label(copy).tracks)]
    return np.reshape(found, (-1, COPIES, 2)).mean(axis=1)


if __name__ == "__main__":
    full, sparing = map_recompiling(partial(scores, sys.argv[1:]), (np.inf, 0))
    for name, changes in zip(("live", "offline"), (sparing - full).T):
        print(f"{name}: {changes.mean():+.2f} ± {changes.std(ddof=1) / len(changes) ** 0.5:.2f} IDF1")
