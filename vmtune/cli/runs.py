"""Naming a run's folder, and showing what the run found."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from vmtune.cli.display import say, show_table
from vmtune.cli.figures import cell

if TYPE_CHECKING:
    from vmtune.tuning.result import Camera, Tuning
    from vmtune.tuning.verdict import Gain


def new_run_folder(name: str) -> Path:
    """A new folder under runs/, or the one in which this same command was stopped."""
    from vmtune.tuning.folder import awaits_this_command, folder_name

    folders = (Path("runs", folder_name(name) + (f"-{number}" if number > 1 else "")) for number in count(1))
    return next(folder for folder in folders if not folder.exists() or awaits_this_command(folder))


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print("Stopped. The same command goes on from here.", file=sys.stderr)
        sys.exit(130)


def show_tuning(result: "Tuning") -> None:
    from vmtune.tuning.measures import find_measure

    title = find_measure(result.objective).title
    if result.ranking:
        where = "held out" if result.held_out else "on the tuned frames"
        rows = [(row.tracker, result.sign * row.default, result.sign * row.tuned) for row in result.ranking]
        show_table((f"{title}, {where}", "default", "tuned"), rows)
    if result.front:
        _show_front(result)
    _show_settings(result, title)
    if result.cameras:
        _show_cameras(result.cameras)
    for name, reason in result.broken.items():
        say(f"Problem with {name}: {reason}")
    for drift in result.drift:
        changes = "; ".join(f"{name} {old:.3g} to {new:.3g}" for name, (old, new) in drift.changes.items())
        since = "since the earlier run" if drift.earlier == drift.scene else f"from {drift.earlier}"
        say(
            f"{drift.scene} has drifted {since}: {changes}."
            if changes
            else f"{drift.scene} has not drifted {since}."
        )
    _show_verdict(result, title)


def show_next_step(result: "Tuning", out: Path) -> None:
    what = "The baseline stays, and is" if result.verdict == "keep" else "The settings are"
    say(f"{what} in {out / 'best.yaml'}")
    if result.verdict == "keep" and result.changes:
        say(f"The unproven settings are in {out / 'tuned.yaml'}; more footage gives a surer verdict.")
    if result.front:
        say(f"The settings of each point on the front are in {out / 'front' / '<point>.yaml'}")
    if any(camera.folder for camera in result.cameras):
        say(f"The settings for each camera to use are in {out / '<camera>' / 'best.yaml'}")
    show_report(out)


def show_report(out: Path) -> None:
    from vmtune.tuning.folder import REPORT

    if (out / REPORT).exists():
        say(f"The report is in {out / REPORT}")


def _show_front(result: "Tuning") -> None:
    rows = [
        (place, *map(cell, trial.figures.values()), "tuned" * (trial.figures == result.tuned.figures))
        for place, trial in enumerate(result.front, 1)
    ]
    baseline = ("baseline", *map(cell, result.baseline.figures.values()), "")
    show_table(("front, on the tuned frames", *result.front[0].figures, ""), [*rows, baseline])


def _show_settings(result: "Tuning", title: str) -> None:
    from vmtune.tuning.measures import find_measure

    sign, where = result.sign, "held out" if result.held_out else "on the tuned frames"
    rows: list[tuple[object, ...]] = [
        (f"{title}, on the tuned frames", sign * result.baseline.score, sign * result.tuned.score)
    ]
    if result.held_out:
        rows.insert(0, (f"{title}, held out", sign * result.held_out.baseline, sign * result.held_out.tuned))
    rows += [
        (f"{find_measure(name).title}, {where}", cell(both.baseline), cell(both.tuned))
        for name, both in result.figures.items()
        if name != result.objective
    ]
    before, after = result.baseline.tracker.name, result.tuned.tracker.name
    if before != after:
        rows.append(("tracker", before, after))
    rows += [(name, *map(_setting, values)) for name, values in result.changes.items()]
    show_table((after, "baseline", "tuned"), rows)


def _setting(value: object) -> str:
    return "-" if value is None else f"{value:.5g}" if isinstance(value, float) else str(value)


def _show_cameras(cameras: "list[Camera]") -> None:
    from vmtune.tuning.measures import find_measure

    signs = [find_measure(camera.objective).sign for camera in cameras]
    each, mixed = any(c.own for c in cameras), len({c.objective for c in cameras}) > 1
    rows = [
        (
            camera.name,
            *[camera.objective] * mixed,
            sign * camera.shared.baseline,
            f"{sign * camera.shared.tuned:.2f}{'' if camera.held_out else '*'}",
            *[_own_score(camera, sign)] * each,
            camera.use,
        )
        for camera, sign in zip(cameras, signs)
    ]
    show_table(
        ("camera, worst first", *["objective"] * mixed, "baseline", "shared", *["own"] * each, "use"), rows
    )
    if any(not camera.held_out or camera.own_verdict == "unvalidated" for camera in cameras):
        say("* Scored on frames that the settings were tuned on.")


def _own_score(camera: "Camera", sign: int) -> str:
    return (
        f"{sign * camera.own.tuned:.2f}{'*' * (camera.own_verdict == 'unvalidated')}" if camera.own else "-"
    )


def _show_verdict(result: "Tuning", title: str) -> None:
    gain, mark = result.held_out, " (an estimate)" if result.estimated else ""
    title += " (less is better, so a fall is a gain)" * (result.sign < 0)
    if gain:
        say(f"Held-out gain{mark}: {gain.gain:+.2f} {title}, {_interval(gain)} ({result.split}).")
    else:
        say(f"Gain on the tuned frames{mark}: {result.tuned.score - result.baseline.score:+.2f} {title}.")
    if (true_gain := gain.gain_range if gain else result.gain_range) and any(true_gain):
        say(f"The true gain is probably between {true_gain[0]:+.1f} and {true_gain[1]:+.1f}.")
    say(f"Verdict: {result.verdict}, as {result.reason}.")


def _interval(gain: "Gain") -> str:
    from vmtune.tuning.verdict import CONFIDENCE

    if gain.interval is None:
        return "with no interval"
    return f"{CONFIDENCE:.0%} interval {gain.interval[0]:+.2f} to {gain.interval[1]:+.2f} over {gain.parts} parts"
