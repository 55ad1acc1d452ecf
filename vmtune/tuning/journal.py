"""Trials in an Optuna journal file, which `optuna.load_study` and optuna-dashboard open."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import optuna
from optuna.storages.journal import BaseJournalBackend, JournalFileBackend, JournalStorage

from vmtune.tuning.search import Trial
from vmtune.tuning.space import Space


class Journal:
    def __init__(self, path: Path, name: str, space: Space) -> None:
        self._file, self._pending, self._space = JournalFileBackend(str(path)), _Pending(), space
        self._storage = JournalStorage(self._pending)
        self._study = self._storage.create_new_study([optuna.study.StudyDirection.MAXIMIZE], name)

    def add(self, batch: Iterable[Trial]) -> None:
        for trial in batch:
            values, ranges = self._space.values_of(trial.tracker), self._space.distributions
            frozen = optuna.trial.create_trial(params=values, distributions=ranges, value=trial.score)
            self._storage.create_new_trial(self._study, frozen)
        self._file.append_logs(self._pending.logs)
        self._pending.written += len(self._pending.logs)
        self._pending.logs.clear()


class _Pending(BaseJournalBackend):
    """Holds a batch's entries, since a locked and synced write for each would cost more than the trial."""

    def __init__(self) -> None:
        self.logs: list[dict[str, Any]] = []
        self.written = 0

    def read_logs(self, log_number_from: int) -> list[dict[str, Any]]:
        return self.logs[log_number_from - self.written :]

    def append_logs(self, logs: list[dict[str, Any]]) -> None:
        self.logs += logs
