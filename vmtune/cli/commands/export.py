"""`vmtune export`"""

import math
from pathlib import Path

import vmtune
from vmtune.cli.display import say, show_table
from vmtune.cli.options import Force
from vmtune.errors import InputError


def command(run: Path, /, *, out: Path, scene: list[Path] | None = None, force: Force = False) -> None:
    """Write a tuning as its library's own config, and replay it through that library.

    Args:
        run: A run that was tuned with --target, one scene's folder inside it, or a best.yaml.
        out: The file for the config: YAML for ultralytics and boxmot, JSON for the others.
        scene: A scene to replay, in place of those that the run was tuned on.
    """
    done = vmtune.export(run, out, scenes=scene or (), force=force)
    library = done.library
    version = library.installed_version() or library.version
    say(f"Wrote {out}, for {done.tracker.name} in {library.name} {version}. Load it with:\n")
    say(f"{done.loading_lines}\n\n{library.advice}")
    if done.is_baseline:
        unproven = (run if run.is_dir() else run.parent) / "tuned.yaml"
        hint = f" To try the unproven settings, export {unproven}." if unproven.is_file() else ""
        say(f"The run kept its baseline, so this is the baseline, unchanged.{hint}")
    if (tuned_for := done.tracker.tuned_for) and tuned_for.chosen_class:
        say(f"It was tuned for the class {tuned_for.chosen_class} alone: give the tracker no other boxes.")
    if done.unverified:
        say(f"Unverified: {done.unverified}.")
        return
    show_table(
        ("replayed", "rows", "identical, %", "first frame that differs"),
        [  # rounded down, so that only a full match reads 100
            (name, found.rows, math.floor(1e4 * found.share) / 100, found.first_difference or "none")
            for name, found in done.replays
        ],
    )
    if done.differs:
        raise InputError(f"{library.name} {version} does not give vmtune's rows with {out}")
    say(f"Verified: {library.name} {version} gives the same rows as vmtune.")
