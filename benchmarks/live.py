"""Frame-by-frame ByteTrack, beside roboflow's."""

import numpy as np
import supervision
import trackers

import vmtune
from benchmarks.scenes import Scenes
from benchmarks.timing import best_time
from vmtune.cli.display import show_table


def frame_rates(scene: vmtune.Scene) -> tuple[float, float]:
    found = scene.detections
    frames = [(found.boxes[rows], found.scores[rows]) for rows in map(found.rows_of, range(scene.length))]
    theirs = [
        supervision.Detections(np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]), confidence=scores)
        for boxes, scores in frames
    ]

    def own() -> None:
        live = vmtune.ByteTrack().live()
        for boxes, scores in frames:
            live.update(boxes, scores)

    def peer() -> None:
        live = trackers.ByteTrackTracker()
        for detections in theirs:
            live.update(detections)

    return scene.length / best_time(own), scene.length / best_time(peer, 2)


def run(scenes: Scenes) -> None:
    rates = {
        path.name: frame_rates(vmtune.load_scene(path)) for path in (scenes.small, scenes.dense, scenes.crowd)
    }
    rows = [(name, round(own), round(peer), own / peer) for name, (own, peer) in rates.items()]
    show_table(("frames a second", "vmtune", "trackers", "ratio"), rows)
