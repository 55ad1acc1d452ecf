"""The command line. A command imports what it computes with only when it runs."""

import logging
import sys
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules

from cyclopts import App

from vmtune.cli import commands
from vmtune.errors import InputError, log

app = App(
    name="vmtune",
    help="Tune multi-object trackers for each scene, with labels or without.",
    result_action="return_value",
)
for module in iter_modules(commands.__path__):
    app.command(import_module(f"{commands.__name__}.{module.name}").command, name=module.name)


def main(arguments: Sequence[str] | None = None) -> None:
    handler = _Notices()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        app(arguments)
    except InputError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
    finally:
        log.removeHandler(handler)


class _Notices(logging.Handler):
    """Prints each notice once, to whatever stderr is at the time: a progress bar replaces it."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            print(f"note: {message}", file=sys.stderr)
