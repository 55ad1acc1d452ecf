"""Clocks for calls and for whole commands."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from timeit import repeat
from typing import NamedTuple
from unittest.mock import patch

import psutil

from vmtune.cache import cache_folder


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the most that was resident


def best_time(work: Callable[[], object], times: int = 3) -> float:
    return min(repeat(work, number=1, repeat=times))


@contextmanager
def no_cached_footage() -> Iterator[None]:
    """Compiled kernels stay."""
    with TemporaryDirectory() as cache:
        Path(cache, "kernels").symlink_to(cache_folder("kernels"))
        with patch.dict(os.environ, VMTUNE_CACHE=cache):
            yield


def command(*arguments: object, env: dict[str, str] | None = None) -> Cost:
    """Of one `vmtune` command, start-up included."""
    words = [sys.executable, "-P", "-m", "vmtune", *map(str, arguments)]
    started, peak = perf_counter(), 0
    process = psutil.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=env)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        sleep(0.01)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)
    return Cost(perf_counter() - started, peak / 1e6)


def interleaved(repeats: int, *works: Callable[[], object]) -> list[float]:
    """The best time of each. They take turns, so that a busy spell slows all alike."""
    rounds = [[best_time(work, 1) for work in works] for _ in range(repeats)]
    return [*map(min, zip(*rounds))]
