"""From the options to a plan: which scenes can be used, with which goal, trackers and folds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from vmtune.configs.names import code_files
from vmtune.configs.scenes import source_for
from vmtune.errors import InputError, describe, doubt, notice
from vmtune.events.scenes import EventFiles
from vmtune.footage.options import COLOUR
from vmtune.footage.store import key_of
from vmtune.loading import SceneFiles
from vmtune.loading.sources import with_usual_budget
from vmtune.objectives.function import FunctionMeasure
from vmtune.objectives.goal import ClipCounts, Goal, total
from vmtune.runs.candidates import TrackerChoice
from vmtune.runs.header import RunHeader
from vmtune.runs.lessons import start_lessons
from vmtune.runs.options import Options
from vmtune.runs.provenance import Provenance
from vmtune.scene import Scene
from vmtune.scene.checks import label_misfit, lack_of_overlap
from vmtune.scene.profile import Profile
from vmtune.search.clips import Clip, longest_first
from vmtune.search.remote_footage import read_footage_on
from vmtune.search.scoring import Scorer
from vmtune.search.workers import Workers
from vmtune.trackers import Tracker, TrackerFailure
from vmtune.trackers.core.conditions import Conditions
from vmtune.validation.event_splits import folds_for
from vmtune.validation.inputs import SceneSummary, shared_embedder, summarise
from vmtune.validation.splits import Fold, TooShort, shared_blocks
from vmtune.validation.videos import Video, group_videos

ADAPTIVE_THREADS = 12
"""Its trials share one pass over each clip. More threads would each hold the same rows, and wait for the GIL."""


@dataclass(frozen=True, eq=False)
class Plan:
    options: Options
    header: RunHeader
    scorer: Scorer
    scenes: list[SceneSummary]
    broken: dict[str, str]
    """The scenes that are left out, with the reasons."""
    baseline: Tracker
    """It is the first candidate, or the usual defaults where the user has named nothing to keep."""
    candidates: list[Tracker]
    """Their defaults are fitted to the scenes."""
    caveats: list[str]
    videos: list[Video]
    split: str
    folds: list[Fold]
    clips: dict[str, list[Clip]]
    """All of each scene. A long one stays in its blocks, where each clip would need a reference of its own."""

    @property
    def parts(self) -> list[list[Clip]]:
        """What the searches see: each fold's training part, and last everything."""
        return [*(fold.train for fold in self.folds), [*chain(*self.clips.values())]]

    @property
    def trials(self) -> int:
        return len(self.parts) * len(self.candidates) * self.options.trials

    def input_files(self) -> list[Path]:
        options, files = self.options, (scene.input.files for scene in self.scenes)
        named = filter(None, [options.baseline, options.events, options.true_events, *options.other_inputs])
        return [
            *named,
            *code_files(self.candidates[0]),
            *(path for own in files if own for path in own.inputs()),
        ]


