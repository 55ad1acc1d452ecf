"""The trials that a run has scored so far, so that it can stop at any moment and go on later."""

import json
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from vmtune.objectives.goal import Trial
from vmtune.outputs import append_text
from vmtune.trackers import Tracker
from vmtune.trackers.core.engine import Values


class ScoreLog:
    """The file has a line for each finished batch, and for each decision. Without a path, the log remembers nothing."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._batches: dict[str, deque[tuple[Any, Any]]] = defaultdict(deque)
        if path and path.exists():
            with path.open("r+b") as file:
                sound = 0
                with suppress(ValueError, TypeError):  # from a torn line on, the work is done again
                    while (line := file.readline()).endswith(b"\n"):
                        search, values, scores = json.loads(line)
                        self._batches[search].append((values, scores))
                        sound += len(line)
                file.truncate(sound)

    def recall(self, search: str, trackers_of: Callable[[list[Values]], list[Tracker]]) -> list[Trial]:
        """Take the search's next batch from the log, which gives none once it has caught up."""
        values, scores = self._batches[search].popleft() if self._batches[search] else ([], [])
        return [Trial(tracker, *own) for tracker, own in zip(trackers_of(values), scores)]

    def decision[Value](self, name: str, proposed: Value) -> Value:
        """Give what was decided at this point before the run stopped, or else record the proposal and give that."""
        if self._batches[name]:
            return self._batches[name].popleft()[0]
        self._append(name, proposed, None)
        return proposed

    def record(self, search: str, values: list[Values], trials: list[Trial]) -> None:
        if self._path:
            scores = [(t.score, t.second, t.constraint_violation, t.figures, t.loses_second) for t in trials]
            self._append(search, values, scores)

    def _append(self, *entry: Any) -> None:
        if self._path:
            append_text(self._path, json.dumps(entry) + "\n")
