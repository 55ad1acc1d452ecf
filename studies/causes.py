"""How often the cause that vmtune names, without labels, is the fault that was put into a scene.

python -m studies.causes WEIGHTS SCENES...

WEIGHTS is the folder of `studies.linking.table`. A fault counts where it costs the tracker `LEAST_LOSS` true IDF1.
"""

import logging
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import vmtune
from studies import variants
from studies.linking.held_out import held_out_networks
from studies.linking.scenes import load_scenes, usual_tracks
from vmtune.cli.display import show_table
from vmtune.linking.network import Networks
from vmtune.quality import Reference
from vmtune.quality.assessment import estimated_diagnosis
from vmtune.scene import Scene, Tracks
from vmtune.scene.profile import Profile

LEAST_LOSS = 10


def faults(scene: Scene) -> Iterator[tuple[str, Scene, Tracks]]:
    random, found = np.random.default_rng(0), scene.detections
    dropped = replace(scene, detections=found.where(random.random(len(found)) < 0.5))
    cluttered = variants.false_boxes(scene, random, 1.0, weakest=1.0)
    slow = variants.fewer_frames(scene, max(3, round(scene.fps / 2)))
    strict = variants.stricter_detector(scene, 0.5)
    for cause, faulty in (
        ("missed objects", dropped),
        ("missed objects", strict),
        ("false boxes", cluttered),
        ("frame rate", slow),
    ):
        yield cause, faulty, usual_tracks(faulty)
    usual, high = vmtune.ByteTrack().fitted_to(Profile.of(scene)), np.quantile(found.scores, 0.75)
    for settings in (
        {"high_score": high, "birth_score": high, "min_score": high},
        {"min_iou": 0.85, "min_iou_weak": 0.85, "max_age": 1},
    ):
        yield "settings", scene, usual.changed(**settings).track(scene)


def named_causes(scene: Scene, networks: Networks) -> Iterator[tuple[str, str]]:
    sound = vmtune.evaluate(scene, usual_tracks(scene))["IDF1"]
    for cause, faulty, tracks in faults(scene):
        if sound - vmtune.evaluate(faulty, tracks)["IDF1"] >= LEAST_LOSS:
            limits = estimated_diagnosis(faulty, Reference.of(faulty, networks), tracks).limits
            yield cause, limits[0].cause if limits else "none"


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    scenes, named = load_scenes(sys.argv[2:]), defaultdict(Counter)
    for scene, networks in zip(scenes, held_out_networks(scenes, "video", Path(sys.argv[1]))):
        for cause, name in named_causes(scene, networks):
            named[cause][name] += 1
            named["all"]["right" if name == cause else "wrong"] += 1
    rows = [
        (cause, counts.total(), ", ".join(f"{name} {count}" for name, count in counts.most_common()))
        for cause, counts in named.items()
    ]
    show_table(("fault", "cases", "named"), rows)
