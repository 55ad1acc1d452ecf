"""A finished run, as users hold it."""

from functools import partial
from html import escape
from pathlib import Path

import optuna
from optuna.trial import FrozenTrial

from vmtune.configs.names import with_code
from vmtune.errors import InputError
from vmtune.objectives.goal import FAILED, Trial
from vmtune.records import read_record
from vmtune.runs.layout import RESULT
from vmtune.runs.result import Result
from vmtune.runs.summary import Summary
from vmtune.search.axes import SearchAxis, axis_from_steps
from vmtune.search.recording import frozen_trials, new_study
from vmtune.trackers import Tracker
from vmtune.trackers.core.conditions import Conditions
from vmtune.trackers.user.unloaded import UnloadedTracker
from vmtune.validation.inputs import shared_embedder


class Tuning(Result):
    """What `tune` returns: the `verdict`, the `best` settings, the `forecast` of their gain and every trial.

    Example:
        >>> result = vmtune.tune("SCENE")
        >>> result.verdict, result.forecast.gain, result.changes
        >>> optuna.importance.get_param_importances(result.study)
    """

    @staticmethod
    def read(run: str | Path, *, allow_code: bool = False, tracker: Tracker | None = None) -> Tuning:
        """Read the result in a run's folder. No code is run unless that is asked for.

        Args:
            run: The folder.
            allow_code: Run the Python file that the run names, so that its settings can track again.
            tracker: Your own tracker, from `make_tracker`, to use in place of that file.

        Returns:
            The result. Without either of those, a user's tracker can be shown but not run.

        Example:
            >>> vmtune.Tuning.read("run").changes
        """
        if not Path(run, RESULT).is_file():
            raise InputError(f"{run} holds no finished run")
        load = partial(with_code, named=tracker, allow_code=allow_code) if allow_code or tracker else None
        result = read_record(Tuning, Path(run, RESULT), load)
        embedder = shared_embedder(result.inputs)
        if (
            result.format == 1
            and embedder
            and (result.best.needs_embeddings or isinstance(result.best, UnloadedTracker))
        ):
            best = result.best.model_copy(update={"tuned_for": Conditions(embedder=embedder)})
            return result.model_copy(update={"best": best})
        return result

    @property
    def study(self) -> optuna.Study:
        """The tuned tracker's search on everything, as an Optuna study in memory."""
        study = new_study(len(self.settings.objectives))
        study.add_trials(self.frozen_trials(self.trials_of_winner()))
        return study

    def axes(self) -> dict[str, SearchAxis]:
        return {
            name: axis_from_steps(steps, log=name in self.log_scale) for name, steps in self.ranges.items()
        }

    def trials_of_winner(self, *, failed: bool = True) -> list[Trial]:
        name = self.tuned.tracker.name
        return [
            trial for trial in self.trials if trial.tracker.name == name and (failed or trial.score > FAILED)
        ]

    def frozen_trials(self, trials: list[Trial]) -> list[FrozenTrial]:
        return frozen_trials(trials, self.axes(), [trial.tracker for trial in trials])

    def _repr_html_(self) -> str:
        summary = Summary(self)
        return (
            "".join(f"<p>{escape(line)}</p>" for line in (*summary.conclusion(), *summary.switch()))
            + summary.settings_table().html()
        )
