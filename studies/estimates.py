"""How well est-IDF1 ranks settings and trackers, by weights that never saw the scene's video.

python -m studies.estimates WEIGHTS SCENES...

WEIGHTS is the folder of `studies.linking.table`.
"""

import logging
import sys
from pathlib import Path

import numpy as np
from scipy.stats import sem, spearmanr

import vmtune
from studies.linking.held_out import held_out_networks
from studies.linking.scenes import DOMAINS, domain_of, load_scenes
from studies.pool import quiet_pool
from vmtune.arrays import Floats
from vmtune.cli.display import show_table
from vmtune.linking.engine import Policy
from vmtune.linking.network import Networks
from vmtune.metrics import IdentityCounts, find_overlaps
from vmtune.quality import Estimator, Reference
from vmtune.scene import Scene, Tracks
from vmtune.scene.profile import Profile
from vmtune.search.space import Space
from vmtune.trackers.adaptive import AdaptiveEngine

SETTINGS = 256
NEAR = 0.25
"""Of each range. Settings near the defaults differ little, and so are harder to rank."""
RIVALS = ("sort", "ocsort", "botsort")
DELAYS = (0, 1)


def measure(scene: Scene, networks: Networks) -> tuple[list[float], Floats]:
    """The rank correlations over the whole space and near the defaults, and each tracker's error in its gain."""
    estimator, profile = Estimator.of(scene, Reference.of(scene, networks)), Profile.of(scene)

    def both(tracks: Tracks) -> tuple[float, float]:
        true = 100 * IdentityCounts.of(find_overlaps(scene.labels, tracks, 0.5)).idf1
        return estimator.counts(IdentityCounts, 0.5, tracks).each("idf1").mean(), true

    usual = vmtune.ByteTrack().fitted_to(profile)
    space = Space.around(usual, profile)
    anywhere = np.random.default_rng(0).random((SETTINGS, len(space.axes)))
    near = space.region[1] + NEAR * (2 * anywhere - 1) * [
        name not in usual.step_names() for name in space.axes
    ]
    correlations = [
        spearmanr(
            [both(usual.changed(**values).track(scene)) for values in space.values_at(points)]
        ).statistic
        for points in (anywhere, near.clip(0, 1))
    ]
    others = [vmtune.track(scene, name) for name in RIVALS]
    others += [AdaptiveEngine(networks, Policy(delay=delay)).track(scene) for delay in DELAYS]
    gains = np.array([*map(both, others)]) - both(usual.track(scene))
    return correlations, gains[:, 0] - gains[:, 1]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    scenes = load_scenes(sys.argv[2:])
    with quiet_pool() as pool:
        found = pool.map(measure, scenes, held_out_networks(scenes, "video", Path(sys.argv[1])))
        correlations, errors = map(np.array, zip(*found))
    rows = {domain: [domain in (domain_of(scene), "all") for scene in scenes] for domain in (*DOMAINS, "all")}
    show_table(
        ("rank correlation", "whole space", "near the defaults", "error in adaptive's gain"),
        [
            (domain, *np.nanmean(correlations[own], axis=0), errors[own, len(RIVALS)].mean())
            for domain, own in rows.items()
        ],
    )
    names = (*RIVALS, *(f"adaptive, delay {delay}" for delay in DELAYS))
    show_table(
        ("gain over bytetrack", "estimated less true", "absolute"),
        [
            (name, f"{own.mean():+.1f} ± {sem(own):.1f}", np.abs(own).mean())
            for name, own in zip(names, errors.T)
        ],
    )
