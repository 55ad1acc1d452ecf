"""Frame-by-frame ByteTrack and `adaptive`, beside roboflow's ByteTrack."""

from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
import supervision
import trackers

import vmtune
from benchmarks.scenes import Scenes
from vmtune.cli.display import show_table

RUNS = 5


def frame_times(start: Callable[[], Any], frames: list[tuple]) -> np.ndarray:
    live, moments = start(), [perf_counter()]
    for arguments in frames:
        live.update(*arguments)
        moments.append(perf_counter())
    return np.diff(moments)


def _row(scene: vmtune.Scene) -> tuple:
    found = scene.detections
    frames = [(found.boxes[rows], found.scores[rows]) for rows in map(found.rows_of, range(scene.length))]
    theirs = [
        (supervision.Detections(np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]), confidence=scores),)
        for boxes, scores in frames
    ]
    stepped = vmtune.ByteTrack(min_height=10, max_overlap=0.9, max_coast=10, relink_wait=60)
    loops = [
        (trackers.ByteTrackTracker, theirs),
        *(
            (partial(own.live, fps=scene.fps), frames)
            for own in (vmtune.ByteTrack(), stepped, vmtune.Adaptive())
        ),
    ]
    # Each frame's least time over the runs leaves out the pauses that are the machine's.
    times = np.min([[frame_times(*loop) for loop in loops] for _ in range(RUNS)], axis=0)
    peer, *own = times.sum(axis=1)
    slowest = np.quantile(times[-1], 0.999) / np.median(times[-1])
    return scene.name, round(scene.length / peer), *(peer / own), slowest


def run(scenes: Scenes) -> None:
    paths = scenes.small, scenes.real / "MOT17-13-FRCNN", scenes.dense, scenes.crowd
    header = (
        "peer, frames a second",
        "bytetrack, times that",
        "with every step",
        "adaptive",
        "its slowest in 1,000",
    )
    show_table(("", *header), [_row(vmtune.load_scene(path, analyse=False)) for path in paths])
