"""The gain of `adaptive` over the defaults, by weights that never saw the scene's video, or its domain.

python -m studies.linking.table WEIGHTS video|domain|delays|libraries|halves SCENES...

WEIGHTS is a folder that keeps the weights, which are fitted where they are missing.
"""

import logging
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from scipy.stats import sem

import vmtune
from studies.held_out import HeldOut, held_out_for
from studies.linking.held_out import held_out_networks
from studies.linking.scenes import DOMAINS, domain_of, halves_of, idf1, load_scenes, usual_tracks
from studies.pool import quiet_pool
from vmtune.arrays import Floats
from vmtune.cli.display import show_table
from vmtune.linking.engine import Policy
from vmtune.linking.network import Networks
from vmtune.linking.teaching import learn_conventions
from vmtune.quality.offline import offline_reference
from vmtune.scene import Scene, Tracks
from vmtune.targets.twins import TWINS
from vmtune.trackers import TRACKERS
from vmtune.trackers.adaptive import AdaptiveEngine

DELAYS = (0, 0.25, 1, 6)
FITS = 3
"""Among dancers, two fits differ by more than two delays do."""


def figures(scene: Scene, tracks: Tracks) -> Floats:
    found = vmtune.evaluate(scene, tracks)
    return np.array([found[name] for name in ("IDF1", "HOTA", "MOTA")])


def adaptive(scene: Scene, networks: Networks, delay: float = 0, **learned) -> Floats:
    return figures(scene, AdaptiveEngine(networks, Policy(delay=delay), **learned).track(scene))


def with_error(values: Floats, digits: int = 2) -> str:
    values = values[~np.isnan(values)]
    return f"{values.mean():+.{digits}f} ± {sem(values):.{digits}f}" if len(values) > 1 else ""


def by_domain(scenes: list[Scene], gains: Floats) -> Iterator[tuple]:
    for domain in (*DOMAINS, "all"):
        own = gains[[domain in (domain_of(scene), "all") for scene in scenes]]
        yield domain, len(own), *map(with_error, own.T), int((own[:, 0] < -2).sum())


def gains(scenes: list[Scene], weights: list[Networks]) -> None:
    usual = np.array([figures(scene, usual_tracks(scene)) for scene in scenes])
    rows = by_domain(scenes, [*map(adaptive, scenes, weights)] - usual)
    show_table(("online", "scenes", "IDF1", "HOTA", "MOTA", "lose over 2"), list(rows))


def with_each_delay(scene: Scene, networks: Networks) -> Floats:
    delayed = [adaptive(scene, networks, delay)[0] for delay in DELAYS]
    offline = idf1(scene, offline_reference(scene, networks).tracks)
    return np.append(delayed, offline) - idf1(scene, usual_tracks(scene))


def delays(scenes: list[Scene], folder: Path) -> None:
    fits = [held_out_networks(scenes, "video", folder, seed) for seed in range(FITS)]
    with quiet_pool() as pool:
        found = np.array([[*pool.map(with_each_delay, scenes, weights)] for weights in fits])
    names, means = (*(f"{delay} s" for delay in DELAYS), "label"), found.mean(axis=0)
    rows = by_domain(scenes, np.column_stack([means, means[:, -2] - means[:, 0]]))
    show_table(("IDF1", "scenes", *names, "longest less none"), [row[:-1] for row in rows])
    show_table(("fit", *names), [(seed, *own.mean(axis=0)) for seed, own in enumerate(found)])


def libraries(scenes: list[Scene], weights: list[Networks]) -> None:
    ours, rows = [*map(adaptive, scenes, weights)], []
    for kind in TWINS:
        lead = []
        for scene, own in zip(scenes, ours):
            with suppress(vmtune.InputError):  # some need embeddings, or scores in 0..1
                lead.append(own[0] - figures(scene, vmtune.track(scene, tracker=kind()))[0])
        rows.append((kind.target, kind.name, len(lead), with_error(np.array(lead))))
    show_table(("library", "tracker", "scenes", "IDF1 lead"), rows)


def on_other_half(scene: Scene, held_out: HeldOut) -> dict[str, float]:
    """What each learns on one half of the scene gives on the other, less the IDF1 of a cold `adaptive`."""
    halves, found = halves_of(scene), []
    networks, names = held_out.networks, [name for name, kind in TRACKERS.items() if kind.takes_steps]
    for seen, unseen in (halves, halves[::-1]):
        cold = AdaptiveEngine(networks, Policy())
        calibration = cold.calibration_after(seen)
        conventions = learn_conventions([*filter(None, [cold.lesson_from(seen)])])
        scores = {
            "adaptive, calibrated": adaptive(unseen, networks, calibration=calibration)[0],
            "and with conventions": adaptive(
                unseen, networks, calibration=calibration, conventions=conventions
            )[0],
        } | dict.fromkeys(names, np.nan)
        for name in names:
            with held_out.in_use(), suppress(vmtune.InputError):  # some need embeddings
                best = vmtune.tune(seen, tracker=name, objective="idf1", split="none", jobs=1).best
                scores[name] = figures(unseen, best.changed(tuned_for=None).track(unseen))[0]
        found.append(np.array([*scores.values()]) - adaptive(unseen, networks)[0])
    return dict(zip(scores, np.mean(found, axis=0)))


def halves(scenes: list[Scene], held_out: list[HeldOut]) -> None:
    with quiet_pool() as pool:
        found = list(pool.map(on_other_half, scenes, held_out))
    rows = [(name, with_error(np.array([own[name] for own in found]))) for name in found[0]]
    show_table(("with labels but for the first", "IDF1 over a cold adaptive"), rows)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    folder, part, scenes = Path(sys.argv[1]), sys.argv[2], load_scenes(sys.argv[3:])
    weights = held_out_networks(scenes, "domain" if part == "domain" else "video", folder)
    if part in ("video", "domain"):
        gains(scenes, weights)
    elif part == "delays":
        delays(scenes, folder)
    elif part == "libraries":
        libraries(scenes, weights)
    else:
        halves(scenes, held_out_for(scenes, folder))
