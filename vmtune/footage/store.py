"""The cache of what was computed from footage: named by content, and written in whole pieces."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import numpy as np

from vmtune.cache import cache_folder
from vmtune.errors import InputError, notice
from vmtune.footage.decoding import images_in
from vmtune.formats.table import to_number
from vmtune.outputs import replacing

VERSION = 5
"""Raise it when a stage's results change."""
USUAL_GB = 20.0


def content_hash(path: Path) -> str:
    """Return the SHA-256 of a file, or of a folder's images. An unchanged file is read once in a process."""
    if path.is_dir():
        return key_of(*map(content_hash, images_in(path)))
    state = path.stat()
    return _file_hash(path.absolute(), state.st_size, state.st_mtime_ns, state.st_ctime_ns, state.st_ino)


@lru_cache(maxsize=2**16)
def _file_hash(path: Path, *state: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def key_of(*parts: Any) -> str:
    plain = [hashlib.sha256(p.tobytes()).hexdigest() if isinstance(p, np.ndarray) else p for p in parts]
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()


class Store:
    """What is known of one piece of footage. A damaged entry counts as absent."""

    def __init__(self, footage: Path) -> None:
        self._folder = cache_folder("footage", key_of(VERSION, content_hash(footage))[:32])
        if self._folder:
            with suppress(OSError):
                self._folder.touch()

    def prune_others(self) -> None:
        """Over `VMTUNE_CACHE_GB`, drop what is kept of the footage that was used longest ago."""
        stated = os.environ.get("VMTUNE_CACHE_GB") or str(USUAL_GB)
        if not (most := to_number(stated)) >= 0:
            raise InputError(f"VMTUNE_CACHE_GB is {stated!r}, but must be a number of gigabytes")
        if self._folder is None:
            return
        with suppress(OSError):  # another process may be pruning too
            folders = sorted(self._folder.parent.iterdir(), key=lambda folder: folder.stat().st_mtime)
            sizes = {folder: sum(file.stat().st_size for file in folder.glob("*")) for folder in folders}
            for folder in folders:
                if sum(sizes.values()) > most * 1e9 and folder != self._folder:
                    shutil.rmtree(folder)
                    del sizes[folder]

    def facts(self, name: str) -> Any:
        return self._read(f"{name}.json", json.load)

    def keep_facts(self, name: str, facts: Any) -> None:
        self._write(f"{name}.json", lambda file: file.write(json.dumps(facts).encode()))

    def rows(self, name: str) -> Any:
        return self._read(f"{name}.npy", np.lib.format.read_array)

    def keep_rows(self, name: str, rows: Any) -> None:
        self._write(f"{name}.npy", lambda file: np.save(file, rows))

    def _read(self, name: str, parse: Callable[[IO[bytes]], Any]) -> Any:
        if self._folder:
            with suppress(OSError, ValueError, EOFError), (self._folder / name).open("rb") as file:
                return parse(file)
        return None

    def _write(self, name: str, dump: Callable[[IO[bytes]], Any]) -> None:
        if self._folder is None:
            return
        try:
            with replacing(self._folder / name) as partial, partial.open("wb") as file:
                dump(file)
        except OSError as error:
            notice(f"{self._folder}: {error.strerror}, so the footage will be read again next time")
