"""Trials as an Optuna study: in a journal file, in the user's storage, or in memory."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import optuna
from optuna.distributions import BaseDistribution
from optuna.storages import BaseStorage
from optuna.storages.journal import BaseJournalBackend, JournalStorage
from optuna.trial import FrozenTrial, TrialState, create_trial

from vmtune.errors import InputError
from vmtune.objectives.goal import FAILED, Trial
from vmtune.outputs import append_text
from vmtune.search.axes import SearchAxis
from vmtune.trackers import Tracker

RUN_KEY = "vmtune run"


def scores_of(trial: Trial) -> list[float]:
    return [score for score in (trial.score, trial.second) if score is not None]


def frozen_trial(
    trial: Trial, values: dict[str, Any], distributions: Mapping[str, BaseDistribution]
) -> FrozenTrial:
    failed = trial.score == FAILED
    return create_trial(
        state=TrialState.FAIL if failed else TrialState.COMPLETE,
        values=None if failed else scores_of(trial),
        user_attrs=trial.figures,
        constraints={"violation": trial.constraint_violation} if trial.figures else None,
        params=values,
        distributions=dict(distributions),
    )


def frozen_trials(
    trials: Sequence[Trial], axes: Mapping[str, SearchAxis], first: Sequence[Tracker], prefix: str = ""
) -> list[FrozenTrial]:
    """The distributions also hold the `first` settings, which may lie outside the ranges."""

    def row(tracker: Tracker) -> dict[str, Any]:
        values = tracker.parameter_values()
        return {prefix + name: axis.recorded(values.get(name)) for name, axis in axes.items()}

    columns = zip(axes.items(), zip(*(row(tracker).values() for tracker in first)))
    distributions = {prefix + name: axis.distribution([*values]) for (name, axis), values in columns}
    return [frozen_trial(trial, row(trial.tracker), distributions) for trial in trials]


def new_study(objectives: int, **options: Any) -> optuna.Study:
    """Create a study without Optuna's line in the log, of which a run would print one for each fold."""
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(max(verbosity, optuna.logging.WARNING))
    try:
        return optuna.create_study(directions=["maximize"] * objectives, **options)
    finally:
        optuna.logging.set_verbosity(verbosity)


class Journal:
    """It starts the file afresh, and a run that is resumed adds its earlier trials again."""

    def __init__(self, path: Path, objectives: int) -> None:
        path.unlink(missing_ok=True)
        self._path, self._buffer = path, _Buffer()
        self._storage = JournalStorage(self._buffer)
        new_study(objectives, storage=self._storage, study_name="final")
        self._study_id = self._storage.get_study_id_from_name("final")

    def add(self, trials: Sequence[FrozenTrial]) -> None:
        for trial in trials:
            self._storage.create_new_trial(self._study_id, trial)
        append_text(self._path, "".join(json.dumps(entry) + "\n" for entry in self._buffer.take()))


class _Buffer(BaseJournalBackend):
    """It holds a batch's entries, since a locked and synced write for each would cost more than the trial."""

    def __init__(self) -> None:
        self._logs: list[dict[str, Any]] = []
        self._taken = 0

    def read_logs(self, log_number_from: int) -> list[dict[str, Any]]:
        return self._logs[log_number_from - self._taken :]

    def append_logs(self, logs: list[dict[str, Any]]) -> None:
        self._logs += logs

    def take(self) -> list[dict[str, Any]]:
        logs, self._logs = self._logs, []
        self._taken += len(logs)
        return logs


class StoredStudy:
    """A study in the user's storage. Another run's study of that name is left alone, and this one is numbered."""

    def __init__(self, storage: BaseStorage, name: str, objectives: int, run_id: str | None) -> None:
        with _storage_faults():
            taken = {study.study_name: study.user_attrs.get(RUN_KEY) for study in storage.get_all_studies()}
            names = (name + (f"-{number}" if number > 1 else "") for number in count(1))
            self.name = next(own for own in names if own not in taken or (run_id and taken[own] == run_id))
            self._study = new_study(objectives, storage=storage, study_name=self.name, load_if_exists=True)
            self._study.set_user_attr(RUN_KEY, run_id)
            self._already_stored = len(self._study.get_trials(deepcopy=False))

    @property
    def is_empty(self) -> bool:
        return not self._already_stored

    def add(self, trials: Sequence[FrozenTrial]) -> None:
        with _storage_faults():
            self._study.add_trials(trials[self._already_stored :])
        self._already_stored = max(0, self._already_stored - len(trials))


def open_storage(storage: str | BaseStorage) -> BaseStorage:
    if isinstance(storage, str) and "://" not in storage:
        raise InputError(f"the storage {storage!r} is not a URL such as sqlite:///runs.db")
    with _storage_faults():
        return optuna.storages.get_storage(storage)


def without_password(text: str) -> str:
    return re.sub(
        r"(://[^/:\s]*:)\S+@|(password=)[^&\s]+",
        lambda found: f"{found[1]}***@" if found[1] else "password=***",
        text,
    )


@contextmanager
def _storage_faults() -> Iterator[None]:
    """Each kind of storage, and each database's driver, has errors of its own."""
    try:
        yield
    except Exception as error:
        cause = without_password(f"{type(error).__name__}: {str(error).partition(chr(10))[0]}")
        raise InputError(f"the Optuna storage cannot be used: {cause}") from None
