"""A run's folder, written so that the run can stop at any moment and go on later."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from vmtune.configs import config_text
from vmtune.errors import InputError, notice
from vmtune.outputs import refuse_input, replace_text
from vmtune.records import read_record
from vmtune.runs.header import Header, RunHeader
from vmtune.runs.layout import (
    BEST,
    FRONT,
    HEADER,
    JOURNAL,
    LOCK,
    RESULT,
    SCORE_LOG,
    STUDY,
    TABLE_JSON,
    TUNED,
    own_files,
)
from vmtune.runs.provenance import Provenance
from vmtune.runs.tuning import Tuning


class RunConflict(InputError):
    """The folder belongs to another run, or to another process."""


@contextmanager
def locked(folder: Path | None) -> Iterator[None]:
    """The system drops this lock when its process ends, however that happens."""
    if folder is None:
        yield
        return
    if folder.exists() and not folder.is_dir():
        raise RunConflict(f"{folder} is a file: name a folder for --out")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / LOCK).acquire(timeout=0)
    except Timeout:
        raise RunConflict(
            f"another process is running in {folder}: wait for it, or choose another --out"
        ) from None
    with lock:
        yield


def is_header(path: Path) -> bool:
    with suppress(InputError, OSError):
        return bool(read_record(Header, path))
    return False


def clear(folder: Path, files: Iterable[Path], inputs: Sequence[Path], *, force: bool) -> None:
    """Apply the rule for outputs to a folder that is to get a new run or study."""
    present = [path for path in files if path.is_file()]
    for path in present:
        refuse_input(path, inputs)
    if present and not force:
        name = present[0].relative_to(folder)
        raise RunConflict(f"{folder} already holds a {name}: choose another --out, or give --force")
    for path in present:
        path.unlink()


def begin(folder: Path, header: RunHeader, inputs: Sequence[Path], *, force: bool) -> bool:
    """Claim a locked folder for this run, and say whether that very run has already finished there."""
    is_finished, files = (folder / RESULT).exists(), [*own_files(folder), folder / STUDY]
    if not is_header(folder / HEADER):
        clear(folder, files, inputs, force=force)
    elif not is_finished and not (folder / SCORE_LOG).exists():  # that run had scored nothing yet
        clear(folder, (path for path in files if path.name not in (HEADER, JOURNAL)), inputs, force=force)
    elif differences := [*(earlier := read_record(RunHeader, folder / HEADER)).differences(header)]:
        if not force:
            raise RunConflict(
                f"{folder} holds {'a finished' if is_finished else 'an unfinished'} run, but "
                f"{'; '.join(differences[:5])}: choose another --out, or give --force"
            )
        clear(folder, files, inputs, force=True)
    elif is_finished:
        notice(f"{folder} already holds this run, finished")
        return True
    elif earlier.has_other_versions(header):
        notice(
            f"the run in {folder} was begun with other versions of vmtune or its libraries, so it starts again"
        )
        (folder / SCORE_LOG).unlink()
    else:
        notice(f"resuming the run in {folder}")
        return False
    replace_text(folder / HEADER, header.model_dump_json(indent=2))
    return False


def finish(folder: Path, result: Tuning) -> None:
    """The result is written last, since it marks the run as finished."""
    replace_text(folder / BEST, config_text(result.best))
    if result.verdict == "keep" and result.tuned.tracker != result.baseline.tracker:
        replace_text(folder / TUNED, config_text(result.tuned.tracker))
    for place, trial in enumerate(result.front, 1):
        replace_text(folder / FRONT / f"{place}.yaml", config_text(trial.tracker))
    replace_text(folder / RESULT, result.model_dump_json(indent=2))
    (folder / SCORE_LOG).unlink(missing_ok=True)


def awaits_this_command(folder: Path) -> bool:
    """Whether the command now running left an unfinished run or study in the folder."""
    for first, last in ((HEADER, RESULT), (STUDY, TABLE_JSON)):
        with suppress(InputError, OSError):
            command = read_record(Header, folder / first).provenance.command
            return command == Provenance.now().command and not (folder / last).exists()
    return False
