"""Bridging's three constants, chosen leaving one video out: python -m studies.bridging SCENE...

The gain is in IDF1 over ByteTrack's defaults, as the mean of a few fixed settings, so that no search adds luck.
"""

import sys
from functools import partial
from itertools import product

import numpy as np

from studies.pool import map_recompiling

CONSTANTS = {"VELOCITY_FRAMES": (4.0, 8.0, 16.0), "COAST_SHARE": (0.1, 0.2, 0.4), "WIDENING": (1.5, 3.0, 6.0)}
SHIPPED = {name: values[1] for name, values in CONSTANTS.items()}
CANDIDATES = [
    SHIPPED,
    *(SHIPPED | {name: value} for name, values in CONSTANTS.items() for value in values[::2]),
]


def gains(paths, constants):
    """By scene."""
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

    runs = map_recompiling(partial(gains, sys.argv[1:]), CANDIDATES)
    table, videos = np.array([[*run.values()] for run in runs]), np.array([*map(video_of, runs[0])])
    for constants, row in zip(CANDIDATES, table):
        print(*constants.values(), f"{row.mean():+.2f}")
    held_out = [table[table[:, videos != video].mean(axis=1).argmax(), at] for at, video in enumerate(videos)]
    print(f"Chosen without each scene's video: {np.mean(held_out):+.2f}")
