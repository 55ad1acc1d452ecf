"""Scoring one tracker's output or several, on one scene or several."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter
from typing import Any

from vmtune.configs.scenes import source_for
from vmtune.errors import InputError, notice, unknown
from vmtune.evaluation.result import Evaluation, Speed
from vmtune.evaluation.tracking import track, uses_footage
from vmtune.events.scenes import EventFiles, EventScene
from vmtune.events.scores import EVENT_FAMILIES
from vmtune.loading import SceneFiles, read_tracks
from vmtune.loading.sources import SceneSource, files_or_scenes, load
from vmtune.metrics.comparison import Comparison, Criteria
from vmtune.metrics.families import FAMILIES, spelling
from vmtune.scene import Scene, Tracks
from vmtune.scene.checks import label_misfit
from vmtune.trackers import Tracker

TrackSource = Tracks | Tracker | str | Path
"""A tracker is run and timed. A folder holds a file named after each scene."""
SUMMARY = ("hota", "clear", "identity", "events")
COMBINED, LIMITS = "combined", "limits"


@dataclass(frozen=True)
class EvaluationRow:
    scene: str
    object_class: str | None
    tracks: str
    evaluation: Evaluation


def evaluate(
    scene: SceneSource | Sequence[SceneSource], tracks: TrackSource, **options: Any
) -> dict[str, float]:
    """Score tracks: against the labels where a scene has them, and by estimates otherwise.

    Args:
        scene: A scene, or several, whose figures are then combined.
        tracks: Tracks, their file, a folder with a file for each scene, or a tracker to run.
        **options: The keyword arguments of `compare`, such as `measures="all"`.

    Returns:
        The figures by name, with shares in percent.

    Example:
        >>> vmtune.evaluate("SCENE", "tracks.txt")["IDF1"]
    """
    return compare(scene, [tracks], **options)[-1].evaluation.figures()


def diagnose(scene: SceneSource | Sequence[SceneSource], tracks: TrackSource, **options: Any) -> Evaluation:
    """Score tracks by every measure.

    Args:
        scene: A scene, or several, whose counts are then combined.
        tracks: Tracks, their file, a folder with a file for each scene, or a tracker to run.
        **options: The keyword arguments of `compare`.

    Returns:
        An `Evaluation`, with the figures, the curves, what limits the tracks and, without labels, the suspect tracks.

    Example:
        >>> vmtune.diagnose("SCENE", "tracks.txt").curves()["success"]
    """
    usual: dict[str, Any] = {"measures": "all", "limits": True}
    return compare(scene, [tracks], **usual | options)[-1].evaluation


def compare(
    scenes: SceneSource | Sequence[SceneSource],
    results: Sequence[TrackSource],
    *,
    measures: str | Sequence[str] = SUMMARY,
    events: str | Path | None = None,
    true_events: str | Path | None = None,
    time_unit: str | None = None,
    limits: bool = False,
    **criteria: Any,
) -> list[EvaluationRow]:
    """Score several trackers' results on the same scenes.

    Args:
        scenes: A scene, a folder of scenes, or a list of these.
        results: Each is tracks, their file, a folder with a file for each scene, or a tracker to run.
        measures: The names of figures or of their families, or `all`.
        events: Event rules in place of `events.yaml`, or a folder with a file for each scene.
        true_events: The same for `events.csv`.
        time_unit: `seconds` or `frames`, for a list of events that does not say.
        limits: Also find what limits the tracks where there are labels. Without labels it is always found.
        **criteria: `match`, `miss_cost` and `false_cost`, for the diagnostic measures.

    Returns:
        A row for each scene, class and result, and then the combined rows.

    Example:
        >>> rows = vmtune.compare("SCENE", [vmtune.Sort(), "tracks.txt"])
        >>> [row.evaluation.figures()["HOTA"] for row in rows]
    """
    sources, event_files = files_or_scenes(scenes), EventFiles.of(events, true_events, time_unit)
    event_files.check_for(len(sources))
    families, chosen = select(measures)[0] | ({LIMITS} if limits else set()), Criteria(**criteria)
    rows = []
    for source in sources:
        for result in results:
            source = source_for(result, source) if isinstance(result, Tracker) else source
        parts = _classes(source)
        found = event_files.found_for(source) if families & EVENT_FAMILIES.keys() else EventFiles()
        if found.rules and len(parts) > 1:
            notice(f"{source.name}: events are scored for one class at a time, which --class chooses")
            found = EventFiles()
        for object_class, part in parts.items():
            for result, title in zip(results, _titles(results)):
                own = _for_scene(result, source.name, alone=len(sources) == 1)
                rows.append(
                    EvaluationRow(
                        source.name, object_class, title, _score(part, own, families, chosen, found)
                    )
                )
    return [*rows, *_combined(rows, len(results), several_scenes=len(sources) > 1)]


def select(measures: str | Sequence[str]) -> tuple[set[str], list[str]]:
    """The families to count, and the names of the figures that were asked for."""
    every = FAMILIES | EVENT_FAMILIES
    family_of = {name: key for key, family in every.items() for name in family.names}
    choices = {"all": [*family_of]} | {key: family.names for key, family in every.items()}
    choices = {spelling(name): [name] for name in family_of} | choices
    names = []
    for word in ",".join([measures] if isinstance(measures, str) else measures).split(","):
        if spelling(word) not in choices:
            raise unknown("measure", spelling(word), choices)
        names += choices[spelling(word)]
    return {family_of[name] for name in names}, [*dict.fromkeys(names)]


def load_with(source: SceneFiles | Scene, result: TrackSource | None, *, analyse: bool = False) -> Scene:
    """A file of tracks counts towards an unstated length, and with labels it needs no detections."""
    is_file = isinstance(result, str | Path) and isinstance(source, SceneFiles)
    analyse = analyse or (isinstance(result, Tracker) and uses_footage(result))
    return load(replace(source, tracks=result) if is_file else source, analyse=analyse)  # type: ignore[arg-type]


def tracks_of(source: SceneFiles | Scene, scene: Scene, result: TrackSource) -> Tracks:
    if isinstance(result, Tracks):
        return result
    if isinstance(result, Tracker):
        return track(scene, result)
    return (
        source.read_tracks(result, scene)
        if isinstance(source, SceneFiles)
        else read_tracks(result, scene.length)
    )


def _score(
    source: SceneFiles | Scene, result: TrackSource, families: set[str], criteria: Criteria, files: EventFiles
) -> Evaluation:
    scene = files.attach(load_with(source, result, analyse=source.labels is None))
    tracks, evaluation = tracks_of(source, scene, result), Evaluation()
    if scene.labels is None:
        from vmtune.answering.belief import answered_reference
        from vmtune.quality import assess

        assessment = assess(scene, answered_reference(scene), tracks)
        evaluation = Evaluation({}, assessment.figures(), assessment.suspects, assessment.diagnosis.limits)
    else:
        if (
            "continuity" in families
            and isinstance(source, SceneFiles)
            and not (source.fps or len(scene.detections))
        ):
            notice(
                f"{scene.name}: the detection lag assumes {scene.fps:g} frames a second, which --fps overrides"
            )
        if isinstance(result, str | Path) and (problem := label_misfit(scene, tracks)):
            raise InputError(f"{result}: {problem}")
        both = Comparison(scene.labels, tracks, scene.fps, criteria).without_gaps()
        evaluation.counts.update({key: own.count(both) for key, own in FAMILIES.items() if key in families})
        if LIMITS in families and len(scene.detections):
            from vmtune.quality.limits import diagnose_tracks

            evaluation.limits.extend(diagnose_tracks(scene, scene.labels, tracks).limits)
    if isinstance(scene, EventScene) and scene.truth is not None:
        match = scene.match(scene.find(tracks))
        evaluation.counts.update(
            {key: own.count(match) for key, own in EVENT_FAMILIES.items() if key in families}
        )
    if isinstance(result, Tracker):  # a second run, since the first may have compiled
        started = perf_counter()
        tracks_of(source, scene, result)
        evaluation.counts["speed"] = Speed(scene.length, perf_counter() - started)
    return evaluation


def _classes(source: SceneFiles | Scene) -> dict[str | None, SceneFiles | Scene]:
    if isinstance(source, Scene):
        return {None: source}
    names = [source.object_class] if source.object_class else source.label_classes()
    return {name: replace(source, object_class=name) for name in names} or {None: source}


def _titles(results: Sequence[TrackSource]) -> list[str]:
    titles = [str(own) if isinstance(own, str | Path) else getattr(own, "name", "tracks") for own in results]
    return [
        f"{title} ({place})" if titles.count(title) > 1 else title for place, title in enumerate(titles, 1)
    ]


def _for_scene(result: TrackSource, name: str, *, alone: bool) -> TrackSource:
    if isinstance(result, str | Path) and Path(result).is_dir():
        inside = (
            path for folder in (Path(result), Path(result, "data")) for path in sorted(folder.glob("*"))
        )
        if found := sorted(
            (path for path in inside if path.stem == name), key=lambda path: path.suffix != ".txt"
        ):
            return found[0]
        if not alone:
            raise InputError(f"{result}: no {name}.txt is here")
    if not alone and not isinstance(result, Tracker):
        raise InputError("several scenes need a folder of tracks, with SCENE.txt for each")
    return result


def _combined(rows: list[EvaluationRow], results: int, *, several_scenes: bool) -> Iterator[EvaluationRow]:
    """Each class over the scenes, and then everything."""
    if len(rows) == results:
        return
    classes = [*dict.fromkeys(row.object_class for row in rows)]
    groups = {name: [name] for name in classes if several_scenes}
    for name, members in (groups | ({COMBINED: classes} if len(classes) > 1 else {})).items():
        for place in range(results):
            parts = [row.evaluation for row in rows[place::results] if row.object_class in members]
            if (evaluation := Evaluation.combined(parts)).counts:
                yield EvaluationRow(
                    COMBINED if several_scenes else rows[0].scene, name, rows[place].tracks, evaluation
                )
