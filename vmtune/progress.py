"""Long work deep in a call reports here, and a front end may show it."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from typing import Any

Bar = AbstractContextManager[Callable[[int, Any], None]]
SILENT: Bar = nullcontext(lambda done, total: None)
display: ContextVar[Callable[[str], Bar] | None] = ContextVar("display", default=None)


def reporting(title: str) -> Bar:
    """Gives a function to call with the work done and the total, or None where that is unknown."""
    show = display.get()
    return show(title) if show else SILENT
