"""Scenes, a tracker and a measure, as a function from settings to a score."""

from collections.abc import Sequence
from dataclasses import replace

import optuna

from vmtune.metrics import Counts
from vmtune.scene import Scene
from vmtune.scene.profile import Profile
from vmtune.trackers import Tracker, make_tracker
from vmtune.tuning.measures import find_measure
from vmtune.tuning.scoring import total
from vmtune.tuning.space import Space, Values


class Objective:
    """Maximise it with `study.optimize(objective)` in your own Optuna study, or let `tune` do so."""

    def __init__(
        self, scenes: Scene | Sequence[Scene], tracker: str | Tracker, measure: str = "idf1"
    ) -> None:
        scenes = [scenes] if isinstance(scenes, Scene) else scenes
        self.measure = find_measure(measure)
        self.scenes = [
            scene if self.measure.needs_labels else replace(scene, labels=None) for scene in scenes
        ]
        profile = Profile.pooled([Profile.of(scene) for scene in scenes])
        baseline = make_tracker(tracker) if isinstance(tracker, str) else tracker
        self.space = Space.around(baseline.fitted_to(profile), profile, self.measure.blind_to)
        self._judges = [self.measure.judge(scene) for scene in self.scenes]
        self._baseline_counts = total(self.counts(self.baseline))

    @property
    def baseline(self) -> Tracker:
        return self.space.baseline

    def counts(self, tracker: Tracker) -> list[Counts]:
        """For each scene."""
        return [judge(tracker.track(scene)) for scene, judge in zip(self.scenes, self._judges)]

    def score(self, tracker: Tracker) -> float:
        return self.measure.merit(total(self.counts(tracker)), self._baseline_counts)

    def __call__(self, trial: optuna.Trial) -> float:
        values = {name: _suggest(trial, name, range_) for name, range_ in self.space.distributions.items()}
        return self.score(self.baseline.changed(**values))

    @property
    def baseline_params(self) -> Values:
        """For `study.enqueue_trial`."""
        return self.space.values_of(self.baseline)


def _suggest(trial: optuna.Trial, name: str, range_: optuna.distributions.BaseDistribution) -> object:
    match range_:
        case optuna.distributions.IntDistribution():
            return trial.suggest_int(name, range_.low, range_.high, log=range_.log)
        case optuna.distributions.FloatDistribution():
            return trial.suggest_float(name, range_.low, range_.high, log=range_.log)
    return trial.suggest_categorical(name, range_.choices)  # type: ignore[attr-defined]
