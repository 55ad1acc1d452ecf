"""How functions are compiled, and where the machine code is kept."""

import hashlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.extending import register_jitable

from vmtune.cache import cache_folder
from vmtune.errors import log
from vmtune.kernels.compiler import KernelCache, KernelCompiler, register_part

PACKAGE = Path(__file__).parents[1]
OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_whole = partial(numba.njit, nogil=True, _nrt=True, pipeline_class=KernelCompiler, **OPTIONS)
uncached_kernel = _whole()
"""Only a kernel can call parts. A plain `njit` function would lack those that they call in turn."""


def kernel[F: Callable[..., Any]](function: F) -> F:
    """An entry point from Python: compiled on first use, kept on disk, and run without the GIL."""
    return _cached(uncached_kernel(function))


def far_kernel[F: Callable[..., Any]](function: F) -> F:
    """A `kernel` that only others call, by `kernels.apart`. An entry from Python would take seconds to compile."""
    return _cached(_whole(no_cpython_wrapper=True)(function))


def _cached(compiled: Any) -> Any:
    if folder := _code_folder():
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            compiled._cache = KernelCache(compiled.py_func)
        finally:
            numba.config.CACHE_DIR = users_folder
    return compiled


def compiled_for(kernel: Any, *examples: object) -> Callable[..., Any]:
    """Return the kernel's machine code for arguments of these types. It checks no type, layout or dimension."""
    return kernel.compile(tuple(map(numba.typeof, examples)))


def awaits_compiling(kernel: Any) -> bool:
    """Whether the disk lacks the kernel's machine code, but would keep it."""
    return isinstance(kernel._cache, KernelCache) and not kernel._cache._cache_file._load_index()


def _part[F: Callable[..., Any]](function: F, **options: Any) -> F:
    return register_part(function, **OPTIONS, **options)


def routine[F: Callable[..., Any]](function: F) -> F:
    """A part of a kernel that may allocate arrays."""
    return _part(function, _nrt=True)


def with_python[F: Callable[..., Any]](function: F) -> F:
    """A `routine` that calls back into Python."""
    return register_jitable(_nrt=True, **OPTIONS)(function)


def inner[F: Callable[..., Any]](function: F) -> F:
    """A part of a kernel that allocates nothing, and so need not count references to its arrays."""
    return _part(function, _nrt=False)


def inline[F: Callable[..., Any]](function: F) -> F:
    """An `inner` function that is so small, or called so often, that the call would cost more than it."""
    return _part(function, _nrt=False, forceinline=True)


def pasted[F: Callable[..., Any]](function: F) -> F:
    """Becomes part of its caller. Only so can an `inner` function be given a function, or a view returned."""
    return numba.njit(inline="always")(function)


def summation[F: Callable[..., Any]](function: F) -> F:
    """An `inner` function whose sums may be reordered, which lets them use vector instructions.

    Keep it to one loop of sums. Other arithmetic may be reordered differently when it is loaded from the cache.
    """
    return _part(function, _nrt=False, fastmath={"reassoc", "contract"})


@cache
def _code_folder() -> Path | None:
    # numba does not notice when a called function in another file changes, so all kernel sources name the folder.
    sources = ((path.parent.name, path.read_bytes()) for path in sorted(PACKAGE.rglob("*.py")))
    digest = hashlib.sha256(
        b"".join(own for home, own in sources if home == "kernels" or b"vmtune.kernels" in own)
    )
    return cache_folder("kernels", digest.hexdigest()[:16] + "-checked" * bool(numba.config.BOUNDSCHECK))


class _CompileNotice(event.Listener):
    """Explains the pause of a first run, once."""

    said = False

    def on_start(self, started: event.Event) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith("vmtune"):
            self.said = True
            log.info("compiling the kernels that this command uses; later runs reuse them")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
