"""Shortcuts that only a process of vmtune's own may take. They save a command over a second."""

import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module

import lazy_loader

SEARCHING = {"demo", "report", "study", "trust", "tune"}
ONLY_PRINTING = {"--help", "-h", "--version"}
YOUNG_OBJECTS = 500_000
"""Importing and compiling make many objects that last, which each collection would look through."""
UNUSED = {"optuna.importance": "sklearn", "cmaes": "scipy.stats"}
"""Each library would import the other for an optional part that no command uses."""
TOUCHED = ("f2py", "testing")
"""SciPy copies all of NumPy's names, which would import these parts."""


def start_quickly(arguments: Sequence[str]) -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)  # the system frees the memory sooner than a last collection would
    if not arguments or ONLY_PRINTING.intersection(arguments):
        return
    if arguments[0] in SEARCHING:
        for library, unused in UNUSED.items():
            _import_without(library, unused)
    for part in TOUCHED:
        setattr(import_module("numpy"), part, lazy_loader.load(f"numpy.{part}", suppress_warning=True))


def _import_without(library: str, unused: str) -> None:
    if unused not in sys.modules:
        sys.modules[unused] = None  # type: ignore[assignment]
        try:
            import_module(library)
        finally:
            del sys.modules[unused]
