"""Naming a run's folder, and showing what the run found."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from vmtune.cli.display import say, show_table

if TYPE_CHECKING:
    from vmtune.runs.tuning import Tuning


def new_run_folder(name: str) -> Path:
    """Name a new folder under runs/, or the one in which this same command was stopped."""
    from vmtune.runs.folder import awaits_this_command
    from vmtune.runs.layout import folder_name

    folders = (Path("runs", folder_name(name) + (f"-{number}" if number > 1 else "")) for number in count(1))
    return next(folder for folder in folders if not folder.exists() or awaits_this_command(folder))


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print("Stopped. The same command goes on from here.", file=sys.stderr)
        sys.exit(130)


def show_tuning(result: Tuning) -> None:
    from vmtune.runs.summary import Summary

    summary = Summary(result)
    for table in (
        summary.ranking_table(),
        summary.front_table(),
        summary.settings_table(),
        summary.camera_table(),
    ):
        if table.rows:
            show_table(*table)
    stars = ["* Scored on frames that the settings were tuned on."] * summary.has_stars
    for line in (
        *stars,
        *summary.problems(),
        *summary.drift(),
        *summary.limits(),
        *summary.conclusion(),
        *summary.switch(),
    ):
        say(line)


def show_next_step(result: Tuning, out: Path) -> None:
    what = "The baseline stays, unchanged, and is" if result.keeps_baseline else "The settings are"
    say(f"{what} in {out / 'best.yaml'}")
    if result.verdict == "keep" and result.changes:
        say(f"The unproven settings are in {out / 'tuned.yaml'}")
    if result.front:
        say(f"The settings of each point on the front are in {out / 'front' / '<point>.yaml'}")
    if any(camera.folder for camera in result.cameras):
        say(f"The settings for each camera to use are in {out / '<camera>' / 'best.yaml'}")
    show_report(out)


def show_report(out: Path) -> None:
    from vmtune.runs.layout import REPORT

    if (out / REPORT).exists():
        say(f"The report is in {out / REPORT}")
