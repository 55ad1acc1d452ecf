"""The footage pass of several scenes at once on a cluster, whose results fill this machine's cache."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from vmtune.errors import InputError, muted, notice
from vmtune.footage.analysis import Pass, Piece
from vmtune.footage.playback import Playback
from vmtune.footage.source import Footage
from vmtune.footage.store import content_hash
from vmtune.loading import SceneFiles
from vmtune.loading.footage import Parts, planned_pass, scale_to, with_size
from vmtune.progress import reporting
from vmtune.search.workers import Workers


def read_footage_on(workers: Workers, scenes: list[SceneFiles], *, labels: bool) -> None:
    """Videos are too large to send, so a pass whose files the worker lacks is left to this machine."""
    started = ((own, _submit(workers, own)) for own in _missing_passes(scenes, labels=labels))
    running, done = deque(islice(started, 2 * workers.width)), 0
    with reporting("reading footage on the cluster") as progress:
        while running:
            own, future = running.popleft()
            if results := workers.gather([future])[0]:
                own.keep(*results)
            else:
                notice(f"the cluster cannot read {own.footage.path} or run its models, so that is done here")
            running.extend(islice(started, 1))
            progress(done := done + 1, None)


def _missing_passes(scenes: Iterable[SceneFiles], *, labels: bool) -> Iterator[Pass]:
    for files in scenes:
        planned = None
        with muted(), suppress(InputError, OSError):  # these are reported when the scene is loaded
            planned = files.footage and _planned(files, Footage(files.footage), labels=labels)
        if planned and not planned.is_cached():
            yield planned


def _planned(files: SceneFiles, footage: Footage, *, labels: bool) -> Pass:
    files = with_size(files, footage)
    found, truth = files.read(labels=labels, need_detections=not files.detector)
    return planned_pass(Parts(files, found, truth), footage, scale_to(footage, files.size, found))


def _submit(workers: Workers, own: Pass) -> Any:
    path = own.footage.path.absolute()
    return workers.submit(_results, path, content_hash(path), own.keys, *own.arguments)


def _results(
    path: Path, digest: str, keys: dict[str, str], *arguments: Any
) -> tuple[list[Piece], Playback] | None:
    """The worker's footage and models must have the same content."""
    with suppress(InputError, OSError):
        if content_hash(path) == digest and (own := Pass(Footage(path), *arguments)).keys == keys:
            return own.results()
    return None
