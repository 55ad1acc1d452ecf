"""Scenes, a tracker and a measure, as a function from settings to a score."""

from collections.abc import Mapping, Sequence
from typing import Any

import optuna

from vmtune.configs.choosing import choose_tracker, default_tracker
from vmtune.configs.scenes import source_for
from vmtune.errors import notice
from vmtune.events.scenes import EventFiles
from vmtune.loading.sources import SceneSource, files_or_scenes
from vmtune.objectives.function import ObjectiveFunction
from vmtune.objectives.goal import FAILED, ClipCounts, Goal, Trial, total
from vmtune.scene.profile import Profile
from vmtune.search.clips import Clip, Outcome
from vmtune.search.limits import Limits
from vmtune.search.scoring import Batch, Scorer
from vmtune.search.space import Space, profile_for
from vmtune.search.workers import Threads
from vmtune.trackers import Tracker, TrackerFailure
from vmtune.trackers.core.conditions import Conditions
from vmtune.trackers.core.engine import Values


class Objective:
    """An Optuna objective: maximise it in your own study. `tune` makes one for each fold and tracker.

    Args:
        scenes: A scene's folder, a folder of scenes, a loaded scene, or a list of these.
        tracker: A name, `file.py:Class`, or the settings to start from. By default it is `adaptive`.
        measure: A name such as `hota`, or a function of the scene and the tracks. By default it is `idf1`,
            or `est-idf1` without labels.
        fix: Values for parameters that are taken out of the search.
        ranges: The lowest and the highest value to try, for parameters whose usual range does not suit.
        steps: With False, vmtune's own steps around the tracker stay off.

    Example:
        >>> objective = vmtune.Objective("SCENE", "bytetrack", "hota")
        >>> study = optuna.create_study(direction="maximize")
        >>> study.enqueue_trial(objective.baseline_params)
        >>> study.optimize(objective, n_trials=200)
        >>> best = objective.baseline.changed(**study.best_params)
    """

    def __init__(
        self,
        scenes: SceneSource | Sequence[SceneSource],
        tracker: str | Tracker | None = None,
        measure: str | ObjectiveFunction | None = None,
        *,
        fix: Mapping[str, Any] | None = None,
        ranges: Mapping[str, tuple[float, float]] | None = None,
        steps: bool = True,
    ) -> None:
        chosen, limits = choose_tracker(tracker) or default_tracker(), Limits(fix or {}, ranges or {}, steps)
        sources = [source_for(chosen, source) for source in files_or_scenes(scenes)]
        goal = Goal.of([measure] if measure else [], labelled=all(one.labels is not None for one in sources))
        scorer = Scorer(sources, goal, Threads(1), EventFiles())
        profiles, conditions, clips = [], [], []
        for index, scene in enumerate(map(scorer.scene, range(len(sources)))):
            profiles.append(profile_for(chosen, scene))
            conditions.append(Conditions.of(chosen.as_seen(scene)))
            clips.append(Clip(index, 0, scene.length))
        profile = Profile.pooled(profiles)
        baseline = limits.applied_to([chosen.converted_to(Conditions.pooled(conditions))])[0].fitted_to(
            profile
        )
        to_beat = total(own for (own,) in scorer.counts(clips, [baseline], goal.searched).values())
        space = Space.around(baseline, profile, limits).judged_by(goal.objective)
        self._bind(scorer, clips, space, to_beat, sum(clip.stop for clip in clips))

    @classmethod
    def on_clips(
        cls, scorer: Scorer, clips: Sequence[Clip], space: Space, to_beat: ClipCounts, frames: int
    ) -> Objective:
        """Make one for a part of a run's footage, which has `frames` in all. A clip may be listed twice."""
        objective = cls.__new__(cls)
        objective._bind(scorer, clips, space, to_beat, frames)
        return objective

    def _bind(
        self, scorer: Scorer, clips: Sequence[Clip], space: Space, to_beat: ClipCounts, frames: int
    ) -> None:
        self.scorer, self.goal, self.clips, self.space = scorer, scorer.goal, clips, space
        self._to_beat, self._frames = to_beat, frames

    @property
    def baseline(self) -> Tracker:
        """The settings that the search starts from."""
        return self.space.baseline

    @property
    def baseline_params(self) -> Values:
        """The baseline's searched parameters, for `study.enqueue_trial`."""
        return self.space.values_of(self.baseline)

    def __call__(self, trial: optuna.Trial) -> float:
        """Draw the parameters from Optuna's trial, and return their score."""
        values = {name: _suggest(trial, name, range_) for name, range_ in self.space.distributions.items()}
        return self.score(self.baseline.changed(**values))

    def score(self, tracker: Tracker) -> float:
        """Return what the search maximises for these settings, or -inf where the tracker fails."""
        return self.trial_of(tracker).score

    def trial_of(self, tracker: Tracker) -> Trial:
        """Score these settings now, on each objective and constraint."""
        return self.trials([tracker], self.submit([tracker]))[0]

    def trial_to_beat(self, baseline: Tracker) -> Trial:
        """The run's baseline has been scored already."""
        return self.goal.rate(baseline, self._to_beat, self._to_beat, self._frames)

    def submit(self, trackers: list[Tracker]) -> Batch:
        """Start scoring several settings at once."""
        return self.scorer.submit(self.clips, trackers, self.goal.searched)

    def trials(self, trackers: list[Tracker], batch: Batch) -> list[Trial]:
        """Wait for what `submit` started."""
        outcomes = batch.result()
        return [*map(self._rate, trackers, zip(*(outcomes[clip] for clip in self.clips)))]

    def _rate(self, tracker: Tracker, outcomes: Sequence[Outcome]) -> Trial:
        for outcome in outcomes:
            if isinstance(outcome, TrackerFailure):
                notice(f"a trial failed, and the search goes on: {outcome}")
                return Trial(tracker, FAILED)
        return self.goal.rate(tracker, total(outcomes), self._to_beat, self._frames)


def _suggest(trial: optuna.Trial, name: str, range_: Any) -> object:
    match range_:
        case optuna.distributions.IntDistribution():
            return trial.suggest_int(name, range_.low, range_.high, log=range_.log)
        case optuna.distributions.FloatDistribution():
            return trial.suggest_float(name, range_.low, range_.high, log=range_.log)
    return trial.suggest_categorical(name, range_.choices)
