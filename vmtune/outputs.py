"""The one rule for what a command may write, and the one way of writing it.

An input is never replaced. A scene's own files, and any file that is not an earlier output of the same
kind, are replaced only with `force`. Every write is atomic, but for a stream's.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from vmtune.cache import cache_folder
from vmtune.errors import InputError

SCENE_FILES = {
    "det/det.*": "detections",
    "det/embeddings.npy": "embeddings",
    "det/embeddings.npy.embedder.json": "embedder",
    "det/frames.npz": "frame facts",
    "gt/gt.*": "labels",
    "seqinfo.ini": "scene information",
    **dict.fromkeys(("gt/labels.txt", "video.*", "img1/*", "events.yaml", "events.csv", "answers.csv")),
}
"""The files that are read as part of a scene, each with the kind of output that belongs there."""

_FLOAT = rb"-?\d+\.(?:0|\d*[1-9])(?:e-\d+)?"
_TRACK_ROWS = re.compile(rb"(?:\d+,\d+,(?:%s,){4}1,-?\d+,-1,-?\d+\n)++" % _FLOAT)


@dataclass(frozen=True)
class Output:
    """A file that may be written. Claim it before the work that fills it, so that a refusal comes at once."""

    path: Path
    kinds: tuple[str, ...]
    """What it holds. An earlier output may be replaced by one that shares a kind with it."""

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Give a temporary path to write to, which then takes the file's place."""
        with replacing(self.path) as partial:
            yield partial
        self._keep_receipt()

    @contextmanager
    def appending(self) -> Iterator[Callable[[str], None]]:
        """Empty the file, and give a function that adds text to it at once. It is for a stream, which may not end."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with _naming(self.path), self.path.open("w", encoding="utf-8", newline="") as file:
                yield lambda text: print(text, end="", file=file, flush=True)
        finally:
            self._keep_receipt()

    def _keep_receipt(self) -> None:
        # Most formats have no room for a mark, so the cache remembers which files are outputs.
        if self.path.is_file() and (receipt := _receipt(self.path)):
            with suppress(OSError):
                receipt.write_text("\n".join([_digest(self.path), *self.kinds]))

    def write_text(self, lines: Iterable[str]) -> None:
        with self.writing() as partial, partial.open("w", encoding="utf-8", newline="") as file:
            file.writelines(lines)


def claim(path: str | Path, *kinds: str, inputs: Iterable[Path] = (), force: bool = False) -> Output:
    """Apply the rule to one file that is to hold this kind of output."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder: name a file for the {kinds[0]}")
    refuse_input(path, inputs)
    if force:
        return Output(path, kinds)
    if _disturbs_scene(path, kinds):
        raise InputError(f"{path} is read as part of its scene: choose another name, or give --force")
    if path.is_file() and path.stat().st_size and not _is_earlier_output(path, kinds):
        raise foreign_file(path)
    return Output(path, kinds)


def refuse_input(path: Path, inputs: Iterable[Path]) -> None:
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise InputError(
            f"{path} is one of this command's inputs, which are never replaced: choose another name"
        )


def refuse_repeats(*paths: Path | None) -> None:
    places = [path.resolve() for path in paths if path]
    if repeated := [place for place in places if places.count(place) > 1]:
        raise InputError(f"two outputs would be written to {repeated[0]}: give each a name of its own")


def foreign_file(path: Path) -> InputError:
    return InputError(
        f"{path} exists, and is not this command's unchanged output: choose another name, or give --force"
    )


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path to write to. A reader then finds the whole old file or the whole new one."""
    if path.exists() and not path.is_file():  # a device or a pipe, such as /dev/stdout, cannot be replaced
        yield path
        return
    target = path.resolve()  # a link stays a link
    partial = target.with_name(f".{uuid4().hex[:12]}.partial{target.suffix}")
    try:
        with _naming(path):
            target.parent.mkdir(parents=True, exist_ok=True)
            yield partial
            with partial.open("r+b") as file:
                os.fsync(file.fileno())  # some file systems report a full disk only now
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
    finally:
        with suppress(OSError):
            partial.unlink()


def replace_text(path: Path, text: str) -> None:
    """Write a file that is already known to be vmtune's own, such as one in a run's folder."""
    with replacing(path) as partial:
        partial.write_bytes(text.encode())


def append_text(path: Path, text: str) -> None:
    """Add to a log of vmtune's own. A crash may tear the last line, which the log's reader must allow for."""
    with _naming(path), path.open("ab") as file:
        file.write(text.encode())


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Put the file's name into an error, since that of a full disk names none."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _disturbs_scene(path: Path, kinds: tuple[str, ...]) -> bool:
    """Even a new file there would be taken for the scene's truth or footage, unless it is what belongs there."""
    for place in {path.absolute(), path.resolve()}:
        for pattern, belongs in SCENE_FILES.items():
            if place.match(pattern) and (path.exists() or belongs not in kinds):
                folder = place.parents[pattern.count("/")]
                if any((folder / part).exists() for part in ("det", "gt", "seqinfo.ini")):
                    return True
    return False


def _is_earlier_output(path: Path, kinds: tuple[str, ...]) -> bool:
    receipt = _receipt(path)
    if receipt and receipt.is_file():
        digest, *earlier_kinds = receipt.read_text().split("\n")
        return not set(kinds).isdisjoint(earlier_kinds) and digest == _digest(path)
    if "tracks" not in kinds:
        return False
    # Tracks that were written on another machine are known by their exact form, which other programs' lack.
    with path.open("rb") as file:
        return bool(_TRACK_ROWS.fullmatch(file.read(2**20) + file.readline(2**10)))


def _receipt(path: Path) -> Path | None:
    folder = cache_folder("outputs")
    return folder and folder / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:32]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
