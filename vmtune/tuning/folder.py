"""A run's folder, written so that the run can stop at any moment and go on later.

A search is deterministic, so going on is running it again with the scores that the ledger holds.
"""

import json
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from vmtune.errors import InputError, notice
from vmtune.trackers.config import config_text
from vmtune.tuning.inputs import Input, shared_embedder
from vmtune.tuning.result import FORMAT, RESULT, Tuning, read_record
from vmtune.tuning.settings import Provenance, Record, Settings

PLAN, LEDGER, JOURNAL, BEST, LOCK = "run.json", "scores.jsonl", "journal.log", "best.yaml", ".lock"
STUDY, TABLE_CSV, TABLE_JSON = "study.json", "table.csv", "table.json"
FRONT, REPORT, DETAILS = "front", "report.html", "details.json"
TUNED = "tuned.yaml"
OWN_FILES = (FRONT, PLAN, LEDGER, JOURNAL, BEST, TUNED, RESULT, LOCK, REPORT, DETAILS)


class RunConflict(InputError):
    """The folder belongs to another run, or to another process."""


class Begun(Record):
    format: int = FORMAT
    provenance: Provenance


class Plan(Begun):
    """What a run was started with."""

    settings: Settings
    inputs: list[Input]


class _StoredPlan(Begun):
    """Its trackers stay plain data, since a user's tracker would be loaded as its code is now."""

    settings: dict[str, Any]
    inputs: list[Input]


class Ledger:
    """The scores of finished batches, a line for each. Without a path it remembers nothing."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._known: dict[str, deque[list[Any]]] = defaultdict(deque)
        if path and path.exists():
            with path.open("r+b") as file:
                sound = 0
                with suppress(ValueError, TypeError):  # from a torn line on, the work is done again
                    while (line := file.readline()).endswith(b"\n"):
                        search, scores = json.loads(line)
                        self._known[search].append(scores)
                        sound += len(line)
                file.truncate(sound)

    def recall(self, search: str) -> list[Any] | None:
        return self._known[search].popleft() if self._known[search] else None

    def record(self, search: str, scores: list[Any]) -> None:
        if self._path:
            append(self._path, json.dumps([search, scores]) + "\n")


@contextmanager
def locked(folder: Path | None) -> Iterator[None]:
    """The system drops this lock when its process ends, however that happens."""
    if folder is None:
        yield
        return
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / LOCK).acquire(timeout=0)
    except Timeout:
        raise RunConflict(
            f"another process is running in {folder}: wait for it, or choose another --out"
        ) from None
    with lock:
        yield


def begin(folder: Path, plan: Plan) -> Tuning | None:
    """Claim a locked folder for this plan. Returns the result if that very run has already finished there."""
    finished = (folder / RESULT).exists()
    if not (folder / PLAN).exists():
        for name in (RESULT, BEST, TUNED, JOURNAL, LEDGER, STUDY, FRONT):
            if (folder / name).exists():
                raise RunConflict(f"{folder} already holds a {name}: choose another --out")
    elif finished or (folder / LEDGER).exists():
        if changes := [*_changes(read_record(_StoredPlan, folder / PLAN), plan, versions=not finished)]:
            state = "a finished" if finished else "an unfinished"
            raise RunConflict(
                f"{folder} holds {state} run, but {'; '.join(changes[:5])}: choose another --out"
            )
        notice(f"{folder} already holds this run, finished" if finished else f"resuming the run in {folder}")
        return Tuning.read(folder) if finished else None
    write_whole(folder / PLAN, plan.model_dump_json(indent=2))
    return None


def finish(folder: Path, result: Tuning) -> None:
    """The result is written last, since it marks the run as finished."""
    embedder = shared_embedder(result.inputs)
    write_whole(folder / BEST, config_text(result.best, embedder))
    if result.verdict == "keep" and result.changes:
        write_whole(folder / TUNED, config_text(result.tuned.tracker, embedder))
    for place, trial in enumerate(result.front, 1):
        (folder / FRONT).mkdir(exist_ok=True)
        write_whole(folder / FRONT / f"{place}.yaml", config_text(trial.tracker, embedder))
    write_whole(folder / RESULT, result.model_dump_json(indent=2))
    (folder / LEDGER).unlink(missing_ok=True)


def awaits_this_command(folder: Path) -> bool:
    """Whether the command now running left an unfinished run or study in the folder."""
    for first, last in ((PLAN, RESULT), (STUDY, TABLE_JSON)):
        with suppress(InputError, OSError):
            command = read_record(Begun, folder / first).provenance.command
            return command == Provenance.now().command and not (folder / last).exists()
    return False


def _changes(old: _StoredPlan, new: Plan, *, versions: bool) -> Iterator[str]:
    before, after = old.settings, new.settings.model_dump(mode="json")
    for name in (
        name for name in after if before.get(name, Settings.model_fields[name].default) != after[name]
    ):
        simple = not any(isinstance(values.get(name), list | dict) for values in (before, after))
        title = {"trackers": "tracker, its code or the baseline"}.get(name, name.replace("_", " "))
        yield f"{title} was {before.get(name)} and is now {after[name]}" if simple else f"the {title} changed"
    names = [[scene.name for scene in inputs] for inputs in (old.inputs, new.inputs)]
    if names[0] != names[1]:
        yield f"the scenes changed ({', '.join(sorted({*names[0]} ^ {*names[1]})) or 'their order'})"
    elif before.get("objective") == after["objective"]:
        for was, now in zip(old.inputs, new.inputs):
            parts = sorted({part for part, _ in was.hashes.items() ^ now.hashes.items()})
            if was.fps != now.fps:
                yield f"the fps of {now.name} changed"
            elif parts:
                yield f"the {' and '.join(parts)} of {now.name} changed"
    for package, version in old.provenance.versions.items():
        if versions and package != "python" and new.provenance.versions.get(package) != version:
            yield f"it was begun with {package} {version}"


def folder_name(name: str) -> str:
    """A name that is one folder on every system, and none of a run's own files."""
    safe = re.sub(r'[<>:"/\\|?*\x00-\x1f]|[. ]$', "_", name[:120]) or "_"
    reserved = safe.lower() in OWN_FILES or re.match(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", safe.lower())
    return f"_{safe}" if reserved else safe


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """A full disk's error names no file."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def append(path: Path, text: str) -> None:
    with _naming(path), path.open("ab") as file:
        file.write(text.encode())


def write_whole(path: Path, text: str) -> None:
    """A reader finds the whole file or none."""
    partial = path.with_name(f".{path.name}.partial")
    with _naming(path):
        partial.write_bytes(text.encode())
        partial.replace(path)
