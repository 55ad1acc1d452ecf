"""Worker processes for a study."""

import logging
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any


def quiet_pool(workers: int | None = None, **options: Any) -> ProcessPoolExecutor:
    """Thousands of runs would bury the tables under their notes."""
    return ProcessPoolExecutor(workers, initializer=logging.disable, initargs=(logging.WARNING,), **options)


def map_recompiling(trial: Callable[[Any], Any], constants: Iterable[Any]) -> list[Any]:
    """Constants are compiled in, so each trial has a process and a cache of its own. It imports vmtune itself."""
    with quiet_pool(max_tasks_per_child=1) as pool:
        return [*pool.map(partial(_with_own_cache, trial), constants)]


def _with_own_cache(trial: Callable[[Any], Any], constants: Any) -> Any:
    with TemporaryDirectory() as cache:
        os.environ["VMTUNE_CACHE"] = cache
        return trial(constants)
