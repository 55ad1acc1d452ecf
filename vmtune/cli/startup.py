"""Shortcuts that only a process of vmtune's own may take. They save a command over a second."""

import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module

SEARCHING = {"demo", "report", "study", "trust", "tune"}
YOUNG_OBJECTS = 200_000
"""Importing and compiling make many objects that last, which each collection would look through."""
UNUSED = {"optuna.importance": "sklearn", "cmaes": "scipy.stats"}
"""Each library would import the other for an optional part that no command uses."""


def start_quickly(arguments: Sequence[str]) -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)  # the system frees the memory sooner than a last collection would
    if SEARCHING.intersection(arguments[:1]) and "--help" not in arguments:
        for library, unused in UNUSED.items():
            _import_without(library, unused)


def _import_without(library: str, unused: str) -> None:
    if unused not in sys.modules:
        sys.modules[unused] = None  # type: ignore[assignment]
        try:
            import_module(library)
        finally:
            del sys.modules[unused]
