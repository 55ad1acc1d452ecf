"""A result's settings and commands, as people read them."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from vmtune.trackers import Tracker
from vmtune.trackers.ranges import Seconds
from vmtune.tuning.folder import BEST
from vmtune.tuning.result import Tuning

WAITS = {"min_hits", "n_init", "minimum_consecutive_frames"}
"""Parameters in frames whose search range is not in seconds."""


class Change(NamedTuple):
    name: str
    meaning: str
    values: list[tuple[str, str]]
    """Before and after, each with its length in seconds where it counts frames."""


def setting(value: Any, digits: int = 4) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "-" if value is None else f"{value:.{digits}g}" if isinstance(value, float) else str(value)


def figure(value: Any, form: str = ".2f") -> str:
    return "-" if value is None else format(value, form) if isinstance(value, float) else str(value)


def changes(result: Tuning) -> list[Change]:
    tracker, rates = result.tuned.tracker, [scene.fps for scene in result.inputs]
    fields = type(tracker).model_fields
    return [
        Change(
            name,
            (fields[name].description or "").split("\n")[0].replace("`", ""),
            [(setting(value), _seconds(tracker, name, value, rates)) for value in values],
        )
        for name, values in result.changes.items()
    ]


def _seconds(tracker: Tracker, name: str, value: Any, rates: list[float]) -> str:
    mark = tracker.searched().get(name)
    if value is None or not (isinstance(mark, Seconds) or name in WAITS):
        return ""
    frames = value
    # Some libraries count a buffer in frames of a 30 Hz video, and scale it by the rate that they are told.
    if isinstance(mark, Seconds) and (told := getattr(tracker, "frame_rate", None)):
        frames = int(value * told / 30)
    return " to ".join(dict.fromkeys(f"{frames / rate:.2g}" for rate in (max(rates), min(rates)))) + " s"


def command_line(words: Sequence[object]) -> str:
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([*map(str, words)])


def _short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def next_step(result: Tuning, run: Path) -> tuple[str, str]:
    """What to do, and the command for it."""
    if target := result.best.target:
        from vmtune.deployment.libraries import LIBRARIES

        suffix = ".yaml" if LIBRARIES[target].takes_yaml else ".json"
        words: list[object] = ["export", run, "--out", f"{result.best.name}{suffix}"]
        what = f"Write the config for {target}, and replay it through that library"
    else:
        others = {camera.name for camera in result.cameras if camera.use != "shared"}
        files = min(result.worst_first(), key=lambda own: own.name in others).files
        scene: list[object] = ["SCENE"]
        if files:
            in_folder = files.detections.parent.name == "det"
            scene = (
                [_short(files.detections.parents[1])]
                if in_folder
                else ["--detections", _short(files.detections)]
            )
        words = ["track", *scene, "--config", run / BEST, "--out", "tracks.txt"]
        what = (
            "Track with the baseline, which stays"
            if result.verdict == "keep"
            else "Track with the new settings"
        )
    return what, command_line(["vmtune", *words])
