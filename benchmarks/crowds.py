"""What ever more objects in one image cost the reference and the default run, neither of which has labels."""

import json
import subprocess
import sys
from pathlib import Path

from benchmarks.released import COMMIT, released
from benchmarks.scenes import Scenes
from vmtune.cli.display import show_table

FRAMES = 110
OBJECTS = (5, 20, 50, 100, 200, 500, 1000, 2000, 5000)
MOST_FOR_THE_RELEASE = 500
# It runs in a process of its own, so that it can be another release's, and has its own peak of memory.
MEASURE = """
import sys, timeit, vmtune
few, scene = map(vmtune.load_scene, sys.argv[1:])
vmtune.label(few), vmtune.tune(few, trials=2)
reference = min(timeit.repeat(lambda: vmtune.label(scene), number=1, repeat=3))
tuning = timeit.timeit(lambda: vmtune.tune(scene), number=1)
print([reference, tuning, int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1e3])
"""


def _costs(few: Path, scene: Path, env: dict[str, str] | None) -> list[float]:
    words = [sys.executable, "-P", "-c", MEASURE, few, scene]
    return json.loads(subprocess.check_output(words, env=env, stderr=subprocess.DEVNULL))


def run(scenes: Scenes) -> None:
    few = scenes.swarm(OBJECTS[0], FRAMES)
    for name, env, most in (
        ("now", None, OBJECTS[-1]),
        (COMMIT, released(scenes.scratch), MOST_FOR_THE_RELEASE),
    ):
        _costs(few, few, env)  # compiles
        costs = {count: _costs(few, scenes.swarm(count, FRAMES), env) for count in OBJECTS if count <= most}
        rows = [
            (
                count,
                *own,
                *(f"{own[at] / costs[count // 10][at]:.1f}" if count // 10 in costs else "" for at in (0, 1)),
            )
            for count, own in costs.items()
        ]
        header = (
            f"{name}: objects",
            "label, s",
            "tune, s",
            "peak MB",
            "label, times a tenth's",
            "tune, the same",
        )
        show_table(header, rows)
