"""Tuning from start to finish."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from optuna.samplers import BaseSampler
from optuna.storages import BaseStorage

from vmtune.loading import SceneFiles
from vmtune.loading.sources import SceneSource, files_or_scenes
from vmtune.objectives.function import ObjectiveFunction
from vmtune.records import validated
from vmtune.report.writing import report_run
from vmtune.runs.execution import Listener, carry_out
from vmtune.runs.layout import own_files
from vmtune.runs.options import Options
from vmtune.runs.planning import plan_run
from vmtune.runs.tuning import Tuning
from vmtune.scene import Scene
from vmtune.search.deadline import Deadline, now
from vmtune.search.recording import open_storage
from vmtune.search.workers import open_workers
from vmtune.trackers import Tracker
from vmtune.validation.inputs import distinct
from vmtune.validation.videos import check_groups

Progress = Callable[[int, int], None]


def tune(
    scenes: SceneSource | Sequence[SceneSource],
    *,
    tracker: str | Tracker | None = None,
    baseline: str | Path | None = None,
    start: str | Path | Tuning | None = None,
    target: str | None = None,
    offline: bool = False,
    steps: bool = True,
    fix: Mapping[str, Any] | None = None,
    ranges: Mapping[str, tuple[float, float]] | None = None,
    objective: str | ObjectiveFunction | Sequence[str | ObjectiveFunction] | None = None,
    constraints: str | Sequence[str] = (),
    watch: str | Sequence[str] = (),
    events: str | Path | None = None,
    true_events: str | Path | None = None,
    time_unit: str | None = None,
    trials: int | None = None,
    timeout: float | str | None = None,
    split: str | None = None,
    folds: int | None = None,
    groups: Sequence[str] = (),
    per_scene: bool = False,
    strict: bool = False,
    sampler: str | BaseSampler = "cmaes",
    storage: str | BaseStorage | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    report: bool = True,
    pictures: bool = True,
    force: bool = False,
    allow_code: bool = False,
    progress: Progress = lambda done, total: None,
) -> Tuning:
    """Search for a tracker's best settings, and test on unseen footage whether they beat the baseline.

    Args:
        scenes: A scene's folder, a folder of scenes, a loaded scene, or a list of these.
        tracker: A name, `auto` to compare them all, `file.py:Class`, or the settings to beat.
            With none, and no baseline or target, it is `adaptive`, compared with the usual defaults.
        baseline: A config with the settings to beat.
        start: An earlier run or its folder. The search starts from its result, and reports any drift.
        target: The library whose behaviour and parameters to tune, such as `ultralytics`.
        offline: Also search the steps that look ahead, such as filling gaps. `adaptive` gets its longest delay.
        steps: With False, vmtune's own steps around the tracker stay off.
        fix: Values for parameters that are taken out of the search. The baseline gets them too.
        ranges: The lowest and the highest value to try, by parameter.
        objective: A measure's name, or a function `(scene, tracks) -> float` to maximise. Two give a
            Pareto front. By default it is `idf1`, or `est-idf1` without labels.
        constraints: Bounds on other measures, such as `"detection-lag<0.3"`.
        watch: Measures to report under both settings, which the search does not see.
        events: Event rules in place of `events.yaml`, or a folder with a file for each scene.
        true_events: The same for `events.csv`.
        time_unit: `seconds` or `frames`, for a list of events that does not say.
        trials: The settings that each search tries, the baseline included. By default it is 300, and 48
            for `adaptive`.
        timeout: The time for the whole run, in seconds or as in `"10min"`. The trials are fitted to it, and
            `trials` is then their limit. With neither, a slow kind of tracker gets 10 minutes.
        split: `kfold`, `holdout`, `bootstrap` or `none`. By default it is `kfold`, if the footage allows.
        folds: The folds of `kfold` (5), or the draws of `bootstrap` (10).
        groups: Patterns for the names of scenes that must stay on one side of a split.
        per_scene: Also tune each scene on its own, and say which settings each should use.
        strict: Ship only a held-out gain that is significant, and not every one that is likely.
        sampler: `cmaes`, `cmaes-peak`, `tpe`, `gp`, `nsga2`, `sobol`, `random`, `grid`, or any Optuna sampler.
        storage: An Optuna storage or its URL, which gets each trial of the search on everything.
        seed: The same seed gives the same result. A sampler that you pass keeps its own.
        jobs: The cores to use. By default it is all of them.
        scheduler: The address of a Dask scheduler, whose workers then run the trials.
        out: The folder for the run. A second call goes on from where the first stopped.
        report: Write `report.html` there.
        pictures: Show crops from the footage in that report.
        force: Replace another run, or files that have the names of a run's own, in `out`.
        allow_code: Run the Python file that `baseline` or `start` names.
        progress: It is called with the trials that are done, and their total.

    Returns:
        The verdict, the recommended settings, the expected gain and every trial.

    Example:
        >>> result = vmtune.tune("SCENE", tracker="bytetrack", sampler=optuna.samplers.TPESampler(seed=0))
        >>> result.verdict, result.changes
    """
    given = locals() | {"objectives": objective, "fix": fix or {}, "ranges": ranges or {}}
    if isinstance(start, str | Path):
        given["other_inputs"], start = own_files(Path(start)), Tuning.read(start)
    given |= {"start": start and start.best, "earlier_inputs": start and start.inputs}
    if trials is None:
        del given["trials"]
    options = validated(Options, {name: given[name] for name in given.keys() & Options.model_fields})
    return run(files_or_scenes(scenes), options, progress)


def run(
    sources: Sequence[SceneFiles | Scene], options: Options, progress: Progress = lambda done, total: None
) -> Tuning:
    started = now()
    options.check()
    names = distinct([source.name for source in sources])
    check_groups(options.groups, names)
    if options.storage:
        options = options.model_copy(update={"storage": open_storage(options.storage)})
    with closing(open_workers(options.jobs, options.scheduler)) as workers:
        plan = plan_run(sources, dict(enumerate(names)), options, workers)
        planned = plan.trials * (1 + options.per_scene * len(plan.scenes))
        deadline = Deadline(started, plan.options.timeout) if plan.options.timeout else None
        return carry_out(plan, Listener(progress, report_run, planned), deadline)
