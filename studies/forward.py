"""The forward test: tune on one half of each scene, and score the recommendation on the other, both ways.

python -m studies.forward WEIGHTS SCENES... [--case NAME]...

WEIGHTS is the folder of `studies.linking.table`. It also keeps each case's runs. The networks, the starts and the
forecast behind each verdict are all fitted without the scene's video.
"""

import logging
import pickle
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import cyclopts
import numpy as np

import vmtune
from studies.forecast import Run, held_out_forecasts, show_calibration
from studies.held_out import HeldOut, held_out_for
from studies.linking.scenes import DOMAINS, domain_of, halves_of, idf1, load_scenes, may_be_fitted_on
from studies.linking.table import with_error
from studies.pool import quiet_pool
from vmtune.cli.display import show_table
from vmtune.scene import Role, Scene
from vmtune.scene.profile import Profile
from vmtune.search.space import Space
from vmtune.validation.forecast import Evidence

UNSPLIT = {"tracker": "bytetrack", "split": "none"}
ULTRALYTICS = {"target": "ultralytics", "tracker": "bytetrack"}
PLAIN_BYTETRACK = Path(__file__).with_name("bytetrack.yaml")
CASES: dict[str, dict[str, Any]] = {
    "default": {},
    "default, labels": {},
    "auto": {"tracker": "auto", "split": "none", "trials": 50},
    "ultralytics": ULTRALYTICS,
    "ultralytics, labels": ULTRALYTICS,
    "ultralytics, auto": ULTRALYTICS | {"tracker": "auto", "baseline": PLAIN_BYTETRACK},
    "tracktrack": {"target": "ultralytics"},
    "sort": {"tracker": "sort"},
    "own settings": {"tracker": "bytetrack"},
    "deepsort": {"tracker": "deepsort"},
    "deepsort, sqe": {"tracker": "deepsort", "objective": "sqe"},
    "bytetrack": UNSPLIT,
    "bytetrack, no steps": UNSPLIT | {"steps": False},
    **{f"bytetrack, {name}": UNSPLIT | {"sampler": name} for name in ("cmaes-peak", "tpe", "sobol")},
}
STRAY = 0.25
"""Of each range: how far a user's own settings are taken to lie from the defaults."""


def _own_settings(scene: Scene) -> vmtune.Tracker:
    profile = Profile.of(scene)
    space = Space.around(vmtune.ByteTrack().fitted_to(profile), profile)
    point = space.point_of(space.baseline) + np.random.default_rng(len(scene.detections)).normal(
        0, STRAY, len(space.axes)
    )
    return space.tracker_at(point.clip(0, 1))


def _run(case: str, seen: Scene, unseen: Scene, held_out: HeldOut) -> Run:
    options = CASES[case] | ({"tracker": _own_settings(seen)} if case == "own settings" else {})
    has_labels = "labels" in case and (seen.labels.roles == Role.SCORED).any()
    options |= {"objective": "idf1"} if has_labels else {}
    result = vmtune.tune(seen if has_labels else replace(seen, labels=None), jobs=1, **options)
    baseline, tuned, profile = result.baseline.tracker, result.tuned.tracker, Profile.of(seen)
    evidence = Evidence(
        result.tuned.score - result.baseline.score,
        result.held_out.gain if result.held_out else np.nan,
        held_out.starts.record(tuned, baseline, profile),
        profile.object_seconds,
    )
    forward, on_tuned_frames = (
        idf1(half, tuned.track(half)) - idf1(half, baseline.track(half)) for half in (unseen, seen)
    )
    return Run(
        case=case,
        scene=seen.name,
        fold=held_out.fold,
        may_be_fitted_on=may_be_fitted_on(seen),
        evidence=evidence,
        is_changed=tuned != baseline,
        must_ship=result.held_out is None or baseline.name != result.settings.trackers[0].name,
        is_clear=bool(result.held_out and result.held_out.is_clear),
        forward=forward,
        on_tuned_frames=on_tuned_frames,
    )


def _both_ways(case: str, scene: Scene, held_out: HeldOut) -> list[Run]:
    if "deepsort" in case and scene.detections.embeddings is None:
        return []
    first, second = halves_of(scene)
    with held_out.in_use():
        return [_run(case, first, second, held_out), _run(case, second, first, held_out)]


def runs_of(case: str, scenes: list[Scene], folder: Path) -> list[Run]:
    path = folder / f"forward {case}.pickle"
    if not path.exists():
        with quiet_pool() as pool:
            found = pool.map(partial(_both_ways, case), scenes, held_out_for(scenes, folder))
            path.write_bytes(pickle.dumps([run for own in found for run in own]))
    return pickle.loads(path.read_bytes())


def _row(runs: list[Run], ships: dict[Run, bool], domains: dict[str, str]) -> tuple:
    """A scene's two runs are adjacent, and count as one."""
    gains, strict, own = (
        np.reshape(column, (-1, 2)).mean(axis=1)
        for column in zip(
            *(
                (
                    run.forward * ships[run],
                    run.forward * (run.must_ship or run.is_clear),
                    run.on_tuned_frames * ships[run],
                )
                for run in runs
            )
        )
    )
    kinds = np.array([domains[run.scene] for run in runs[::2]])
    by_domain = (with_error(gains[kinds == domain], 1) for domain in DOMAINS)
    shipped = f"{np.mean([ships[run] for run in runs]):.0%}"
    return (
        runs[0].case,
        *by_domain,
        with_error(gains),
        f"{(gains < -2).sum()} of {len(gains)}",
        shipped,
        strict.mean(),
        own.mean(),
        own.min(),
    )


def command(weights: Path, *folders: str, case: list[str] | None = None) -> None:
    logging.disable(logging.WARNING)
    scenes = load_scenes(folders)
    cases = [runs_of(name, scenes, weights) for name in case or CASES]
    every = [run for runs in cases for run in runs]
    forecasts = held_out_forecasts([run for run in every if "sampler" not in CASES[run.case]])
    ships = {run: run.is_changed and (run.must_ship or forecasts[run].is_worth_the_risk) for run in every}
    domains = {scene.name: domain_of(scene) for scene in scenes}
    header = (
        "IDF1 gained",
        *DOMAINS,
        "all",
        "lose over 2",
        "ship",
        "--strict",
        "on the tuned frames",
        "least there",
    )
    show_table(header, [_row(runs, ships, domains) for runs in cases])
    show_calibration(forecasts)


if __name__ == "__main__":
    cyclopts.run(command)
