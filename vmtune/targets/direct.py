"""Trackers that have no twin. Their parameters are read from the installed library, which also runs them."""

from functools import cache
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, create_model

from vmtune.targets.libraries.base import Declared, Library, LibraryConfig
from vmtune.targets.tracker import TargetTracker
from vmtune.targets.twins import twins_of
from vmtune.trackers.ranges import Choice, Scores, Seconds

type Parameters = tuple[tuple[str, Declared], ...]


class DirectTracker(TargetTracker):
    declared: ClassVar[Parameters]

    def __reduce__(self) -> tuple[Any, ...]:
        values = self.given_values() | {"tuned_for": self.tuned_for}
        return _rebuilt, (self.library, self.name, self.declared, values)


@cache
def direct_tracker(library: Library, name: str) -> type[DirectTracker] | None:
    """It is None if the installed library has no tracker of that name."""
    library.require(name)
    declared = library.declared(name)
    return _adapted(library, name, tuple(declared.items())) if declared else None


def stand_in(library: Library, name: str, values: LibraryConfig) -> type[DirectTracker]:
    """Stored settings can be shown and exported where their library is missing."""
    return _adapted(library, name, tuple((key, Declared(value)) for key, value in values.items()))


@cache
def _adapted(library: Library, name: str, declared: Parameters) -> type[DirectTracker]:
    fields: Any = {key: _field(library, key, own) for key, own in declared}
    made = create_model(name, __base__=DirectTracker, __doc__=f"Run by {library.name} itself.", **fields)
    made.name, made.library, made.target, made.declared = name, library, library.name, declared
    made.needed_switches = {key: own.needs for key, own in declared}
    return made


def _field(library: Library, key: str, declared: Declared) -> tuple[Any, Any]:
    """A twin's parameter of the same name lends its help and its range. Times and scores always follow the scene."""
    twins = [own for own in twins_of(library.name).values() if key in own.marks()]
    default, mark, lent = declared.default, declared.mark, twins[0].marks()[key] if twins else None
    if key in library.switches:
        mark = None
    elif lent and (mark is None or isinstance(lent, Scores | Seconds)):
        mark = lent
    kind: Any = {int: int if mark else int | float, str: str | None, type(None): float | str | None}.get(
        type(default), type(default)
    )
    if isinstance(mark, Choice) and kind is not bool:
        kind = Literal[*dict.fromkeys([*declared.options, default])]
    description = twins[0].parameters()[key].description if twins else None
    return Annotated[kind, mark] if mark else kind, Field(default, description=description)


def _rebuilt(library: Library, name: str, declared: Parameters, values: LibraryConfig) -> DirectTracker:
    return _adapted(library, name, declared)(**values)
