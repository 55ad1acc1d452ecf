"""Every choice on which a run's result depends, and the record of how it was made."""

import platform
import sys
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from vmtune.tuning.search import Config

PACKAGES = ("vmtune", "numpy", "scipy", "numba", "optuna", "cmaes", "scikit-learn")


class Record(BaseModel):
    """Data that a run folder stores."""

    model_config = ConfigDict(
        frozen=True,
        validate_by_name=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )


class Settings(Record):
    trackers: list[Config]
    """The candidates. The first is the baseline."""
    start: Config | None
    objective: str
    """Two have a comma between them."""
    constraints: list[str] = Field(default=[])
    watch: list[str] = Field(default=[])
    trials: int
    split: str | None
    """None cross-validates where the footage is long enough."""
    folds: int | None
    groups: list[str]
    sampler: str
    seed: int
    per_scene: bool


class Provenance(Record):
    command: list[str]
    directory: str
    versions: dict[str, str]

    @staticmethod
    def now() -> "Provenance":
        program = Path(sys.argv[0])
        name = "vmtune" if "vmtune" in (program.stem, program.parent.name) else sys.argv[0]
        return Provenance(
            command=[name, *sys.argv[1:]],
            directory=str(Path.cwd()),
            versions={"python": platform.python_version(), **{name: _version(name) for name in PACKAGES}},
        )


@cache
def _version(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:  # run from a checkout
        return "unknown"
