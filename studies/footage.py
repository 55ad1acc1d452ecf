"""What colours and camera motion are worth, in true IDF1.

python -m studies.footage colour SCENES: label-free tuning on the scenes' own embeddings and on colours.
python -m studies.footage camera SCENES [--video FILE]: tuning with labels, without camera motion and with it.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

import vmtune
from vmtune.errors import muted
from vmtune.loading import find_scenes, load_scene


def true_idf1(scene, tracker):
    return vmtune.evaluate(scene, tracker.track(scene))["IDF1"]


def colour(files, seeds):
    """Default, tuned and recommended, with their own embeddings and then with colours."""
    for scene in (load_scene(files), load_scene(replace(files, reid=vmtune.Reid("colour")))):
        runs = [vmtune.tune(replace(scene, labels=None), tracker="deepsort", seed=seed) for seed in seeds]
        yield true_idf1(scene, runs[0].baseline.tracker)
        yield np.mean([true_idf1(scene, run.tuned.tracker) for run in runs])
        yield np.mean([true_idf1(scene, run.best) for run in runs])


def camera(files, seeds):
    """Without and with, for ByteTrack and then for DeepSORT."""
    scene = load_scene(files)
    for tracker in ("bytetrack", "deepsort"):
        for own in (replace(scene, camera_motion=None), scene):
            runs = (
                vmtune.tune(own, tracker=tracker, objective="idf1", split="none", seed=seed) for seed in seeds
            )
            yield np.mean([true_idf1(own, run.best) for run in runs])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=("colour", "camera"))
    parser.add_argument("scenes", nargs="+")
    parser.add_argument("--video", type=Path)
    parser.add_argument("--seeds", type=int, default=2)
    given, rows = parser.parse_args(), []
    study = colour if given.study == "colour" else camera
    print(study.__doc__)
    for files in find_scenes(given.scenes):
        if footage := given.video or files.footage:
            with muted():
                rows.append([*study(replace(files, footage=footage), range(given.seeds))])
            print(files.name, np.round(rows[-1], 1), flush=True)
    print("mean", np.mean(rows, axis=0).round(1))


if __name__ == "__main__":
    main()
