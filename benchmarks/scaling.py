"""How a run scales with cores, with scenes and with trials."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import vmtune
from benchmarks.scenes import Scenes
from benchmarks.timing import Cost, command
from benchmarks.trial import own_trial, tune_time
from vmtune.cli.display import show_table


def cores(scenes: Scenes) -> None:
    scene = vmtune.load_scene(scenes.small)
    tune_time(scene, 20, tracker="deepsort", split="kfold")  # imports and kernels
    one, two = (
        min(tune_time(scene, 300, tracker="deepsort", split="kfold", jobs=jobs) for _ in range(2))
        for jobs in (1, 2)
    )
    whole = command("tune", scenes.small, "--tracker=deepsort", "--out", mkdtemp(dir=scenes.scratch)).seconds
    rows = [
        ("one core, s", one),
        ("two cores, s", two),
        ("speed-up", one / two),
        ("the whole command, s", whole),
    ]
    show_table(("5 folds of 300 trials", ""), rows)


def trials(scenes: Scenes) -> None:
    scene = vmtune.load_scene(scenes.small)
    show_table(
        ("trials", "ms each"), [(n, 1e3 * own_trial(scene, "bytetrack", "idf1", n)) for n in (500, 10_000)]
    )


def fleets(scenes: Scenes) -> None:
    rows = [(count, *fleet_run(scenes.real / "TUD-Stadtmitte-FRCNN", count)) for count in (10, 100)]
    show_table(("scenes", "seconds", "peak MB"), rows)


def fleet_run(scene: Path, count: int) -> Cost:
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
        return command(
            "tune", fleet, "--tracker=deepsort", "--trials", 17, "--per-scene", "--out", Path(fleet, "run")
        )


_no_footage = shutil.ignore_patterns("video.*", "img1")
