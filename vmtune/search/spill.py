"""Values that wait on disk, in a file without a name, of which even a killed process leaves nothing."""

import os
import pickle
from collections.abc import Callable
from contextlib import ExitStack
from tempfile import TemporaryFile
from threading import Lock
from typing import IO


class DiskSpill(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self._file: IO[bytes] | None = None
        self._lock = Lock()

    def put[T](self, value: T, *, resident: bool) -> Callable[[], T]:
        """Return a function that gives the value back. A `resident` one stays in memory."""
        if resident:
            return lambda: value
        with self._lock:
            if self._file is None or self._file.closed:
                self._file = self.enter_context(TemporaryFile())  # noqa: SIM115
            file = self._file
            place = file.seek(0, os.SEEK_END)
            pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)

        def take() -> T:
            with self._lock:
                file.seek(place)
                return pickle.load(file)

        return take
