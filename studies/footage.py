"""What colours and camera motion are worth, in IDF1 with no tuning: python -m studies.footage WEIGHTS SCENES...

It runs on the scenes that have footage, with networks that never saw their video.
"""

import logging
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import vmtune
from studies.held_out import held_out_for
from studies.linking.scenes import idf1, load_scenes
from studies.variants import boxes_only
from vmtune.cli.display import show_table
from vmtune.loading import SceneFiles, find_scenes, load_scene

COLUMNS = ("boxes", "and camera motion", "and colours", "and its own embeddings")


def row(files: SceneFiles) -> list[float]:
    own, coloured = load_scene(files), load_scene(replace(files, reid=vmtune.Reid("colour")))
    scenes = replace(boxes_only(own), camera_motion=None), boxes_only(own), coloured, own
    return [idf1(scene, vmtune.track(scene, "adaptive")) for scene in scenes]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    rows = {}
    for files, held_out in zip(
        find_scenes(sys.argv[2:]), held_out_for(load_scenes(sys.argv[2:]), Path(sys.argv[1]))
    ):
        if files.footage:
            with held_out.in_use():
                rows[files.name] = row(files)
    rows["mean"] = np.mean([*rows.values()], axis=0).tolist()
    show_table(("adaptive, with", *COLUMNS), [(name, *own) for name, own in rows.items()])
