"""Whole commands: their start-up, their cost on each kind of scene, and how it grows with the footage."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import mkdtemp
from time import perf_counter

import vmtune
from benchmarks.scenes import HOUR, Scenes
from benchmarks.timing import best_time, command
from vmtune.cli.display import show_table

# The command itself, but it leaves as soon as a tracker has run.
FIRST_TRIAL = """
import os, vmtune.cli, vmtune.trackers.compiled as trackers
track = trackers.CompiledTracker.track
trackers.CompiledTracker.track = lambda *given: (track(*given), os._exit(0))
vmtune.cli.main()
"""


def start_up(scenes: Scenes) -> None:
    cold = os.environ | {"VMTUNE_CACHE": str(scenes.scratch / "empty-cache")}
    demos = [command("demo", "--out", mkdtemp(dir=scenes.scratch), env=cold).seconds for _ in range(2)]
    command("tune", scenes.small, "--trials", 2, "--out", mkdtemp(dir=scenes.scratch))
    started = perf_counter()
    subprocess.run(
        [sys.executable, "-c", FIRST_TRIAL, "tune", scenes.small, "--out", mkdtemp(dir=scenes.scratch)],
        check=True,
    )
    rows = [("tune, until a tracker has run", perf_counter() - started)]
    rows += [
        ("--help", min(command("--help").seconds for _ in range(3))),
        *zip(("the first demo", "the second"), demos),
    ]
    show_table(("", "seconds"), rows)


def _work_on(scene: Path, scratch: Path) -> dict[str, tuple[list[object], Callable[[], object]]]:
    """Each command's words, and the same through the API. Later ones use what earlier ones wrote."""
    out = Path(mkdtemp(dir=scratch))
    tracks, run, short = (
        out / "tracks.txt",
        out / "run",
        {"tracker": "bytetrack", "target": "trackers", "split": "none"},
    )
    flags = [word for name, value in short.items() for word in (f"--{name}", value)]
    return {
        "check": (["check", scene], lambda: vmtune.check(scene)),
        "track": (["track", scene, "--out", tracks], lambda: vmtune.track(scene)),
        "eval": (["eval", scene, "--tracks", tracks], lambda: vmtune.evaluate(scene, tracks)),
        "label": (["label", scene, "--out", out / "labels.txt"], lambda: vmtune.label(scene)),
        "tune": (
            ["tune", scene, *flags, "--trials", 17, "--out", run],
            lambda: vmtune.tune(scene, trials=17, **short),
        ),
        "report": (["report", run], lambda: vmtune.write_report(run)),
        "export": (
            ["export", run, "--out", out / "config.json"],
            lambda: vmtune.export(run, out / "config.json"),
        ),
    }


def each_command(scenes: Scenes) -> None:
    for words, _ in _work_on(scenes.crowd, scenes.scratch).values():
        command(*words)  # compiles
    paths = scenes.small, scenes.dense, scenes.crowd
    columns = [
        {
            name: f"{command(*words).seconds:.1f} / {best_time(call, 1):.2f}"
            for name, (words, call) in _work_on(path, scenes.scratch).items()
        }
        for path in paths
    ]
    rows = [(name, *(column[name] for column in columns)) for name in columns[0]]
    show_table(("seconds, CLI / API", *(path.name for path in paths)), rows)


def growth(scenes: Scenes) -> None:
    """Export is left out: its time is that of the library which replays the scene."""
    costs = []
    for scene in (
        scenes.square(HOUR // 100),
        scenes.square(HOUR // 10),
        scenes.square(HOUR),
    ):  # the first compiles
        work = {
            name: words for name, (words, _) in _work_on(scene, scenes.scratch).items() if name != "export"
        }
        work["tune without labels"] = [
            "tune",
            scene,
            "--objective",
            "est-idf1",
            "--trials",
            3,
            "--out",
            mkdtemp(dir=scenes.scratch),
        ]
        costs.append({name: command(*words) for name, words in work.items()})
    _, tenth, hour = costs
    rows = [
        (name, tenth[name].seconds, cost.seconds, cost.seconds / tenth[name].seconds, round(cost.megabytes))
        for name, cost in hour.items()
    ]
    show_table(("command", "a tenth, s", "the hour, s", "ratio", "peak MB"), rows)
