"""The record of how a run or a study was made."""

import platform
import sys
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from vmtune.records import Record
from vmtune.search.recording import without_password

PACKAGES = ("vmtune", "numpy", "scipy", "numba", "optuna", "cmaes", "scikit-learn")


class Provenance(Record):
    command: list[str]
    directory: str
    versions: dict[str, str]

    @staticmethod
    def now() -> Provenance:
        program = Path(sys.argv[0])
        name = "vmtune" if "vmtune" in (program.stem, program.parent.name) else sys.argv[0]
        return Provenance(
            command=[name, *map(without_password, sys.argv[1:])],
            directory=str(Path.cwd()),
            versions={"python": platform.python_version(), **{name: _version(name) for name in PACKAGES}},
        )


@cache
def _version(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:  # run from a checkout
        return "unknown"
