"""The one exception that users see, and the notices that do not stop a command."""

import logging
from collections.abc import Iterable
from difflib import get_close_matches

log = logging.getLogger("vmtune")


class InputError(ValueError):
    """Something the user gave cannot be used. The message is one line: where, what, and the remedy."""


def notice(message: str) -> None:
    """Say what was assumed or dropped, and go on."""
    log.warning(message)


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among the valid ones, with the nearest of them."""
    names = list(valid)
    nearest = get_close_matches(str(name), names, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}"
    return InputError(f"unknown {kind} {name!r}: {hint}")
