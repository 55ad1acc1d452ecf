"""Fitting the forecast to the runs of `studies.forward`, and checking it on videos that the fit never saw."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import optimize, stats

from vmtune.cli.display import say, show_table
from vmtune.validation.forecast import FREEDOM, Evidence, Forecast, Model

CHANCES = (0, 0.45, 0.55, 0.65, 0.75, 0.85, 0.95, 1)
FIRST_GUESS = Model(0.4, 0.6, 0.5, 2, 0.3, 0.2, 0.1)
BOUNDS = ((0, 1), (0, 1), (0, 1), (0.1, 10), (0, 5), (0, 1), (0, 0.5))


class Run(NamedTuple):
    case: str
    scene: str
    fold: str
    may_be_fitted_on: bool
    evidence: Evidence
    is_changed: bool
    must_ship: bool
    """There was no split, or nothing to keep."""
    is_clear: bool
    forward: float
    on_tuned_frames: float
    """These two are the tuned settings' gains in true IDF1."""


def fitted(runs: list[Run]) -> Model:
    """By maximum likelihood."""
    runs = [run for run in runs if run.may_be_fitted_on and run.is_changed]
    evidence, gains = Evidence(*np.array([run.evidence for run in runs]).T), [run.forward for run in runs]

    def surprise(constants: np.ndarray) -> float:
        return -stats.t.logpdf(gains, FREEDOM, *Model(*constants).gain_and_spread(evidence)).mean()

    return Model(*optimize.minimize(surprise, FIRST_GUESS, bounds=BOUNDS).x.round(3).tolist())


def held_out_forecasts(runs: list[Run]) -> dict[Run, Forecast]:
    models = {fold: fitted([run for run in runs if run.fold != fold]) for fold in {run.fold for run in runs}}
    return {run: Forecast.of(run.evidence, models[run.fold]) for run in runs}


def show_calibration(forecasts: dict[Run, Forecast]) -> None:
    runs = [run for run in forecasts if run.is_changed]
    cases, gains = np.array([run.case for run in runs]), np.array([run.forward for run in runs])
    expected, low, high, chance = np.array(
        [(own.gain, *own.interval, own.chance) for own in map(forecasts.get, runs)]
    ).T
    holds = 100 * ((low <= gains) & (gains <= high))
    groups = {case: cases == case for case in dict.fromkeys(cases)} | {"all": cases == cases}
    show_table(
        ("case", "runs", "expected", "forward", "half of the interval", "it holds, %"),
        [
            (
                case,
                rows.sum(),
                expected[rows].mean(),
                gains[rows].mean(),
                (high - expected)[rows].mean(),
                holds[rows].mean(),
            )
            for case, rows in groups.items()
        ],
    )
    bands = {f"{a:.0%} to {b:.0%}": (a < chance) & (chance <= b) for a, b in pairwise(CHANCES)}
    show_table(
        ("stated chance", "runs", "helped, %"),
        [(band, rows.sum(), 100 * (gains[rows] > 0).mean()) for band, rows in bands.items() if rows.any()],
    )
    say(f"Fitted on all: {fitted(runs)}")
