"""A search for each fold and tracker, and one on everything, which is the run's Optuna study."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from typing import Protocol

from vmtune.errors import notice
from vmtune.footage.store import key_of
from vmtune.objectives.goal import Trial
from vmtune.runs.layout import JOURNAL, SCORE_LOG
from vmtune.runs.objectives import objectives_of
from vmtune.runs.planning import Plan
from vmtune.runs.remedies import refuse_hopeless
from vmtune.runs.workload import workload_of
from vmtune.search.deadline import Deadline
from vmtune.search.idle_changes import without_idle_changes
from vmtune.search.loop import Searcher, run_searches
from vmtune.search.pacing import Pace
from vmtune.search.recording import Journal, StoredStudy, frozen_trials, open_storage
from vmtune.search.samplers import ROBUST, copy_of
from vmtune.search.score_log import ScoreLog
from vmtune.search.space import Space
from vmtune.validation.cross_validation import CrossValidation


class Progress(Protocol):
    def advance(self, trials: int) -> None: ...

    def expect(self, trials: int) -> None:
        """So many trials are still to come."""


def search(
    plan: Plan, progress: Progress, deadline: Deadline | None
) -> tuple[CrossValidation, list[Trial], list[Space]]:
    """Return each search's pick for testing, and the trials and the spaces of the searches on everything."""
    options, folder = plan.options, plan.options.out
    parts = plan.parts
    searchers: list[list[Searcher]] = [[] for _ in parts]
    for part, objectives in enumerate(objectives_of(plan)):
        for place, objective in enumerate(objectives):
            # The user's own sampler makes the run's study, as it would in Optuna.
            sampler = options.sampler if (part, place) == (len(plan.folds), 0) else copy_of(options.sampler)
            searchers[part].append(
                Searcher(f"{part}.{place}", objective, sampler, options.trials, options.seed)
            )
    final, trials = searchers[-1], list[Trial]()
    for searcher, *folds in zip(final, *searchers[:-1]):
        searcher.folds = folds
    recorders: list[Journal | StoredStudy] = []
    recorders += [Journal(folder / JOURNAL, len(plan.scorer.goal.objectives))] if folder else []
    recorders += [stored_study(plan)] if options.storage else []

    def on_batch(searcher: Searcher, batch: list[Trial]) -> None:
        if searcher in final:
            trials.extend(batch)
            space = searcher.objective.space
            prefix = f"{space.baseline.name}." * (len(final) > 1)  # one study cannot give one name two ranges
            for recorder in recorders:
                recorder.add(frozen_trials(batch, space.axes, space.first_trials, prefix))
        progress.advance(len(batch))

    every, log = [*chain(*searchers)], ScoreLog(folder and folder / SCORE_LOG)
    pace = deadline and Pace(
        deadline,
        workload_of(plan, final),
        options.trials,
        log,
        lambda: [searcher.leader for searcher in final],
    )
    if pace:
        _search_in_steps(plan, every, pace, on_batch, progress)
    else:
        run_searches(every, log, on_batch)
    refuse_hopeless(plan, trials)
    winners = [[searcher.pick for searcher in own] for own in searchers]
    if not pace or pace.has_time_to_undo():
        winners[-1] = [
            replace(winner, tracker=without_idle_changes(winner.tracker, searcher.objective))
            for winner, searcher in zip(winners[-1], final)
        ]
    elif any(winner.tracker not in plan.candidates for winner in winners[-1]):
        notice("no time is left to undo the changes that have no effect on this footage")
    baseline = final[0].objective.trial_to_beat(plan.baseline)
    validation = CrossValidation(
        plan.scorer,
        plan.scenes,
        parts[-1],
        plan.folds,
        baseline,
        plan.candidates,
        winners,
        options.strict,
        options.sampler == ROBUST,
    )
    return validation, trials, [searcher.objective.space for searcher in final]


def _search_in_steps(
    plan: Plan,
    searchers: list[Searcher],
    pace: Pace,
    on_batch: Callable[[Searcher, list[Trial]], None],
    progress: Progress,
) -> None:
    # A tracker's first run on a clip loads its code and fills its memos, which would spoil the first estimate.
    if untried := [candidate for candidate in plan.candidates if candidate != plan.baseline]:
        clips = (clip for searcher in searchers for clip in searcher.objective.clips)
        plan.scorer.counts(clips, untried, plan.scorer.goal.searched)
    for step in pace.steps():
        for searcher in searchers:
            searcher.step = step
        progress.expect(sum(step.planned - len(searcher.trials) for searcher in searchers))
        run_searches(searchers, pace.log, on_batch)
        if all(len(searcher.trials) < step.stop for searcher in searchers):  # the samplers have run out
            break


def stored_study(plan: Plan) -> StoredStudy:
    """Only a run that has a folder can be resumed, and so go on in a study that is already there."""
    options, folder = plan.options, plan.options.out
    assert options.storage
    name = (
        folder.absolute().name if folder else plan.scenes[0].input.name if len(plan.scenes) == 1 else "fleet"
    )
    run = plan.header.model_dump(mode="json", exclude={"provenance": {"command", "directory"}})
    run_id = key_of(run, str(folder.absolute())) if folder else None
    return StoredStudy(open_storage(options.storage), name, len(plan.scorer.goal.objectives), run_id)
