"""The one exception that users see, and the notices that do not stop a command."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from threading import get_ident

log = logging.getLogger("vmtune")


class InputError(ValueError):
    """Something the user gave cannot be used. The message is one line: where, what, and the remedy."""


def notice(message: str) -> None:
    """Say what was assumed or dropped, and go on."""
    log.warning(message)


def doubt(message: str) -> None:
    """Say what looks wrong, and go on."""
    log.warning(message, extra={"heading": "warning"})


def as_line(record: logging.LogRecord) -> str:
    return f"{getattr(record, 'heading', 'note')}: {record.getMessage()}"


@contextmanager
def muted() -> Iterator[list[str]]:
    """Gather this thread's notices and doubts as lines, in place of saying them."""
    lines: list[str] = []
    thread = get_ident()

    def gather(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            lines.append(as_line(record))
        return record.thread != thread

    log.addFilter(gather)
    try:
        yield lines
    finally:
        log.removeFilter(gather)


def describe(error: InputError | OSError) -> str:
    """One line, whatever a file's own text put into the message."""
    text = (
        f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
    )
    return " ".join(text.splitlines())


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among the valid ones, with the nearest of them."""
    names = list(valid)
    nearest = get_close_matches(str(name), names, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}"
    return InputError(f"unknown {kind} {name!r}: {hint}")
