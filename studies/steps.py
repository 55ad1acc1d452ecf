"""What the steps around a tracker add to tuned IDF1: python -m studies.steps TRACKER SCENE..."""

import sys

import numpy as np

import vmtune
from studies.ranking import long_enough
from vmtune.cli.display import say, show_table
from vmtune.trackers import TRACKERS
from vmtune.trackers.bridging import BRIDGING

FILTERS = ("min_height", "max_overlap")


def without(kind, steps):
    class Plainer(kind):
        def searched(self):
            return {name: mark for name, mark in super().searched().items() if name not in steps}

    return Plainer()


def scores(scene, tracker, offline):
    result = vmtune.tune(scene, tracker=tracker, offline=offline, split="holdout")
    return result.tuned.score, result.held_out.tuned


if __name__ == "__main__":
    kind, found = TRACKERS[sys.argv[1]], long_enough(sys.argv[2:])
    scenes = [vmtune.load_scene(files) for files in found if files.embeddings or not kind().needs_embeddings]
    ways = {
        "tracker alone": (without(kind, FILTERS + BRIDGING), False),
        "filters": (without(kind, BRIDGING), False),
        "bridging": (kind(), False),
        "offline": (kind(), True),
    }
    figures = np.array([[scores(scene, *way) for scene in scenes] for way in ways.values()])
    gains = figures - figures[0]
    errors = gains.std(axis=1, ddof=1) / np.sqrt(len(scenes))
    rows = [
        (name, *(f"{own[k]:.1f} ({gain[k]:+.1f} ± {error[k]:.1f})" for k in range(2)))
        for name, own, gain, error in zip(ways, figures.mean(axis=1), gains.mean(axis=1), errors)
    ]
    show_table((kind.name, "tuned on", "held out"), rows)
    say(f"Means over {len(scenes)} scenes; in brackets, the gain over the first row and its standard error.")
