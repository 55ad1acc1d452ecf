"""Every benchmark, or the parts that are named: python -m benchmarks SCENES [PART...]

SCENES is a folder of MOTChallenge scenes with those that `scenes.py` and `trial.py` name.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import commands, crowds, footage, grid, live, reading, review, scaling, scoring, trial
from benchmarks.scenes import Scenes
from vmtune.cli.display import say
from vmtune.errors import muted

PARTS = {
    "trial": trial.beside_peers,
    "tracktrack": trial.beside_ultralytics,
    "race": trial.race,
    "live": live.run,
    "scoring": scoring.run,
    "reading": reading.run,
    "footage": footage.run,
    "review": review.run,
    "demo": commands.first_demo,
    "cores": scaling.cores,
    "cluster": scaling.cluster,
    "crowds": crowds.run,
    "fleet": scaling.fleets,
    "trials": scaling.trials,
    "grid": grid.run,
    "commands": commands.each_command,
    "hour": commands.hour,
    "growth": commands.growth,
}

if __name__ == "__main__":
    with TemporaryDirectory() as scratch, muted():
        scenes = Scenes(Path(sys.argv[1]).absolute(), Path(scratch))
        for part in sys.argv[2:] or PARTS:
            say(f"== {part}")
            PARTS[part](scenes)
