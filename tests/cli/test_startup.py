import subprocess
import sys

import pytest

HEAVY = {"optuna", "sklearn", "scipy.stats", "jinja2"}
LIST_IMPORTS = (
    "import atexit, sys, vmtune.cli; atexit.register(lambda: print(*sys.modules)); vmtune.cli.main()"
)


@pytest.mark.parametrize(
    ("words", "needed"),
    [(["track", "--out=tracks.txt"], set()), (["tune", "--trials=20"], {"optuna", "jinja2"})],
)
def test_a_command_imports_only_the_heavy_libraries_that_it_needs(folder, tmp_path, words, needed):
    command = [sys.executable, "-c", LIST_IMPORTS, *words, "--tracker=sort", folder]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert HEAVY & {*printed.splitlines()[-1].split()} == needed
