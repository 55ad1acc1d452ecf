"""Exporting a run's recommendation."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vmtune.configs.files import parse_config
from vmtune.configs.scenes import source_for
from vmtune.errors import InputError, notice
from vmtune.evaluation.tracking import uses_footage
from vmtune.loading import SceneFiles
from vmtune.loading.sources import SceneSource, files_or_scenes, load
from vmtune.objectives.goal import Trial
from vmtune.outputs import claim
from vmtune.records import Record, read_record
from vmtune.runs.layout import BEST, FORMAT, RESULT, own_files
from vmtune.scene import Scene
from vmtune.targets import LIBRARIES
from vmtune.targets.agreement import Agreement, agreement_of
from vmtune.targets.libraries.base import Library
from vmtune.targets.replay import library_tracks
from vmtune.targets.tracker import TargetTracker
from vmtune.trackers import Tracker
from vmtune.trackers.core.conditions import Conditions


@dataclass(frozen=True)
class Export:
    tracker: TargetTracker
    library: Library
    loading_lines: str
    replays: list[tuple[str, Agreement]]
    """Each replayed scene's name, and how far the library's rows agree with vmtune's."""
    unverified: str | None
    """Why the replays prove nothing, if that is so."""
    is_baseline: bool
    """Whether the run kept its baseline, so that the file changes nothing."""

    @property
    def differs(self) -> bool:
        return any(agreement.first_difference for _, agreement in self.replays)


class _Input(Record):
    name: str
    files: SceneFiles | None


class _Result(Record):
    """The part of a run's result that an export needs. All of it would import Optuna, and check every trial."""

    format: int = FORMAT
    inputs: list[_Input]
    baseline: Trial


def export(
    run: str | Path, out: str | Path, *, scenes: Sequence[SceneSource] = (), force: bool = False
) -> Export:
    """Write settings as their library's own config, and replay scenes through that library.

    Args:
        run: A run that was tuned for a target, one camera's folder inside it, or a config such as `best.yaml`.
        out: The file to write.
        scenes: The scenes to replay. By default they are the run's.
        force: Replace a file that is not an earlier export.

    Returns:
        The lines that load the file, the `replays`, and whether any `differs`.

    Example:
        >>> vmtune.export("run", "tracker.yaml").differs
    """
    run, out = Path(run), Path(out)
    config = run / BEST if run.is_dir() else run
    if not config.is_file():
        raise InputError(f"{config}: no such file; name the folder of a finished run")
    tracker = _exportable(parse_config(config), config)
    library = tracker.library
    result = read_record(_Result, stored) if (stored := config.with_name(RESULT)).is_file() else None
    sources = [
        source_for(tracker, source) for source in (files_or_scenes(scenes) if scenes else _scenes_of(result))
    ]
    inputs = [config, *(own_files(config.parent) if result else ())]
    inputs += [
        path for files in sources if isinstance(files, SceneFiles) for path in files.inputs(labels=False)
    ]
    output = claim(out, "library config", inputs=inputs, force=force)
    if library.needs_suffix and out.suffix not in library.suffixes:
        raise InputError(
            f"{library.name} loads only {library.suffixes[0]} files: choose another --out than {out}"
        )
    output.write_text([tracker.config_text()])
    is_baseline = bool(result and tracker == result.baseline.tracker)
    lines = library.loading_lines(tracker.name, str(out), tracker.parameter_values())
    return Export(tracker, library, lines, *_replayed(tracker, library, out, sources), is_baseline)


def _replayed(
    tracker: TargetTracker, library: Library, config: Path, sources: Sequence[SceneFiles | Scene]
) -> tuple[list[tuple[str, Agreement]], str | None]:
    if library.installed_version() is None:
        return [], f"{library.name} is not installed here"
    if not sources:
        return [], "the run's scenes were not found; name one with --scene"
    as_written, replays = tracker.changed(tuned_for=None), []  # the library converts nothing
    for source in sources:
        scene = load(source, labels=False, analyse=uses_footage(tracker))
        for caveat in tracker.caveats(scene):
            notice(f"{scene.name}: {caveat}")
        tracker.converted_to(Conditions.of(scene))  # refuses another score scale, and notes another rate
        replays.append(
            (scene.name, agreement_of(as_written.track(scene), library_tracks(tracker, config, scene)))
        )
    return replays, None if any(
        found.rows for _, found in replays
    ) else "these settings track nothing in the scenes"


def _exportable(tracker: Tracker, config: Path) -> TargetTracker:
    if not isinstance(tracker, TargetTracker):
        raise InputError(
            f"{config}: {', '.join(tracker.model_dump())} cannot be exported, since they were tuned for "
            f"{tracker.name} as vmtune runs it: tune again with --target {'|'.join(LIBRARIES)}"
        )
    return tracker


def _scenes_of(result: _Result | None) -> list[SceneFiles | Scene]:
    """List the scenes on which a run was tuned, as far as their files are still there."""
    found: list[SceneFiles | Scene] = []
    for entry in result.inputs if result else ():
        if entry.files and (entry.files.detector or entry.files.detections.exists()):
            found.append(entry.files)
        else:
            notice(f"{entry.name} is not replayed, since its files were not found")
    return found
