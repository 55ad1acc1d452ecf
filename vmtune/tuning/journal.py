"""Trials in an Optuna journal file, which `optuna.load_study` and optuna-dashboard open."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import optuna
from optuna.storages.journal import BaseJournalBackend, JournalStorage
from optuna.trial import TrialState, create_trial

from vmtune.tuning.folder import append
from vmtune.tuning.search import FAILED, Trial
from vmtune.tuning.space import Space


class Journal:
    """Starts the file afresh: a run that goes on adds its earlier trials again."""

    def __init__(self, path: Path, *, several_trackers: bool, objectives: int) -> None:
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        path.unlink(missing_ok=True)
        self._path, self._pending, self._several = path, _Pending(), several_trackers
        self._storage = JournalStorage(self._pending)
        self._study = self._storage.create_new_study(
            [optuna.study.StudyDirection.MAXIMIZE] * objectives, "final"
        )

    def add(self, space: Space, batch: Iterable[Trial]) -> None:
        # One study cannot give one name two ranges.
        prefix = f"{space.baseline.name}." if self._several else ""
        ranges = {prefix + name: range_ for name, range_ in space.distributions.items()}
        for trial in batch:
            failed = trial.score == FAILED
            frozen = create_trial(
                state=TrialState.FAIL if failed else TrialState.COMPLETE,
                values=None if failed else [v for v in (trial.score, trial.second) if v is not None],
                user_attrs=trial.figures,
                system_attrs={"constraints": [trial.excess]} if trial.figures else None,
                params=dict(zip(ranges, space.values_of(trial.tracker).values())),
                distributions=ranges,
            )
            self._storage.create_new_trial(self._study, frozen)
        append(self._path, "".join(json.dumps(entry) + "\n" for entry in self._pending.take()))


class _Pending(BaseJournalBackend):
    """Holds a batch's entries, since a locked and synced write for each would cost more than the trial."""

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
