"""Whole commands: their start-up, their cost on each kind of scene, and how it grows with the footage."""

import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from time import perf_counter

import vmtune
from benchmarks.scenes import HOUR, Scenes
from benchmarks.timing import best_time, command, no_cached_footage
from vmtune.cli.display import show_table
from vmtune.loading import find_scenes

# The command itself, but it leaves as soon as a tracker has run.
FIRST_TRIAL = """
import os, vmtune.cli, vmtune.trackers.core.engine as trackers
track = trackers.CompiledEngine.track
trackers.CompiledEngine.track = lambda *given: (track(*given), os._exit(0))
vmtune.cli.main()
"""


def start_up(scenes: Scenes) -> None:
    cold = os.environ | {"VMTUNE_CACHE": str(scenes.scratch / "empty-cache")}
    demos = [command("demo", "--out", mkdtemp(dir=scenes.scratch), env=cold).seconds for _ in range(2)]
    command("tune", scenes.small, "--tracker=deepsort", "--trials", 2, "--out", mkdtemp(dir=scenes.scratch))
    started = perf_counter()
    subprocess.run(
        [
            sys.executable,
            "-c",
            FIRST_TRIAL,
            "tune",
            scenes.small,
            "--tracker=deepsort",
            "--out",
            mkdtemp(dir=scenes.scratch),
        ],
        check=True,
    )
    rows = [("tune, until a tracker has run", perf_counter() - started)]
    rows += [
        ("--help", min(command("--help").seconds for _ in range(3))),
        *zip(("the first demo", "the second"), demos),
    ]
    show_table(("", "seconds"), rows)


def _work_on(scene: Path, scenes: Scenes) -> dict[str, tuple[list[object], Callable[[], object]]]:
    """Each command's words, and the same through the API. Later ones use what earlier ones wrote."""
    out, video = Path(mkdtemp(dir=scenes.scratch)), scenes.video_of(scene)
    tracks, run, filmed = out / "tracks.txt", out / "run", replace(find_scenes([scene])[0], footage=video)
    short = {"tracker": "bytetrack", "target": "trackers", "split": "none", "trials": 17}
    flags = [word for name, value in short.items() for word in (f"--{name}", value)]
    return {
        "check": (["check", scene], lambda: vmtune.check(scene)),
        "embed": (
            ["embed", scene, "--video", video, "--reid", "colour"],
            lambda: vmtune.embed(filmed, "colour"),
        ),
        "track": (["track", scene, "--out", tracks], lambda: vmtune.track(scene)),
        "eval": (["eval", scene, "--tracks", tracks], lambda: vmtune.evaluate(scene, tracks)),
        "label": (["label", scene, "--out", out / "labels.txt"], lambda: vmtune.label(scene)),
        "tune": (["tune", scene, *flags, "--out", run], lambda: vmtune.tune(scene, **short)),
        "report": (["report", run], lambda: vmtune.write_report(run)),
        "export": (["export", run, "--out", out / "cam.json"], lambda: vmtune.export(run, out / "cam.json")),
    }


def _afresh(name: str, work: Callable, *given: object):
    """Only `embed` is timed on footage that it has not seen."""
    with no_cached_footage() if name == "embed" else nullcontext():
        return work(*given)


def each_command(scenes: Scenes) -> None:
    paths = scenes.small, scenes.dense, scenes.crowd
    for words, call in _work_on(scenes.small, scenes).values():
        command(*words)  # compiles
        call()
    columns = [
        {
            name: f"{_afresh(name, command, *words).seconds:.1f} / {_afresh(name, best_time, call, 1):.2f}"
            for name, (words, call) in _work_on(path, scenes).items()
        }
        for path in paths
    ]
    rows = [(name, *(column[name] for column in columns)) for name in columns[0]]
    show_table(("seconds, CLI / API", *(path.name for path in paths)), rows)


def growth(scenes: Scenes) -> None:
    costs = []
    for frames in (HOUR // 100, HOUR // 10, HOUR):  # the first compiles
        scene, out = scenes.square(frames), mkdtemp(dir=scenes.scratch)
        work = {name: words for name, (words, _) in _work_on(scene, scenes).items()}
        work["tune without labels"] = ["tune", scene, "--objective", "est-idf1", "--trials", 17, "--out", out]
        costs.append({name: _afresh(name, command, *words) for name, words in work.items()})
    _, tenth, hour = costs
    rows = [
        (name, tenth[name].seconds, cost.seconds, cost.seconds / tenth[name].seconds, round(cost.megabytes))
        for name, cost in hour.items()
    ]
    show_table(("command", "a tenth, s", "the hour, s", "ratio", "peak MB"), rows)
