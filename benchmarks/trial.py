"""The cost of one more trial, sampler and journal included, beside `trackers tune`.

python -m benchmarks.trial SCENE...
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import vmtune
from benchmarks import peer_tuner
from vmtune.cli.display import show_table

OWN_TRIALS, PEER_TRIALS = 400, 10


def own_trial(scene: vmtune.Scene, tracker: str, objective: str) -> float:
    vmtune.tune(scene, tracker=tracker, objective=objective, trials=2, split="none")  # loads the kernels
    with TemporaryDirectory() as out:
        started = perf_counter()
        vmtune.tune(
            scene, tracker=tracker, objective=objective, trials=OWN_TRIALS, split="none", jobs=1, out=out
        )
        return (perf_counter() - started) / OWN_TRIALS


def peer_trial(scene: vmtune.Scene, tracker: str, objective: str) -> float:
    with TemporaryDirectory() as folder:
        peer_tuner.lay_out([scene], Path(folder))
        short, long = (
            peer_tuner.wall_time(Path(folder), tracker, objective, n) for n in (1, 1 + PEER_TRIALS)
        )
        return (long - short) / PEER_TRIALS


if __name__ == "__main__":
    rows = []
    for scene in map(vmtune.load_scene, sys.argv[1:]):
        for objective in ("idf1", "hota"):
            own, peer = own_trial(scene, "sort", objective), peer_trial(scene, "sort", objective)
            rows.append((scene.name, objective, 1e3 * own, 1e3 * peer, peer / own))
    show_table(("SORT on", "objective", "vmtune, ms", "trackers, ms", "ratio"), rows)
