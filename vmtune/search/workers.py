"""Where trials run: on this machine's threads, or on a Dask cluster."""

import os
import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from threadpoolctl import threadpool_limits

from vmtune.errors import InputError, notice
from vmtune.search.spill import DiskSpill

CONNECT_SECONDS = 10
Task = Callable[..., Any]


class Workers(Protocol):
    """A handle stands for a value that stays with the workers. As a task's argument, it becomes that value."""

    width: int
    """How many tasks run at once."""

    def send(self, load: Callable[[], Any], *, resident: bool) -> Any:
        """Load a value on this machine, and return a handle to it. A `resident` one stays in memory."""

    def keep(self, task: Task, *arguments: Any, resident: bool) -> Any:
        """Start a task, and return a handle to its result."""

    def submit(self, task: Task, *arguments: Any) -> Future[Any]: ...

    def gather(self, futures: Sequence[Future[Any]]) -> list[Any]: ...

    def spare_memory(self, threads: int) -> None:
        """Use at most that many threads of this process. Call it before the first task."""

    def close(self) -> None: ...


def open_workers(jobs: int | None, scheduler: str | None) -> Workers:
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is {jobs}, but must be at least 1; leave it out to use every core")
    return Cluster(scheduler) if scheduler else Threads(jobs or _cores())


def local_threads(jobs: int) -> Executor:
    """For a step that needs this process's memory. More than two at once would raise the run's peak."""
    return ThreadPoolExecutor(2) if jobs > 1 else _Inline()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True, eq=False)
class _Handle:
    getter: Future[Callable[[], Any]]


class Threads:
    """Kernels release the GIL, so threads scale, and they share each clip's memory."""

    def __init__(self, width: int) -> None:
        self.width = width
        self._executor = ThreadPoolExecutor(width) if width > 1 else _Inline()
        self._spill = DiskSpill()
        # The threads of BLAS spin between its calls, on the cores that the trials need.
        self._blas = threadpool_limits(1, "blas") if width > 1 else None

    def send(self, load: Callable[[], Any], *, resident: bool) -> _Handle:
        return self.keep(load, resident=resident)

    def keep(self, task: Task, *arguments: Any, resident: bool) -> _Handle:
        return _Handle(
            self._executor.submit(lambda: self._spill.put(_run(task, arguments), resident=resident))
        )

    def submit(self, task: Task, *arguments: Any) -> Future[Any]:
        return self._executor.submit(lambda: _run(task, arguments))

    def gather(self, futures: Sequence[Future[Any]]) -> list[Any]:
        return [future.result() for future in futures]

    def spare_memory(self, threads: int) -> None:
        if threads < self.width:
            self.width, self._executor = threads, ThreadPoolExecutor(threads)

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)
        self._spill.close()
        if self._blas:
            self._blas.restore_original_limits()


def _run(task: Task, arguments: Sequence[Any]) -> Any:
    # Tasks start in order, so any that this one waits for is already running.
    return task(*(given.getter.result()() if isinstance(given, _Handle) else given for given in arguments))


class _Inline(Executor):
    def submit(self, task: Task, /, *arguments: Any, **options: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(task(*arguments, **options))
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

    def send(self, load: Callable[[], Any], *, resident: bool) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.submit(pickle.loads, pickle.dumps(load()))

    def keep(self, task: Task, *arguments: Any, resident: bool) -> Any:
        return self.submit(task, *arguments)

    def submit(self, task: Task, *arguments: Any) -> Any:
        with _cluster_faults():
            return self._client.submit(task, *arguments, pure=False)

    def gather(self, futures: Sequence[Future[Any]]) -> list[Any]:
        with _cluster_faults():
            return [future.result() for future in futures]

    def spare_memory(self, threads: int) -> None:
        """Each worker has its own."""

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
