"""How a cross-validated run scales with cores and with scenes: python -m benchmarks.scaling SCENE"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import psutil

import vmtune
from vmtune.cli.display import show_table

FLEETS = (10, 100)


def seconds_in_process(scene: str, jobs: int) -> float:
    with TemporaryDirectory() as out:
        started = perf_counter()
        vmtune.tune(scene, jobs=jobs, out=out)
        return perf_counter() - started


def whole_command(*arguments: object) -> tuple[float, float]:
    """Seconds, and the most megabytes in memory."""
    with TemporaryDirectory() as out:
        command = [sys.executable, "-m", "vmtune", "tune", *map(str, arguments), "--out", out]
        started, peak = perf_counter(), 0
        process = psutil.Popen(command, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            sleep(0.02)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        return perf_counter() - started, peak / 1e6


def fleet_run(scene: str, count: int) -> tuple[float, float]:
    """Each camera is the scene with its time turned by another amount, so that each is a video of its own."""
    length = vmtune.load_scene(scene).length
    with TemporaryDirectory() as fleet:
        for number in range(count):
            camera = Path(
                shutil.copytree(
                    scene, Path(fleet, str(number)), ignore=_no_footage, copy_function=shutil.copyfile
                )
            )
            for path in (camera / "det/det.txt", camera / "gt/gt.txt"):
                rows = (row.split(",", 1) for row in path.read_text().splitlines())
                turn = number * length // count
                path.write_text(
                    "".join(f"{(int(frame) + turn) % length + 1},{rest}\n" for frame, rest in rows)
                )
        return whole_command(fleet, "--trials", 17, "--per-scene")


_no_footage = shutil.ignore_patterns("video.*", "img1")

if __name__ == "__main__":
    [scene] = sys.argv[1:]
    vmtune.tune(scene, trials=20)  # imports and kernels
    one, two = (min(seconds_in_process(scene, jobs) for _ in range(3)) for jobs in (1, 2))
    rows = [("one core, s", one), ("two cores, s", two), ("speed-up", one / two)]
    rows.append(("the whole command, s", whole_command(scene)[0]))
    show_table(("5 folds of 300 trials", ""), rows)
    show_table(("scenes", "seconds", "peak MB"), [(count, *fleet_run(scene, count)) for count in FLEETS])
