"""Compiling the engine in other processes on a first run. It takes longer than all the other kernels together."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from subprocess import DEVNULL, Popen

from vmtune.kernels.jit import PACKAGE, awaits_compiling
from vmtune.linking.engine import compiled_engine, link_frames
from vmtune.linking.hindsight.stepping import compiled_hindsight, look_back

HALVES = {compiled_engine: link_frames, compiled_hindsight: look_back}


@contextmanager
def compiling_meanwhile() -> Iterator[None]:
    with ExitStack() as stack:
        processes = [
            stack.enter_context(_calling(half)) for half, own in HALVES.items() if awaits_compiling(own)
        ]
        try:
            yield
            for process in processes:
                process.wait()
        finally:
            for process in processes:
                process.kill()


def _calling(function: Callable[[], object]) -> Popen[bytes]:
    """A fault will show in this process too. Compiling leaves little garbage, so none is looked for."""
    name = function.__name__
    code = f"import gc, os; gc.disable(); from {function.__module__} import {name}; {name}(); os._exit(0)"
    return Popen([sys.executable, "-c", code], cwd=PACKAGE.parent, stderr=DEVNULL)
