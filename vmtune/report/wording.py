"""Figures and commands, as a page shows them."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vmtune.runs.layout import BEST
from vmtune.runs.tuning import Tuning
from vmtune.targets import LIBRARIES


def figure(value: Any, form: str = ".2f") -> str:
    return "-" if value is None else format(value, form) if isinstance(value, float) else str(value)


def command_line(words: Sequence[object]) -> str:
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([*map(str, words)])


def _short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def next_step(result: Tuning, run: Path) -> tuple[str, str]:
    """Say what to do next, and give the command for it."""
    best = result.best
    settings = "the baseline, unchanged," if result.keeps_baseline else "the new settings"
    if best.target:
        words: list[object] = ["export", run, "--out", best.name + LIBRARIES[best.target].suffixes[0]]
        what = f"Write {settings} as a config for {best.target}, and replay it through that library"
    else:
        code = ["--tracker", best.origin()["tracker"]] if "digest" in best.origin() else []
        words = ["track", *_scene_words(result), *code, "--config", run / BEST, "--out", "tracks.txt"]
        what = f"Track with {settings}".rstrip(",") + ", which runs the Python file that it names" * bool(
            code
        )
    return what, command_line(["vmtune", *words])


def _scene_words(result: Tuning) -> list[object]:
    others = {camera.name for camera in result.cameras if camera.use != "shared"}
    if (files := min(result.worst_first(), key=lambda own: own.name in others).files) is None:
        return ["SCENE"]
    if files.detector and files.footage:
        return ["--video", _short(files.footage), "--detector", _short(Path(files.detector.model))]
    if files.detections.parent.name == "det":
        return [_short(files.detections.parents[1])]
    return ["--detections", _short(files.detections)]
