"""Worker processes for users' trackers: one for each thread that tracks, kept from trial to trial."""

import atexit
import pickle
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any

from vmtune.trackers.core.tracker import TrackerFailure
from vmtune.trackers.user.worker import REPLY, Code, Job, TrackRows

# Not multiprocessing: it would run the caller's script again, and a Dask worker may not use it.
_START = (
    "import sys, pathlib; sys.path[:] = sys.argv[2:]; "
    "from vmtune.trackers.user.worker import serve; serve(pathlib.Path(sys.argv[1]))"
)


class _Worker:
    def __init__(self, source: Code) -> None:
        self._scratch = TemporaryDirectory(prefix="vmtune-", ignore_cleanup_errors=True)
        command = [sys.executable, "-c", _START, self._scratch.name, *map(str, sys.path)]
        self._process: Any = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._unsent = pickle.dumps(source)
        atexit.register(self.stop)

    def ask(self, job: Job) -> TrackRows | str:
        """The rows, or what the tracker raised. If the process ended, the cause is raised."""
        with suppress(OSError):  # a process that has ended gives no reply below
            self._process.stdin.write(self._unsent + pickle.dumps(job))
            self._process.stdin.flush()
        self._unsent, first_line = b"", self._process.stdout.readline()
        if first_line == REPLY:
            return pickle.load(self._process.stdout)
        if first_line.startswith(b"Timeout"):
            raise TimeoutError(
                f"it spent over {job.timeout:g} s on one frame; if it needs that, set `timeout` on the class"
            )
        raise ChildProcessError(f"its process ended with status {self._process.wait()}")

    def stop(self) -> None:
        atexit.unregister(self.stop)
        self._process.kill()
        with suppress(OSError):
            self._process.__exit__(None, None, None)
        self._scratch.cleanup()


_idle: defaultdict[Code, SimpleQueue[_Worker]] = defaultdict(SimpleQueue)


def run_apart(source: Code, job: Job) -> TrackRows:
    try:
        worker = _idle[source].get_nowait()
    except Empty:
        worker = _Worker(source)
    try:
        answer = worker.ask(job)
        _idle[source].put(worker)
    except (TimeoutError, ChildProcessError) as error:
        worker.stop()
        answer = str(error)
    except BaseException:
        worker.stop()
        raise
    if isinstance(answer, str):
        raise TrackerFailure(f"{source.class_name} failed: {answer}")
    return answer
