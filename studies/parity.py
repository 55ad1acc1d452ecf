"""The twins against each installed library, at the defaults and 10 random settings: python -m studies.parity SCENE...

Those with camera compensation or Re-ID also run with these on. It exits with 1 if IDF1 differs by over 0.1 anywhere.
"""

import argparse
import logging
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import vmtune
from vmtune.cli.display import show_table
from vmtune.scene.profile import Profile
from vmtune.search.space import Space
from vmtune.targets import LIBRARIES
from vmtune.targets.agreement import agreement_of
from vmtune.targets.replay import library_tracks
from vmtune.targets.twins import TWINS

TOLERANCE = 0.1
SWITCHES = {
    "gmc_method": "none",
    "with_reid": True,
    "use_cmc": True,
    "use_embeddings": True,
    "enable_cmc": True,
}
"""Each is the opposite of its default."""


def variants_of(kind):
    """The defaults, and then each switch in turn, by name."""
    return {"": kind()} | {
        f"{name}={value}": kind(**{name: value})
        for name, value in SWITCHES.items()
        if name in kind.parameters()
    }


def settings_to_try(tracker, scene, count, seed=0):
    """The tracker itself, then `count` settings drawn from its search space."""
    space = Space.around(tracker, Profile.of(scene))
    drawn = space.values_at(np.random.default_rng(seed).random((count, len(space.axes))))
    return [tracker, *(tracker.changed(**values) for values in drawn)]


def both_ways(tracker, scene):
    """The difference in IDF1 between vmtune and the library, and how far their rows agree."""
    with TemporaryDirectory() as folder:
        config = Path(folder, "config.yaml")
        config.write_text(tracker.config_text())
        ours, theirs = tracker.track(scene), library_tracks(tracker, config, scene)
    difference = vmtune.evaluate(scene, ours)["IDF1"] - vmtune.evaluate(scene, theirs)["IDF1"]
    return abs(difference), agreement_of(ours, theirs)


def with_stored_warps(tracker, scene):
    """The library is then given its own warps, and need not estimate them again for each setting."""
    warps = [*tracker.prepared(scene).warps.values()]
    return replace(scene, footage=None, camera_motion=warps[0] if warps else None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="+")
    parser.add_argument("--targets", nargs="+", choices=LIBRARIES, default=[*LIBRARIES])
    parser.add_argument("--trackers", nargs="+", default=[kind.name for kind in TWINS])
    parser.add_argument("--settings", type=int, default=10)
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    scenes, rows, worst = [vmtune.load_scene(path, analyse=False) for path in given.scenes], [], 0.0
    for kind in TWINS:
        if kind.target in given.targets and kind.name in given.trackers and kind.library.installed_version():
            for switch, variant in variants_of(kind).items():
                runs = [
                    both_ways(tracker, with_stored_warps(variant, scene))
                    for seed, scene in enumerate(scenes)
                    for tracker in settings_to_try(variant, scene, given.settings, seed)
                ]
                largest, same = max(run[0] for run in runs), sum(not run[1].first_difference for run in runs)
                rows.append((kind.target, kind.name, switch, len(runs), same, f"{largest:.3f}"))
                worst = max(worst, largest)
    show_table(("library", "tracker", "with", "runs", "identical", "largest IDF1 gap"), rows)
    sys.exit(not rows or worst > TOLERANCE)
