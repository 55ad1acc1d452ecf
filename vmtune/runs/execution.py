"""Carrying out a plan, for a fleet and for each of its cameras alike."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from optuna.samplers import BaseSampler

from vmtune.errors import InputError
from vmtune.objectives.goal import Trial
from vmtune.runs.folder import begin, finish, locked
from vmtune.runs.layout import folder_name
from vmtune.runs.planning import Plan, plan_run
from vmtune.runs.remedies import limits_of, start_limits
from vmtune.runs.result import Compared
from vmtune.runs.searches import search, stored_study
from vmtune.runs.switching import switch_gain
from vmtune.runs.tuning import Tuning
from vmtune.search.deadline import Deadline
from vmtune.search.front import pareto_front
from vmtune.search.samplers import copy_of
from vmtune.search.space import Space
from vmtune.trackers import Tracker
from vmtune.trackers.core.conditions import Conditions
from vmtune.validation.cross_validation import CrossValidation
from vmtune.validation.drift import find_drift
from vmtune.validation.fleet import Camera, own_camera, shared_cameras
from vmtune.validation.inputs import distinct, shared_embedder
from vmtune.validation.verdict import Recommendation


@dataclass
class Listener:
    """The caller's view of a run."""

    progress: Callable[[int, int], None] = lambda done, total: None
    finished: Callable[[Plan, Tuning, bool], None] = lambda plan, result, is_new: None
    """It is called for each run that has a folder, and is told whether the result is new."""
    planned: int = 0
    done: int = 0

    def advance(self, trials: int) -> None:
        self.done += trials
        self.progress(self.done, max(self.done, self.planned))

    def expect(self, trials: int) -> None:
        self.planned = self.done + trials


def carry_out(
    plan: Plan,
    listener: Listener,
    deadline: Deadline | None = None,
    fleet: tuple[CrossValidation, str] | None = None,
) -> Tuning:
    """For a camera, `fleet` has the shared search and the name of the camera's folder."""
    options, folder = plan.options, plan.options.out
    with closing(plan.scorer), locked(folder):
        if folder and begin(folder, plan.header, plan.input_files(), force=options.force):
            result = Tuning.read(folder, tracker=plan.candidates[0])
            if options.storage and (study := stored_study(plan)).is_empty:
                study.add(result.frozen_trials(result.trials_of_winner()))
            if deadline:  # a camera that is finished has had its share
                deadline.count(max(deadline.left, 0))
            listener.finished(plan, result, False)
            return result
        unused_sampler = copy_of(options.sampler) if options.per_scene else options.sampler
        # The cameras' own searches see as many frames in all as the shared one does.
        share = 0.5 if options.per_scene and not fleet else 1.0
        validation, trials, spaces = search(plan, listener, deadline and deadline.share(share))
        start_limits(plan, validation.tuned)
        recommendation, cameras = validation.recommendation, []
        if fleet:
            camera, recommendation = own_camera(fleet[0], validation, fleet[1])
            cameras = [camera]
        elif len(plan.scenes) + len(plan.broken) > 1 or options.per_scene:
            cameras = shared_cameras(validation)
        result = _result(plan, validation, recommendation, trials, spaces)
        if options.per_scene and not fleet:
            cameras = _tune_each_camera(plan, validation, cameras, unused_sampler, listener, deadline)
        cameras.sort(key=lambda camera: camera.score)
        result = result.model_copy(update={"cameras": cameras, "broken": plan.broken})
        if folder:
            finish(folder, result)
            listener.finished(plan, result, True)
        return result


def _tune_each_camera(
    plan: Plan,
    fleet: CrossValidation,
    shared: list[Camera],
    sampler: str | BaseSampler,
    listener: Listener,
    deadline: Deadline | None,
) -> list[Camera]:
    """Each is a run of its own, with the objective and the tracker that its own data allow."""
    scorer, out, cameras = plan.scorer, plan.options.out, []
    scorer.close()  # only the references of whole scenes are of further use
    scorer.references = {
        own.whole: scorer.references[own.whole] for own in plan.scenes if own.whole in scorer.references
    }
    frames_left = sum(scene.input.frames for scene in plan.scenes)
    for scene, camera, place in zip(
        plan.scenes, shared, distinct([folder_name(camera.name) for camera in shared])
    ):
        # Settings that were picked on this camera's frames would leak into its test blocks.
        borrowed = fleet.pick_without(scene.whole)
        own: dict[str, Any] = {
            "groups": [],
            "sampler": copy_of(sampler),
            "borrowed": borrowed,
            "out": out and out / place,
        }
        options = plan.options.model_copy(update=own)
        own_deadline = deadline and deadline.share(scene.input.frames / frames_left)
        frames_left -= scene.input.frames
        try:
            alone = plan_run(
                scorer.sources,
                {scene.whole.scene: camera.name},
                options,
                scorer.workers,
                {**scorer.references},
            )
            cameras += carry_out(alone, listener, own_deadline, (fleet, place)).cameras
        except InputError as error:
            plan.broken[camera.name] = f"not tuned on its own: {error}"
            cameras.append(camera)
    return cameras


def _result(
    plan: Plan,
    validation: CrossValidation,
    recommendation: Recommendation,
    trials: list[Trial],
    spaces: list[Space],
) -> Tuning:
    header, measure, overall = plan.header, plan.scorer.goal.objective, validation.on_tuned_frames
    axes = next(space.axes for space in spaces if space.baseline.name == validation.tuned.name)
    conditions, embedder = (
        Conditions.pooled([scene.conditions for scene in plan.scenes]),
        shared_embedder(header.inputs),
    )

    def deployable(tracker: Tracker) -> Tracker:
        has_embedder = tracker.needs_embeddings or tracker.gains_from_footage or tracker.uses_reid
        own = {"embedder": embedder if has_embedder else None, "boxes": float("inf")}
        return tracker.pinned().changed(tuned_for=conditions.model_copy(update=own))

    def scored(trial: Trial, **changes: Any) -> Trial:
        return replace(trial, tracker=deployable(trial.tracker), **changes)

    before, after = validation.figures
    return Tuning(
        verdict=recommendation.verdict,
        reason=recommendation.reason,
        objective=measure.name,
        sign=measure.sign,
        estimated=not measure.needs_labels,
        split=plan.split,
        forecast=validation.forecast,
        held_out=validation.held_out,
        best=deployable(recommendation.tracker),
        limits=limits_of(plan, recommendation.tracker),
        answers=sum(own.answered.used for clip in plan.parts[-1] if (own := plan.scorer.reference(clip))),
        caveats=plan.caveats,
        switch_gain=switch_gain(validation, recommendation),
        baseline=scored(validation.baseline_trial, score=overall.baseline),
        tuned=scored(validation.picks[-1], score=overall.tuned),
        gain_range=overall.gain_range,
        figures={name: Compared(baseline=before[name], tuned=after[name]) for name in before},
        front=[*map(scored, pareto_front(trials))],
        ranges={name: axis.steps() for name, axis in axes.items()},
        log_scale=[name for name, axis in axes.items() if axis.log],
        ranking=validation.ranking() if len(plan.candidates) > 1 else [],
        drift=find_drift(plan.options.earlier_inputs or [], header.inputs),
        videos=[[scene.input.name for scene in video] for video in plan.videos],
        folds=validation.fold_results(),
        inputs=header.inputs,
        settings=header.settings,
        provenance=header.provenance,
        trials=trials,
    )
