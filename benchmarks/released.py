"""Release 0.1.0, from this repository's history, for the benchmarks that compare with it."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

COMMIT = "81b7a9b"


@cache
def released(scratch: Path) -> dict[str, str]:
    """The environment in which Python runs that release, with a cache of its own. It needs an older PyAV."""
    code = scratch / COMMIT
    code.mkdir()
    archive = subprocess.check_output(["git", "archive", COMMIT, "vmtune"], cwd=Path(__file__).parents[1])
    subprocess.run(["tar", "-x", "-C", code], input=archive, check=True)
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-warn-conflicts", "--target", code, "av<19"]
    subprocess.run(install, check=True)
    return os.environ | {"PYTHONPATH": str(code), "VMTUNE_CACHE": str(code / "cache")}
