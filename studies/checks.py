"""How often the checks doubt a sound scene, and how often they find a fault that was put in.

python -m studies.checks SCENE...
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from vmtune.cli.display import show_table
from vmtune.loading import find_scenes, load_scene
from vmtune.scene import Scene
from vmtune.scene.checks import doubts_about


def versions(scene: Scene) -> Iterator[tuple[str, str, Scene]]:
    """A fault's name, the words that report it, and the scene with that fault."""
    found, labels, last = scene.detections, scene.require_labels(), scene.length
    yield "none", "", scene
    for name, first in (("detections a frame early", 1), ("detections a frame late", 0)):
        clips = found.clip(first, last - 1 + first), labels.clip(1 - first, last - first)
        yield name, "a frame apart", replace(scene, detections=clips[0], labels=clips[1])
    yield (
        "detections at half size",
        "at half",
        replace(scene, detections=replace(found, boxes=found.boxes / 2)),
    )
    if found.embeddings is not None:
        shuffled = replace(found, embeddings=np.random.default_rng(0).permutation(found.embeddings))
        yield "embeddings shuffled", "nobody apart", replace(scene, detections=shuffled)


if __name__ == "__main__":
    reported = defaultdict(list)
    for files in find_scenes(sys.argv[1:]):
        for fault, words, scene in versions(load_scene(files)):
            reported[fault].append(any(words in line for line in doubts_about(scene)))
    show_table(("fault", "scenes", "reported"), [(fault, len(r), sum(r)) for fault, r in reported.items()])
