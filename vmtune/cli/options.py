"""Kinds of option that several commands have."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

Switch = Annotated[bool, Parameter(negative="")]
Force = Annotated[Switch, Parameter(help="Replace a file that is not this command's own earlier output.")]
AllowCode = Annotated[Switch, Parameter(help="Run the Python file that a config or a run names.")]
Repeated = Annotated[list[str] | None, Parameter(negative="")]


@Parameter(name="*", group="Event files")
@dataclass(frozen=True)
class EventOptions:
    events: Path | None = None
    """Event rules, in place of events.yaml; or a folder with SCENE.yaml for each scene."""
    true_events: Path | None = None
    """A CSV of true events or tallies, in place of events.csv; or a folder with SCENE.csv for each scene."""
    time_unit: str | None = None
    """seconds or frames, for times in a CSV that does not say."""


IN_FOLDER = EventOptions()