def plan_run(
    sources: Sequence[SceneFiles | Scene],
    names: Mapping[int, str],
    options: Options,
    workers: Workers,
    references: dict[Clip, Any] | None = None,
) -> Plan:
    """Plan the run on those of the sources that have `names`: a whole fleet, or one of its cameras.

    A scene that cannot be read, or on which the baseline cannot be scored, is reported and left out.
    """
    asked = TrackerChoice.of(options)
    if asked.is_adaptive_alone:
        workers.spare_memory(max(ADAPTIVE_THREADS, len(sources)))
    sources = [
        source_for(asked.start, source_for(asked.baseline, source)) if index in names else source
        for index, source in enumerate(sources)
    ]
    unlabelled = sum(sources[index].labels is None for index in names)
    if not options.objectives and 0 < unlabelled < len(names):
        notice(
            f"{unlabelled} of {len(names)} scenes have no labels, so shared settings are tuned without any"
        )
    events = EventFiles.of(options.events, options.true_events, options.time_unit)
    events.check_for(len(names))
    goal = options.goal(labelled=not unlabelled)
    if not any(own.needs_events and own.needs_labels for own in goal.reported):  # stretches would cut tallies
        sources = [with_usual_budget(own) if index in names else own for index, own in enumerate(sources)]
    scorer = Scorer(sources, goal, workers, events, references, asked.prepared, has_memos=asked.has_memos)
    if options.scheduler:
        on_disk = [own for index, own in enumerate(sources) if index in names and isinstance(own, SceneFiles)]
        read_footage_on(workers, on_disk, labels=scorer.needs_labels)
    broken: dict[str, str] = {}
    scenes: list[SceneSummary] = []
    for summary in _summaries(scorer, names, asked, broken):
        scenes.append(summary)
        # Several videos are not cut in time, so their references can be made while the others are read.
        if workers.width > 1 and len(group_videos([scenes[0], summary], options.groups)) > 1:
            scorer.start_references([own.whole for own in scenes], goal.reported)
    scorer.long_gaps = {scene.whole.scene: scene.occupancy.long_gaps for scene in scenes}
    while True:  # leaving a scene out can change the baseline, which is then tried again
        if not scenes:
            raise InputError(next(iter(broken.values())))
        profile = Profile.pooled([scene.profile for scene in scenes])
        now = Conditions.pooled([scene.conditions for scene in scenes])
        inputs, has_embeddings = [scene.input for scene in scenes], _share_embeddings(scenes)
        trackers, start = asked.for_scenes(inputs, now, profile, has_embeddings=has_embeddings)
        candidates = [tracker.fitted_to(profile) for tracker in trackers]
        videos = group_videos(scenes, options.groups)
        split, folds = _folds(videos, options, scorer)
        shared = folds if goal.objective.needs_reference else []
        clips = {scene.input.name: shared_blocks(scene, shared) for scene in scenes}
        # One reference takes one core, so all start now.
        in_folds = (clip for fold in shared for unit in (fold.train, *fold.test) for clip in unit)
        every = longest_first(chain(*clips.values(), in_folds))
        scorer.start_references(every if workers.width > 1 else [], goal.reported)
        if len(scenes) == 1:  # a calibration belongs to one camera
            start_lessons(scorer, candidates, [scenes[0].whole])
            candidates = [_calibrated(own, scorer, scenes[0].whole, asked) for own in candidates]
            scorer.track_ahead(every, [own for own in candidates if own.learned])
        # Nobody runs DeepSORT on vmtune's colours, so a gain over that would mean little.
        has_reid = has_embeddings and (scenes[0].input.embedder or {}).get("model") != COLOUR
        baseline = asked.usual_defaults(profile, has_reid=has_reid) or candidates[0]
        baseline_counts = _try_baseline(scorer, clips, baseline, broken)
        if len(baseline_counts) == len(scenes):
            break
        scenes = [scene for scene in scenes if scene.input.name not in broken]
    for name, reason in broken.items():
        notice(f"{name} is left out: {reason}")
    for summary in scenes if all(own.needs_overlap for own in candidates) else ():
        if problem := lack_of_overlap(scorer.scene(summary.whole.scene)):
            doubt(f"{summary.input.name}: {problem}")
    for caveat in (caveats := _caveats(candidates, scorer, scenes)):
        notice(caveat)
    _refuse_leak(options, scenes)
    options = options.for_trackers(candidates)
    header = RunHeader(
        settings=options.stored(trackers, start, scorer.goal),
        inputs=[scene.hashed_input() for scene in scenes],
        provenance=Provenance.now(),
        functions=_function_digests(scorer.goal, baseline_counts),
    )
    return Plan(
        options, header, scorer, scenes, broken, baseline, candidates, caveats, videos, split, folds, clips
    )


def _calibrated(tracker: Tracker, scorer: Scorer, whole: Clip, asked: TrackerChoice) -> Tracker:
    """A baseline with a calibration stays as the user runs it, unless it comes from another site."""
    is_kept = "calibration" in tracker.learned_values() and asked.baseline is not asked.start
    return tracker if is_kept or not tracker.learned else tracker.calibrated_on(scorer.cut(whole))


