"""How a run scales with cores, with scenes and with trials."""

import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import vmtune
from benchmarks.scenes import HOUR, Scenes
from benchmarks.timing import Cost, command, interleaved, no_cached_footage
from benchmarks.trial import own_trial
from vmtune.cli.display import show_table
from vmtune.loading import find_scenes


def _tune_afresh(loaded: list[vmtune.Scene], **options: object) -> None:
    """A scene keeps the passes and memos of an earlier run, and a copy does not."""
    vmtune.tune([*map(replace, loaded)], **options)


def cores(scenes: Scenes) -> None:
    runs = [
        (scenes.small, {"tracker": "deepsort"}),
        (scenes.small, {"objective": "est-idf1"}),
        (scenes.dense, {"tracker": "bytetrack"}),
        (scenes.dense, {"objective": "est-idf1"}),
        (scenes.square(HOUR // 10), {"objective": "est-idf1"}),
        (scenes.real, {"objective": "est-idf1"}),
        (scenes.square(HOUR // 10), {"objective": "idf1"}),
    ]
    rows = []
    for path, options in runs:
        tune = partial(_tune_afresh, [*map(vmtune.load_scene, find_scenes([path]))], **options)
        one, two = interleaved(5, partial(tune, jobs=1), partial(tune, jobs=2))
        rows.append((path.name, *options.values(), one, two, one / two))
    show_table(("five folds", "", "one core, s", "two cores, s", "ratio"), rows)


def cluster(scenes: Scenes) -> None:
    """How much of a fleet's work stays in the process that asks for it."""
    from distributed import LocalCluster  # the libraries' environment, which `tracktrack` needs, lacks it

    filmed = [
        replace(files, embeddings=None, labels=None) for files in find_scenes([scenes.real]) if files.footage
    ]
    vmtune.tune(filmed[-1], trials=2)  # compiles
    rows = []
    for is_remote in (False, True):
        with (
            no_cached_footage(),
            LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as crew,
        ):
            started, used = perf_counter(), process_time()
            vmtune.tune(filmed, scheduler=crew.scheduler_address if is_remote else None)
            rows.append(
                ("on a cluster" if is_remote else "here", perf_counter() - started, process_time() - used)
            )
    show_table((f"{len(filmed)} videos", "seconds", "this process's CPU seconds"), rows)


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
