"""Bridging's three constants, chosen leaving one video out: python -m studies.bridging SCENE...

The gain is in IDF1 over ByteTrack's defaults, as the mean of a few fixed settings, so that no search adds luck.
"""

import os
import sys
from functools import partial
from itertools import product
from tempfile import TemporaryDirectory

import numpy as np

from studies.pool import quiet_pool

CONSTANTS = {"VELOCITY_FRAMES": (4.0, 8.0, 16.0), "COAST_SHARE": (0.1, 0.2, 0.4), "WIDENING": (1.5, 3.0, 6.0)}
SHIPPED = {name: values[1] for name, values in CONSTANTS.items()}
CANDIDATES = [
    SHIPPED,
    *(SHIPPED | {name: value} for name, values in CONSTANTS.items() for value in values[::2]),
]


def gains(paths, constants):
    """By scene. Constants are compiled in, so each set has a process and a cache of its own."""
    with TemporaryDirectory() as cache:
        os.environ["VMTUNE_CACHE"] = cache
        from vmtune import Objective
        from vmtune.loading import find_scenes, load_scene
        from vmtune.trackers.steps import bridging

        vars(bridging).update(constants)
        found = {}
        for files in find_scenes(paths):
            truth, fps = Objective(load_scene(files, analyse=False), "bytetrack"), files.fps
            tried = [
                truth.baseline.changed(
                    max_coast=round(coast * fps), relink_wait=round(3 * fps), relink_reach=reach
                )
                for coast, reach in product((0.3, 1), (0.35, 0.65))
            ]
            found[files.name] = np.mean([*map(truth.score, tried)]) - truth.score(truth.baseline)
        return found


if __name__ == "__main__":
    from studies.variants import video_of

    with quiet_pool(1, max_tasks_per_child=1) as pool:
        runs = list(pool.map(partial(gains, sys.argv[1:]), CANDIDATES))
    table, videos = np.array([[*run.values()] for run in runs]), np.array([*map(video_of, runs[0])])
    for constants, row in zip(CANDIDATES, table):
        print(*constants.values(), f"{row.mean():+.2f}")
    held_out = [table[table[:, videos != video].mean(axis=1).argmax(), at] for at, video in enumerate(videos)]
    print(f"Chosen without each scene's video: {np.mean(held_out):+.2f}")
