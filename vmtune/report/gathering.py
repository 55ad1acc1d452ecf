"""Running both settings again on the worst scenes, within bounds that do not grow with the footage."""

from collections.abc import Callable
from math import isnan

import numpy as np

from vmtune.answering.belief import answered_reference
from vmtune.errors import InputError, notice
from vmtune.evaluation.result import Evaluation
from vmtune.events.scenes import EventScene
from vmtune.events.scores import EVENT_FAMILIES
from vmtune.events.spans import spans_text
from vmtune.metrics.comparison import Comparison
from vmtune.metrics.families import FAMILIES
from vmtune.objectives.registry import stored_measure
from vmtune.quality import Reference
from vmtune.quality.limits import diagnose_tracks
from vmtune.report.crops import strips, whole_frame
from vmtune.report.details import Details, StandardFigures, Strip, TallyRow, View
from vmtune.report.distances import histograms
from vmtune.report.identities import Identities
from vmtune.report.overlays import overlays
from vmtune.runs.result import Compared
from vmtune.runs.tuning import Tuning
from vmtune.scene import Labels, Scene, Tracks
from vmtune.validation.inputs import Input

VIEWS = 3
MOST_BOXES = 60_000  # of one scene
FLEET_BOXES = 100_000  # of all scenes, in a report that nobody asked for
REFERENCE_BOXES = 9_000  # for which offline references are made anew
FIGURES = ("IDF1", "MOTA", "HOTA", "IDSW", "Frag", "CLR_FN", "CLR_FP")
Loader = Callable[[Input], Scene | None]
References = Callable[[Input], Reference | None]


def gather(
    result: Tuning,
    load: Loader,
    known: Details,
    *,
    pictures: bool,
    asked: bool,
    references: References = lambda _: None,
) -> Details:
    """Add what `known` lacks. Unless `asked`, a large fleet's better cameras are not scored."""
    views, labelled = dict(known.views), dict(known.labelled)
    left = np.inf if asked else FLEET_BOXES * (not result.estimated)
    for place, given in enumerate(result.worst_first()):
        stored = views.get(given.name)
        view = place < VIEWS and (stored is None or (pictures and stored.strips is None))
        score = left > 0 and given.name not in labelled
        left -= given.boxes
        if not (view or score) or (scene := load(given)) is None:
            continue
        if view:
            views[given.name] = _view(result, scene, references(given), pictures=pictures)
        if view and not result.estimated and scene.labels is not None:
            labelled[given.name] = views[given.name].scores
        elif score and scene.labels is not None:
            part = scene if asked else scene.opening(MOST_BOXES)
            labelled[given.name] = _scores(_compared(part, part.require_labels(), both_tracks(result, part)))
    if not pictures:
        views = {
            name: view.model_copy(update={"strips": None, "frame": None}) for name, view in views.items()
        }
    return Details(views=views, labelled=labelled)


def both_tracks(result: Tuning, scene: Scene) -> list[Tracks]:
    return [trial.tracker.changed(tuned_for=None).track(scene) for trial in (result.baseline, result.tuned)]


def _compared(scene: Scene, labels: Labels, tracks: list[Tracks]) -> Identities:
    return Identities(*(Comparison(labels, own, scene.fps) for own in tracks))


def _reference_for(scene: Scene, known: Reference | None, result: Tuning) -> tuple[Scene, Reference]:
    """Take the opening of the run's own reference, or else link a shorter stretch anew."""
    if known is None:
        scene = scene.opening(REFERENCE_BOXES // min(VIEWS, len(result.inputs)))
        return scene, answered_reference(scene)
    return scene, known.opening(scene.length)


def _view(result: Tuning, whole: Scene, known: Reference | None, *, pictures: bool) -> View:
    scene, reference = whole.opening(MOST_BOXES), None
    if result.estimated or scene.labels is None:
        is_same = known is not None and known.likeliest.length == whole.length
        scene, reference = _reference_for(scene, known if is_same else None, result)
    tracks = both_tracks(result, scene)
    both = _compared(scene, Labels.of(reference.tracks) if reference else scene.require_labels(), tracks)
    before, after = (_plotted(result, scene, side) for side in (both.baseline, both.tuned))
    curves = before.curves(), after.curves()
    has_looks = scene.detections.embeddings is not None
    shown: list[Strip] | None = [] if pictures else None
    frame, recommended = None, both.baseline if result.keeps_baseline else both.tuned
    if pictures and whole.footage:
        try:
            frame = whole_frame(whole.footage, 0 if whole.used is None else int(whole.used.argmax()))
            shown = strips(both, whole.footage, scene.size)
        except InputError as error:
            notice(f"the report has no pictures of {scene.name}: {error}")
    size = scene.size or _extent(scene)
    return View(
        estimated=reference is not None,
        scores=_scores(both),
        objects=len(both.objects),
        lanes=both.lanes(),
        strips=shown,
        frame=frame,
        size=size,
        breaks=diagnose_tracks(scene, recommended.labels, recommended.tracks).breaks,
        histograms=histograms(scene, reference, both.baseline) if reference and has_looks else [],
        curves={name: (curves[0].get(name), curves[1].get(name)) for name in curves[0] | curves[1]},
        confusions=[own.events.matrix() for own in (before, after) if own.events and not own.events.tallied],
        overlays=overlays(scene.rules, size) if isinstance(scene, EventScene) else [],
        tallies=_tallies(before, after),
    )


def _tallies(before: Evaluation, after: Evaluation) -> list[TallyRow]:
    return [
        TallyRow(
            interval=spans_text(((old.start, old.stop),)),
            kind=old.kind,
            true=old.true,
            baseline=old.reported,
            tuned=new.reported,
        )
        for old, new in zip(*(own.events.intervals if own.events else () for own in (before, after)))
    ]


def _extent(scene: Scene) -> tuple[int, int]:
    boxes, rules = (
        scene.detections.boxes,
        scene.rules.events.values() if isinstance(scene, EventScene) else (),
    )
    corners = np.vstack([boxes[:, :2] + boxes[:, 2:], *(rule.points for rule in rules if rule.points)])
    width, height = corners.max(axis=0, initial=1)
    return round(width), round(height)


def _scores(both: Identities) -> StandardFigures:
    def figures(side: Comparison) -> dict[str, float | None]:
        found = Evaluation(
            {key: FAMILIES[key].count(side) for key in ("identity", "clear", "hota")}
        ).figures()
        tracks = len(np.unique(side.tracks.identity))
        return {name: None if isnan(found[name]) else found[name] for name in FIGURES} | {"tracks": tracks}

    before, after = figures(both.baseline), figures(both.tuned)
    return StandardFigures(
        frames=both.baseline.labels.length,
        figures={name: Compared(baseline=before[name], tuned=after[name]) for name in before},
    )


def _plotted(result: Tuning, scene: Scene, side: Comparison) -> Evaluation:
    """Single-object plots apply where there is one object, or where the run has such a measure."""
    evaluation, single = Evaluation(), FAMILIES["single"]
    titles = {stored_measure(name).title for name in (result.objective, *result.figures)}
    if side.labels is scene.labels and (len(side.labels.ids) == 1 or titles & {*single.names}):
        evaluation.counts["single"] = single.count(side)
    if isinstance(scene, EventScene) and scene.truth is not None:
        match = scene.match(scene.find(side.tracks))
        evaluation.counts.update({key: own.count(match) for key, own in EVENT_FAMILIES.items()})
    return evaluation
