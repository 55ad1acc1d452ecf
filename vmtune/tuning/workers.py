"""Where trials run: on this machine's threads, or on a Dask cluster."""

import os
import pickle
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Protocol

from vmtune.errors import InputError, notice
from vmtune.scene import Scene
from vmtune.trackers import Tracker
from vmtune.tuning.clips import Outcome, Prepared
from vmtune.tuning.measures import Measure
from vmtune.tuning.shelf import Shelf

CONNECT_SECONDS = 10
Pending = Callable[[], list[Outcome]]
"""Waits for the outcomes."""


class Workers(Protocol):
    width: int
    """How many tasks run at once."""

    def prepare(self, load: Callable[[], Scene], lead: int, measure: Measure, *, resident: bool) -> Any:
        """Start preparing a clip, and return a handle to it."""

    def score(self, handle: Any, trackers: list[Tracker], forgive: bool) -> Pending: ...

    def close(self) -> None: ...


def open_workers(jobs: int | None, scheduler: str | None) -> Workers:
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is {jobs}, but must be at least 1; leave it out to use every core")
    return Cluster(scheduler) if scheduler else Threads(jobs or _cores())


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Threads:
    """Kernels release the GIL, so threads scale, and they share each clip's memory."""

    def __init__(self, width: int) -> None:
        self.width = width
        self._executor = ThreadPoolExecutor(width) if width > 1 else _Inline()
        self._shelf = Shelf()

    def prepare(
        self, load: Callable[[], Scene], lead: int, measure: Measure, *, resident: bool
    ) -> Future[Callable[[], Prepared]]:
        return self._executor.submit(
            lambda: self._shelf.put(Prepared.of(load(), lead, measure), resident=resident)
        )

    def score(self, handle: Any, trackers: list[Tracker], forgive: bool) -> Pending:
        # Tasks start in order, so the one that this waits for is already running.
        return self._executor.submit(lambda: handle.result()().outcomes(trackers, forgive)).result

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)
        self._shelf.close()


class _Inline(Executor):
    def submit(self, task: Callable[[], Any], /) -> Future[Any]:  # type: ignore[override]
        future: Future[Any] = Future()
        try:
            future.set_result(task())
        except Exception as error:
            future.set_exception(error)
        return future


class Cluster:
    """Clips travel inside tasks, so workers need no shared disk, and what a lost worker held is made again."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("--scheduler needs Dask: pip install 'vmtune[dask]'") from None
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
        self.width = sum(self._client.nthreads().values())
        if not self.width:
            notice(f"{address} has no workers yet: waiting for one")
            self.width = 1

    def prepare(self, load: Callable[[], Scene], lead: int, measure: Measure, *, resident: bool) -> Any:
        with warnings.catch_warnings(), _cluster_faults():
            warnings.filterwarnings("ignore", "Sending large graph")
            scene = replace(load(), footage=None)  # a copy has no memo
            return self._client.submit(_prepare, pickle.dumps(scene), lead, measure, pure=False)

    def score(self, handle: Any, trackers: list[Tracker], forgive: bool) -> Pending:
        with _cluster_faults():
            future = self._client.submit(Prepared.outcomes, handle, trackers, forgive, pure=False)
        return _cluster_faults()(future.result)

    def close(self) -> None:
        self._client.close()


@contextmanager
def _cluster_faults() -> Iterator[None]:
    """Dask raises many kinds of error for a scheduler that has gone, or for workers that lack vmtune."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        detail = f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
        raise ConnectionError(
            f"the Dask cluster failed ({detail}); the same command goes on from here"
        ) from error


def _prepare(scene: bytes, lead: int, measure: Measure) -> Prepared:
    return Prepared.of(pickle.loads(scene), lead, measure)
