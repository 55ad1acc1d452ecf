"""Writing a run's report: as the run ends, or later."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from vmtune.errors import InputError, describe, doubt, muted, notice
from vmtune.loading import SceneFiles
from vmtune.loading.sources import SceneSource, files_or_scenes, load
from vmtune.outputs import foreign_file, replace_text
from vmtune.records import read_record
from vmtune.report.details import Details
from vmtune.report.gathering import both_tracks, gather
from vmtune.report.pages import run_page, study_page
from vmtune.report.video import claim_video, render
from vmtune.runs.header import Header
from vmtune.runs.layout import DETAILS, REPORT, STUDY, TABLE_JSON, folder_name
from vmtune.runs.planning import Plan
from vmtune.runs.tuning import Tuning
from vmtune.scene import Scene
from vmtune.scene.classes import with_classes
from vmtune.studies.table import StudyTable
from vmtune.trackers.user.unloaded import UnloadedTracker
from vmtune.validation.inputs import Input, distinct, summarise

PAGE_MARK = " · vmtune</title>".encode()


def write_report(
    run: str | Path,
    *,
    scenes: SceneSource | Sequence[SceneSource] = (),
    pictures: bool = True,
    video: bool = False,
    force: bool = False,
    allow_code: bool = False,
) -> list[Path]:
    """Write the `report.html` of a run or a study again, with true scores wherever there are labels.

    Args:
        run: The folder of a finished run or study.
        scenes: These stand in for the run's own of the same names, where those have moved or were in memory.
        pictures: With False, no crop from the footage stays in the folder.
        video: Also render the baseline and the tuned settings side by side, on the worst scene or each of `scenes`.
        force: Replace a page or a video that vmtune did not write.
        allow_code: Run the Python file that the run names. Without it, such a page shows what the run stored.

    Returns:
        The path of the page, and those of any videos.

    Example:
        >>> vmtune.write_report("run", video=True)
    """
    folder = Path(run)
    if (folder / STUDY).exists():
        return _study_again(folder, pictures=pictures, video=video, force=force, allow_code=allow_code)
    result = Tuning.read(folder, allow_code=allow_code)
    sources = files_or_scenes(scenes) if scenes else []
    names = (
        result.scenes if len(sources) == len(result.inputs) == 1 else distinct([own.name for own in sources])
    )
    for name in set(names) - set(result.scenes):
        raise InputError(f"{name} is not one of the scenes of {folder}")
    places = {own.name: own.files for own in result.inputs} | dict(zip(names, sources))
    unloaded = next(
        (t.tracker for t in (result.baseline, result.tuned) if isinstance(t.tracker, UnloadedTracker)), None
    )
    if unloaded and video:
        raise InputError(
            f"a video needs {unloaded.spec} to be run: if you trust that file, give --allow-code"
        )
    if unloaded:
        notice(f"{unloaded.name} is not run without --allow-code, so the report shows what the run stored")

    def find(own: Input) -> Scene | None:
        source = places[own.name]
        return None if source is None or unloaded else _reloaded(own, source)

    _check_page(folder, force=force)
    filmed = (
        ([own for own in result.inputs if own.name in names] or result.worst_first()[:1]) if video else []
    )
    inputs = (
        [path for own in places.values() if isinstance(own, SceneFiles) for path in own.inputs()]
        if video
        else []
    )
    inputs += [own.footage for own in sources if own.footage]
    videos = [claim_video(folder / f"{folder_name(own.name)}.mp4", inputs, force=force) for own in filmed]
    _write(folder, result, gather(result, find, _stored_details(folder), pictures=pictures, asked=True))
    if not pictures:
        _remove_crops(folder / camera.folder for camera in result.cameras if camera.folder)
    for own, output in zip(filmed, videos):
        if (scene := find(own)) is None:
            raise InputError(f"a video needs {own.name}: say where it is with --scene")
        render(scene, dict(zip(("baseline", "tuned"), both_tracks(result, scene))), output, pictures=pictures)
    return [folder / REPORT, *(output.path for output in videos)]


def _reloaded(own: Input, source: SceneFiles | Scene) -> Scene | None:
    """Load a scene with its labels, if it is still what the run read."""
    with suppress(InputError, OSError), muted():
        scene = with_classes(load(source), own.main_classes)
        now = summarise(0, own.name, source, scene, labels="labels" in own.hashes).hashed_input()
        # Files and arrays are hashed differently.
        parts = ("detections", "labels") if (own.files is None) == (now.files is None) else ()
        if (now.frames, now.boxes) == (own.frames, own.boxes) and all(
            now.hashes.get(part) == own.hashes.get(part) for part in parts
        ):
            return own.events.attach(scene) if own.events else scene
    notice(f"{own.name} has moved or changed, so the report shows what the run stored")
    return None


def _remove_crops(runs: Iterable[Path]) -> None:
    for folder in runs:
        known = _stored_details(folder)
        if any(view.strips or view.frame for view in known.views.values()):
            _check_page(folder, force=False)
            result = Tuning.read(folder)
            _write(folder, result, gather(result, lambda _: None, known, pictures=False, asked=False))


def _study_again(folder: Path, *, video: bool, **options: bool) -> list[Path]:
    if not (folder / TABLE_JSON).exists():
        raise InputError(f"{folder} holds no finished study")
    if video:
        raise InputError(f"{folder} holds a study: for a video, name one of the runs inside it")
    table = read_record(StudyTable, folder / TABLE_JSON)
    _check_page(folder, force=options["force"])
    for row in table.rows:
        if row.run:
            write_report(folder / row.run, scenes=(), video=False, **options)
    report_study(folder, table, force=options["force"])
    return [folder / REPORT]


def report_study(folder: Path, table: StudyTable, *, force: bool) -> None:
    _check_page(folder, force=force)
    replace_text(folder / REPORT, study_page(table, read_record(Header, folder / STUDY).provenance, folder))


def report_run(plan: Plan, result: Tuning, is_new: bool) -> None:
    """Report on a run as it ends, from the scenes as the run read them, so that no other label file is opened."""
    options, folder = plan.options, plan.options.out
    assert folder
    if not options.pictures and not is_new:
        _remove_crops([folder, *(folder / camera.folder for camera in result.cameras if camera.folder)])
    if not options.report or (folder / REPORT).is_file():
        return
    firsts, details = {name: clips[0] for name, clips in plan.clips.items()}, Details()
    with _harmless("the report lacks its look at the scenes"):
        details = gather(
            result,
            lambda own: firsts[own.name].cut_from(plan.scorer.scene(firsts[own.name].scene)),
            details,
            pictures=options.pictures,
            asked=False,
            references=lambda own: plan.scorer.reference(firsts[own.name]),
        )
    with _harmless("no report was written"):
        _write(folder, result, details)


def _check_page(folder: Path, *, force: bool) -> None:
    if not force and (folder / REPORT).is_file() and PAGE_MARK not in (folder / REPORT).read_bytes():
        raise foreign_file(folder / REPORT)


def _stored_details(folder: Path) -> Details:
    return read_record(Details, folder / DETAILS) if (folder / DETAILS).exists() else Details()


@contextmanager
def _harmless(consequence: str) -> Iterator[None]:
    """A result is worth more than its report."""
    try:
        yield
    except Exception as error:
        cause = describe(error) if isinstance(error, InputError | OSError) else repr(error)
        doubt(f"{consequence}, though the result is saved: {cause}")


def _write(folder: Path, result: Tuning, details: Details) -> None:
    replace_text(folder / DETAILS, details.model_dump_json())
    replace_text(folder / REPORT, run_page(result, details, folder))
