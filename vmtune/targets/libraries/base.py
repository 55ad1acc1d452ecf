"""What vmtune knows of a library."""

import inspect
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
import yaml

from vmtune.arrays import Floats, Pixels, Vectors
from vmtune.errors import InputError
from vmtune.trackers.ranges import Choice, Search

type LibraryConfig = dict[str, Any]


class Feed(NamedTuple):
    """One frame, as a library's tracker is given it."""

    corners: Floats
    scores: Floats
    embeddings: Vectors | None
    image: Pixels

    @property
    def rows(self) -> Vectors:
        """Corners, score and class."""
        return np.column_stack([self.corners, self.scores, np.zeros(len(self.scores))]).astype(np.float32)


class Started(NamedTuple):
    tracker: Any
    step: Callable[[Feed], tuple[Any, Any]]
    """It gives the ids and the corners that the library shows."""


class Declared(NamedTuple):
    """A parameter of a tracker that has no twin."""

    default: Any
    mark: Search | Choice | None = None
    options: tuple[Any, ...] = ()
    needs: tuple[str, ...] = ()
    """It does nothing while any of these switches is off."""


class Library(ABC):
    name: ClassVar[str]
    version: ClassVar[str]
    """The release whose behaviour vmtune reproduces, or was tested with."""
    advice: ClassVar[str]
    direct: ClassVar[tuple[str, ...]] = ()
    """That release's trackers which have no twin."""
    suffixes: ClassVar[tuple[str, ...]] = (".json",)
    """How its config files end, the usual way first."""
    needs_suffix: ClassVar[bool] = False
    name_key: ClassVar[str | None] = None
    """The key under which a config names its tracker."""
    compensator: ClassVar[tuple[str, str]]
    """The attribute of a tracker that estimates the camera's motion, and its method for one frame."""
    switches: ClassVar[tuple[str, ...]] = ()
    """These say what the user's loop provides, so they are never searched."""
    clips_boxes: ClassVar[bool] = False
    needs_unit_scores: ClassVar[bool] = False

    @abstractmethod
    def start(self, name: str, values: LibraryConfig) -> Started:
        """Import the library, and build a tracker."""

    @abstractmethod
    def loading_lines(self, name: str, path: str, values: LibraryConfig) -> str:
        """Give the Python that loads a config."""

    def switching_line(self, arguments: str) -> str:
        """Give the Python that puts `adaptive` in the place of the library's tracker."""
        return (
            f"tracker = vmtune.Adaptive().live({arguments})  # then tracker.update(detections, frame=image)"
        )

    def declared(self, name: str) -> dict[str, Declared] | None:
        """Read a tracker's parameters from the installed library. It is None if there is no such tracker."""
        return None

    def compensation(self, name: str, values: Mapping[str, Any]) -> str | None:
        """Name the way in which the tracker estimates the camera's motion, if it does."""
        return None

    def without_reid(self, values: Mapping[str, Any]) -> LibraryConfig:
        """Give the values that turn Re-ID off. There are none if it is off, or has no switch."""
        return {}

    def needs_embeddings(self, name: str) -> bool:
        return False

    def plain_values(self, config: LibraryConfig) -> LibraryConfig:
        """Turn a config, as its user keeps it, into the values that it stands for."""
        return config

    def written(self, values: LibraryConfig) -> LibraryConfig:
        return values

    def config_text(self, name: str, values: LibraryConfig) -> str:
        values = ({self.name_key: name} if self.name_key else {}) | self.written(values)
        if ".json" in self.suffixes:
            return json.dumps(values, indent=2) + "\n"
        return yaml.safe_dump(values, sort_keys=False)

    def load(self, name: str, path: Path) -> LibraryConfig:
        """Read a config as the loading lines do."""
        return json.loads(path.read_bytes())

    def installed_version(self) -> str | None:
        return _version_of(self.name)

    def require(self, name: str) -> None:
        if self.installed_version() is None:
            raise InputError(f"{name} runs in {self.name} itself, which is not installed here")

    def packaged(self, path: str) -> Any:
        """Read a YAML file of the installed library, which spares importing it. It is None if there is none."""
        file = Path(str(metadata.distribution(self.name).locate_file(path)))
        return yaml.safe_load(file.read_bytes()) if file.is_file() else None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self)

    def __hash__(self) -> int:
        return hash(self.name)


def plain_defaults(constructor: Callable[..., Any]) -> LibraryConfig:
    """The arguments that a config file can give."""
    defaults = {name: own.default for name, own in inspect.signature(constructor).parameters.items()}
    return {
        name: default for name, default in defaults.items() if isinstance(default, bool | int | float | str)
    }


def ids_and_corners(rows: Any) -> tuple[Any, Any]:
    """Split rows of corners, id, score, class and detection."""
    rows = np.reshape(rows, (-1, 8))
    return rows[:, 4], rows[:, :4]


@cache
def _version_of(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None
