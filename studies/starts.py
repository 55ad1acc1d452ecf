"""Fit where searches start: python -m studies.starts WEIGHTS SCENES...

Each tracker is tuned with labels on each half of each scene. WEIGHTS keeps those settings, so that the forward test
can fit lines that never saw a scene's video.
"""

import logging
import pickle
import sys
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

import vmtune
from studies.linking.examples import true_objects
from studies.linking.held_out import held_out_networks
from studies.linking.scenes import halves_of, idf1, load_scenes, may_be_fitted_on, usual_tracks
from studies.linking.simulated import with_embeddings
from studies.pool import quiet_pool
from studies.variants import video_of
from vmtune import search
from vmtune.arrays import Floats
from vmtune.linking.engine import Policy
from vmtune.linking.network import Networks
from vmtune.scene import Scene
from vmtune.scene.profile import Profile
from vmtune.search.robust import mean_of_good
from vmtune.search.space import Space
from vmtune.search.starts import Starts, key_of, kind_of
from vmtune.search.strategies import CmaEs
from vmtune.targets.twins import TWINS
from vmtune.trackers import TRACKERS, Tracker
from vmtune.trackers.adaptive import Adaptive, AdaptiveEngine
from vmtune.trackers.ranges import Distances

KINDS = [
    *(kind for kind in TRACKERS.values() if kind.takes_steps),
    *TWINS,
]
GENERATIONS = 10
MOST_BOXES = 4000
LEAST_GAIN = 0.1
RIDGE = 20.0


class Optimum(NamedTuple):
    video: str
    measurements: tuple[float, ...]
    shares: dict[str, dict[str, float]]
    """By tracker and parameter."""
    kind: str
    gains: dict[str, float]
    """Of those settings over the usual defaults, on the scene's other half."""
    default_gains: dict[str, float]


def _scores(objective: vmtune.Objective, space: Space, points: Floats) -> Floats:
    return np.array([objective.score(space.tracker_at(point)) for point in points])


def _best_shares(scene: Scene, tracker: Tracker) -> dict[str, float]:
    profile = Profile.of(scene)
    objective = vmtune.Objective(scene, tracker, "idf1")
    space = Space.around(objective.baseline, profile)
    usual = space.point_of(space.baseline)
    strategy, points, scores = CmaEs(usual, 0, 0, inward=0.2), [], []
    for _ in range(GENERATIONS):
        points.append(strategy.ask())
        scores.append(_scores(objective, space, points[-1]))
        strategy.tell(scores[-1])
    best = mean_of_good(np.vstack(points), np.hstack(scores))
    for axis in range(len(best)):  # a value that this scene does not need could only harm others
        plainer = np.where(np.arange(len(best)) == axis, usual, best)
        if np.subtract(*_scores(objective, space, np.array([best, plainer]))) < LEAST_GAIN:
            best = plainer
    return dict(zip(space.axes, best))


def _shares(scene: Scene) -> dict[str, dict[str, float]]:
    """Few scenes have embeddings. Simulated ones teach the parameters that are no distances."""
    has_looks, shares = scene.detections.embeddings is not None, {}
    simulated = (
        scene
        if has_looks
        else with_embeddings(scene, true_objects(scene), np.random.default_rng(scene.length))
    )
    for tracker in (kind() for kind in KINDS):
        with suppress(vmtune.InputError):  # some need scores in 0..1
            best = _best_shares(simulated if tracker.needs_embeddings else scene, tracker)
            shares[key_of(tracker)] = {
                name: share
                for name, share in best.items()
                if has_looks or not isinstance(tracker.marks()[name], Distances)
            }
    return shares


def _optimum(seen: Scene, unseen: Scene, networks: Networks) -> Optimum:
    profile, shares, usual = Profile.of(seen), _shares(seen), idf1(unseen, usual_tracks(unseen))
    gains, default_gains = (
        {key_of(Adaptive()): idf1(unseen, AdaptiveEngine(networks, Policy()).track(unseen)) - usual},
        {},
    )
    for tracker in (kind() for kind in KINDS):
        key = key_of(tracker)
        if key in shares and (seen.detections.embeddings is not None or not tracker.needs_embeddings):
            space = Space.around(tracker.fitted_to(profile), profile)
            tuned = space.tracker_at(np.array([shares[key][name] for name in space.axes]))
            gains[key] = idf1(unseen, tuned.track(unseen)) - usual
            default_gains[key] = idf1(unseen, space.baseline.track(unseen)) - usual
    measurements = Profile.for_search(seen).measurements
    return Optimum(video_of(seen.name), measurements, shares, kind_of(profile), gains, default_gains)


def _both_ways(scene: Scene, networks: Networks) -> list[tuple]:
    halves = halves_of(scene)
    pairs = ((seen.opening(MOST_BOXES), unseen) for seen, unseen in (halves, halves[::-1]))
    return [tuple(_optimum(seen, unseen, networks)) for seen, unseen in pairs]


def optima_of(scenes: list[Scene], folder: Path) -> list[Optimum]:
    path = folder / "optima.pickle"
    if not path.exists():
        allowed = [
            pair
            for pair in zip(scenes, held_out_networks(scenes, "video", folder))
            if may_be_fitted_on(pair[0])
        ]
        with quiet_pool() as pool:
            path.write_bytes(pickle.dumps([*chain(*pool.map(_both_ways, *zip(*allowed)))]))
    return [Optimum(*own) for own in pickle.loads(path.read_bytes())]


def _means(gains: list[dict[str, float]]) -> dict[str, float]:
    return {
        key: round(np.mean([own[key] for own in gains if key in own]), 2)
        for key in dict.fromkeys(chain(*gains))
    }


def fitted(optima: list[Optimum]) -> Starts:
    """Ridge regression, with no penalty on the share of an average scene."""
    measurements = np.array([own.measurements for own in optima])
    starts = Starts(
        mean=np.nanmean(measurements, axis=0).round(3),
        spread=(np.nanstd(measurements, axis=0) + 0.01).round(3),
        lines={},
        merits={},
        default_merits={},
    )
    penalty = np.diag([0, *[RIDGE] * measurements.shape[1]])
    for tracker, parameter in dict.fromkeys(
        (key, name) for own in optima for key in own.shares for name in own.shares[key]
    ):
        known = [own for own in optima if parameter in own.shares.get(tracker, ())]
        inputs, shares = (
            np.array([starts.inputs(own.measurements) for own in known]),
            [own.shares[tracker][parameter] for own in known],
        )
        line = np.linalg.solve(inputs.T @ inputs + penalty, inputs.T @ shares)
        starts.lines.setdefault(tracker, {})[parameter] = line.round(3).tolist()
    for kind in ("boxes", "embeddings"):
        starts.merits[kind] = _means([own.gains for own in optima if own.kind == kind])
        starts.default_merits[kind] = _means([own.default_gains for own in optima if own.kind == kind])
    return starts


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    starts = fitted(optima_of(load_scenes(sys.argv[2:]), Path(sys.argv[1])))
    Path(search.__file__).with_name("starts.json").write_text(starts.model_dump_json() + "\n")
