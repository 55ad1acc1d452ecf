"""Whole commands: their start-up, their cost on each kind of scene, and how it grows with the footage."""

import os
import shutil
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

import vmtune
from benchmarks.released import COMMIT, released
from benchmarks.scenes import HOUR, Scenes
from benchmarks.timing import Cost, command, interleaved, no_cached_footage
from vmtune.cli.display import show_table
from vmtune.loading import find_scenes


def first_demo(scenes: Scenes) -> None:
    def demo(environment: Mapping[str, str]) -> None:
        cold = {**environment, "VMTUNE_CACHE": mkdtemp(dir=scenes.scratch)}
        command("demo", "--out", mkdtemp(dir=scenes.scratch), env=cold)

    now, then = interleaved(2, partial(demo, os.environ), partial(demo, released(scenes.scratch)))
    show_table(("", "seconds", COMMIT, "ratio"), [("the first demo", now, then, now / then)])


def _work_on(scene: Path, scenes: Scenes) -> dict[str, tuple[list[object], Callable[[], object]]]:
    """Each command's words, and the same through the API. Later ones use what earlier ones wrote."""
    out, video = Path(mkdtemp(dir=scenes.scratch)), scenes.video_of(scene)
    tracks, run, filmed = out / "tracks.txt", out / "run", replace(find_scenes([scene])[0], footage=video)
    short = {"tracker": "bytetrack", "target": "trackers", "split": "none", "trials": 17}
    flags = [word for name, value in short.items() for word in (f"--{name}", value)]
    bare, labels = scenes.unlabelled(scene), out / "labels.txt"

    def tune(source: Path, **options) -> None:
        shutil.rmtree(run, ignore_errors=True)
        vmtune.tune(source, out=run, **options)

    return {
        "check": (["check", scene], lambda: vmtune.check(scene)),
        "embed": (
            ["embed", scene, "--video", video, "--reid", "colour"],
            lambda: vmtune.embed(filmed, "colour"),
        ),
        "track": (
            ["track", scene, "--out", tracks],
            lambda: vmtune.write_tracks(vmtune.track(scene), tracks),
        ),
        "eval": (["eval", scene, "--tracks", tracks], lambda: vmtune.diagnose(scene, tracks).limits),
        "label": (
            ["label", scene, "--out", labels],
            lambda: vmtune.write_tracks(vmtune.label(scene).tracks, labels),
        ),
        "tune": (["tune", bare, "--out", run], partial(tune, bare)),
        "tune --target": (["tune", scene, *flags, "--out", run], partial(tune, scene, **short)),
        "report": (["report", run], lambda: vmtune.write_report(run)),
        "export": (["export", run, "--out", out / "cam.json"], lambda: vmtune.export(run, out / "cam.json")),
    }


def _cost(words: list[object]) -> Cost:
    """`embed` is timed on footage that it has not seen, and `tune` is not resumed."""
    if words[0] == "tune":
        shutil.rmtree(str(words[-1]), ignore_errors=True)
    with no_cached_footage() if words[0] == "embed" else nullcontext():
        return command(*words)


def _added(words: list[object], call: Callable[[], object]) -> str:
    def afresh() -> None:
        with no_cached_footage() if words[0] == "embed" else nullcontext():
            call()

    whole, inside = interleaved(9, partial(_cost, words), afresh)
    return f"{inside:.2f} + {whole - inside:.2f}"


def each_command(scenes: Scenes) -> None:
    paths = scenes.small, scenes.dense, scenes.crowd
    columns = [{name: _added(*work) for name, work in _work_on(path, scenes).items()} for path in paths]
    rows = [(name, *(column[name] for column in columns)) for name in columns[0]]
    show_table(("seconds in the API + what the command adds", *(path.name for path in paths)), rows)


def growth(scenes: Scenes) -> None:
    _, tenth, hour = (  # the first compiles
        {name: _cost(words) for name, (words, _) in _work_on(scenes.square(frames), scenes).items()}
        for frames in (HOUR // 100, HOUR // 10, HOUR)
    )
    rows = [
        (name, tenth[name].seconds, cost.seconds, cost.seconds / tenth[name].seconds, round(cost.megabytes))
        for name, cost in hour.items()
    ]
    show_table(("command", "a tenth, s", "the hour, s", "ratio", "peak MB"), rows)


def hour(scenes: Scenes) -> None:
    """The default run without labels. The release gets fewer trials, since its 300 take too long to wait for."""
    short, long = (scenes.unlabelled(scenes.square(frames)) for frames in (HOUR // 100, HOUR))
    video = "--video", scenes.video_of(scenes.square(HOUR)), "--reid", "colour"

    def tune(*arguments: object, env: dict[str, str] | None = None) -> Cost:
        return command("tune", *arguments, "--out", mkdtemp(dir=scenes.scratch), env=env)

    tune(short, "--trials", 17, env=released(scenes.scratch))  # compiles
    rows = [(f"{COMMIT}, 17 trials", *tune(long, "--trials", 17, env=released(scenes.scratch)))]
    tune(long, "--trials", 2, "--split", "holdout")  # compiles for 16 bits
    rows += [("now", *tune(long)), ("--jobs 64", *tune(long, "--jobs", 64))]
    with no_cached_footage():
        rows += [("from its video", *tune(long, *video))]
    show_table(("tune on the hour", "seconds", "peak MB"), rows)