def _caveats(candidates: list[Tracker], scorer: Scorer, scenes: list[SceneSummary]) -> list[str]:
    loaded = (scorer.scene(summary.whole.scene) for summary in scenes)
    return [
        *dict.fromkeys(line for scene in loaded for tracker in candidates for line in tracker.caveats(scene))
    ]


def _function_digests(goal: Goal, baseline: list[ClipCounts]) -> dict[str, str]:
    functions = (measure for measure in goal.objectives if isinstance(measure, FunctionMeasure))
    return {
        own.name: key_of(own.source_code(), [own.score(one.of(own)) for one in baseline]) for own in functions
    }


def _summaries(
    scorer: Scorer, names: Mapping[int, str], asked: TrackerChoice, broken: dict[str, str]
) -> Iterator[SceneSummary]:
    options = asked.options
    # In a fleet that is partly labelled, each labelled camera's own search reads its labels.
    labels = scorer.needs_labels or (options.per_scene and not options.objectives)
    for index, name in names.items():
        source = scorer.sources[index]
        try:
            if (scene := scorer.scene(index)).labels is not None and (problem := label_misfit(scene)):
                raise InputError(f"{name}: {problem}")
            events = scorer.events.found_for(source) if scorer.needs_events else None
            asked.check_stride(scene)
            summary = summarise(
                index,
                name,
                source,
                scene,
                labels=labels,
                events=events,
                tracker=asked.baseline,
                jobs=scorer.workers.width,
            )
            if len(names) > 1:  # a scene whose files cannot be hashed is left out
                summary.hashes.result()
            yield summary
        except (InputError, OSError) as error:
            broken[name] = describe(error)


def _try_baseline(
    scorer: Scorer, clips: dict[str, list[Clip]], baseline: Tracker, broken: dict[str, str]
) -> list[ClipCounts]:
    """Watched measures are tried too, so that a file that they lack is missed before the search."""
    scorer.start_references([*chain(*clips.values())], scorer.goal.reported)
    measures, counts = scorer.goal.reported, []
    batches = [scorer.submit_once(own, baseline, measures, failure_as_empty=False) for own in clips.values()]
    for name, batch in zip(clips, batches):
        try:
            outcomes = [outcome for (outcome,) in batch.result().values()]
            if failure := next((own for own in outcomes if isinstance(own, TrackerFailure)), None):
                raise InputError(f"the baseline fails on {name}: {failure}")
            counts.append(total(outcomes))
        except InputError as error:
            broken[name] = str(error)
    return counts


def _share_embeddings(scenes: list[SceneSummary]) -> bool:
    if any(scene.profile.negative_distance is None for scene in scenes):
        return False
    known = [scene.input for scene in scenes if scene.input.embedder]
    if known and not shared_embedder(known):
        doubt("the scenes have different embedders, which no one threshold suits; --reid gives all the same")
        return False
    return True


def _refuse_leak(options: Options, scenes: list[SceneSummary]) -> None:
    if options.earlier_inputs and options.baseline and options.split != "none":
        seen = {scene.hashes["detections"] for scene in options.earlier_inputs}
        for scene in scenes:
            if scene.hashed_input().hashes["detections"] in seen:
                raise InputError(
                    f"the run to start from was tuned on {scene.input.name}, so none of it is unseen: "
                    "give new footage, or leave out --from or --baseline"
                )


def _folds(videos: list[Video], options: Options, scorer: Scorer) -> tuple[str, list[Fold]]:
    split = options.split or "kfold"
    try:
        return split, folds_for(scorer, videos, split, options.folds, options.seed)
    except TooShort as error:
        if options.split and not options.per_scene:
            raise InputError(f"{error}: give more footage, or choose --split none") from None
        notice(f"{error}: it is tuned on every frame, and the gain is not validated")
        return "none", []
