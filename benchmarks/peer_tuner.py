"""roboflow's `trackers tune`, on a copy of a scene in the layout that it reads."""

import subprocess
import sys
from pathlib import Path
from time import perf_counter

import numpy as np

from vmtune import Scene
from vmtune.scene import Role


def lay_out(scenes: list[Scene], folder: Path) -> None:
    for part in ("gt", "det"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for scene in scenes:
        boxes, labels = scene.detections, scene.labels.where(scene.labels.roles == Role.SCORED)
        unused = -np.ones((len(boxes), 3))
        rows = np.column_stack([boxes.frames + 1, unused[:, 0], boxes.boxes, boxes.scores, unused])
        np.savetxt(folder / "det" / f"{scene.name}.txt", rows, "%.10g", ",")
        rows = np.column_stack(
            [labels.frames + 1, labels.identity + 1, labels.boxes, np.ones((len(labels), 3))]
        )
        np.savetxt(folder / "gt" / f"{scene.name}.txt", rows, "%.10g", ",")


def wall_time(folder: Path, tracker: str, objective: str, trials: int) -> float:
    command = [str(Path(sys.executable).with_name("trackers")), "tune", "--tracker", tracker]
    command += ["--gt-dir", "gt", "--detections-dir", "det", "--objective", objective.upper()]
    command += ["--n-trials", str(trials), "--seed", "0", "-o", "best.json"]
    started = perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return perf_counter() - started
