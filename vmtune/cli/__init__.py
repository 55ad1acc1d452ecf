"""The command line. A command imports what it computes with only when it runs."""

import io
import logging
import sys
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules

from cyclopts import App

from vmtune import progress
from vmtune.cli import commands
from vmtune.cli.display import progress_bar
from vmtune.cli.startup import start_quickly
from vmtune.errors import InputError, as_line, describe, log

app = App(
    name="vmtune",
    help="Tune multi-object trackers for each scene, with labels or without.",
    result_action="return_value",
)
for module in iter_modules(commands.__path__):
    app.command(import_module(f"{commands.__name__}.{module.name}").command, name=module.name)


def main(arguments: Sequence[str] | None = None) -> None:
    if arguments is None:
        start_quickly(sys.argv[1:])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows cannot take every name
    handler = _Notices()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    shown = progress.display.set(progress_bar)
    try:
        app(arguments)
    except (InputError, OSError) as error:
        sys.exit(f"error: {describe(error)}")
    finally:
        progress.display.reset(shown)
        log.removeHandler(handler)


class _Notices(logging.Handler):
    """Prints each notice once, to whatever stderr is at the time: a progress bar replaces it."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := as_line(record)) not in self._said:
            self._said.add(message)
            print(message, file=sys.stderr)
