"""The gain of `adaptive` over the defaults, by weights that never saw the scene's video, or its domain.

python -m studies.linking.table video|domain SCENES...
"""

import logging
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress

import numpy as np
from scipy.stats import sem

import vmtune
from studies.label_free.variants import video_of
from studies.linking.fitting import fit
from studies.linking.scenes import DOMAINS, domain_of, load_scenes, may_be_fitted_on, usual_tracks
from vmtune.arrays import Floats
from vmtune.cli.display import show_table
from vmtune.linking.engine import Policy
from vmtune.scene import Scene, Tracks
from vmtune.targets import LIBRARIES
from vmtune.trackers.adaptive import AdaptiveEngine

FOLDS = 2


def figures(scene: Scene, tracks: Tracks) -> list[float]:
    found = vmtune.evaluate(scene, tracks)
    return [found[name] for name in ("IDF1", "HOTA", "MOTA")]


def held_out(scenes: list[Scene], parts: list[int]) -> Floats:
    names = sorted(set(parts))
    seen = [[s for s, part in zip(scenes, parts) if part != name and may_be_fitted_on(s)] for name in names]
    with ProcessPoolExecutor() as pool:
        engines = {
            name: AdaptiveEngine(networks, Policy()) for name, networks in zip(names, pool.map(fit, seen))
        }
    return np.array([figures(scene, engines[part].track(scene)) for scene, part in zip(scenes, parts)])


def by_domain(scenes: list[Scene], usual: Floats, ours: Floats) -> Iterator[tuple]:
    for domain in (*DOMAINS, "all"):
        rows = [domain in (domain_of(scene), "all") for scene in scenes]
        gains = (ours - usual)[rows]
        means = (f"{mean:+.1f} ± {error:.1f}" for mean, error in zip(gains.mean(axis=0), sem(gains)))
        yield domain, len(gains), usual[rows, 0].mean(), *means, int((gains[:, 0] < -2).sum())


def against_libraries(scenes: list[Scene], ours: Floats) -> Iterator[tuple]:
    for library, target in LIBRARIES.items():
        for kind in target.trackers:
            lead = []
            for scene, own in zip(scenes, ours):
                with suppress(vmtune.InputError):  # some need embeddings, or scores in 0..1
                    lead.append(own[0] - figures(scene, vmtune.track(scene, tracker=kind()))[0])
            yield library, kind.name, len(lead), f"{np.mean(lead):+.1f} ± {sem(lead):.1f}"


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    scenes = load_scenes(sys.argv[2:])
    videos = sorted({video_of(scene.name) for scene in scenes})
    parts = {
        "video": [videos.index(video_of(scene.name)) % FOLDS for scene in scenes],
        "domain": [DOMAINS.index(domain_of(scene)) for scene in scenes],
    }
    usual = np.array([figures(scene, usual_tracks(scene)) for scene in scenes])
    ours = held_out(scenes, parts[sys.argv[1]])
    show_table(
        ("domain", "scenes", "default IDF1", "IDF1", "HOTA", "MOTA", "lose over 2"),
        list(by_domain(scenes, usual, ours)),
    )
    show_table(("library", "tracker", "scenes", "IDF1 lead"), list(against_libraries(scenes, ours)))
