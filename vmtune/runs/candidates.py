"""From the options to the trackers that a run searches."""

from dataclasses import dataclass
from math import inf

from vmtune.configs.choosing import AUTO, candidate_trackers, choose_tracker, default_tracker
from vmtune.configs.names import with_code
from vmtune.errors import InputError, notice
from vmtune.runs.options import Options
from vmtune.scene import Scene
from vmtune.scene.profile import Profile
from vmtune.trackers import Adaptive, ByteTrack, DeepSort, Tracker
from vmtune.trackers.core.conditions import Conditions
from vmtune.trackers.steps.settings import OFFLINE
from vmtune.validation.drift import is_new_view
from vmtune.validation.inputs import Outline


@dataclass(frozen=True)
class TrackerChoice:
    """What the options say before any scene is read."""

    options: Options
    baseline: Tracker | None
    """It is None where the user names none."""
    start: Tracker | None

    @staticmethod
    def of(options: Options) -> TrackerChoice:
        """An earlier run's recommendation is the baseline, unless the user names another."""
        named = None if options.tracker == AUTO else options.tracker
        chosen = choose_tracker(named, options.baseline, target=options.target, allow_code=options.allow_code)
        start = options.start and with_code(options.start, named=chosen, allow_code=options.allow_code)
        if start and named and chosen and type(chosen) is not type(start):
            raise _other_tracker(start)
        if start and not options.baseline:
            start = chosen = choose_tracker(start, target=options.target)
        if options.offline and chosen and chosen.target:
            raise InputError(f"{chosen.target} has no offline steps to export: leave out --offline")
        return TrackerChoice(options, chosen, start)

    @property
    def has_memos(self) -> bool:
        """Whether some tracker may remember the distances between embeddings."""
        return self.options.tracker == AUTO or bool(self.baseline and self.baseline.needs_embeddings)

    @property
    def is_adaptive_alone(self) -> bool:
        return self.options.tracker != AUTO and (not self.baseline or isinstance(self.baseline, Adaptive))

    def prepared(self, scene: Scene) -> Scene:
        """Only libraries' trackers need anything more from the footage."""
        if self.baseline and self.baseline.target:
            is_auto = self.options.tracker == AUTO
            trackers = candidate_trackers(self.baseline, has_embeddings=True) if is_auto else [self.baseline]
            for tracker in self.options.limits.applied_to(trackers):
                scene = tracker.prepared(scene)
        return scene

    def check_stride(self, scene: Scene) -> None:
        """A run has one frame rate for its ranges and its configs."""
        if self.options.tracker == AUTO and self.baseline and self.baseline.as_seen(scene) is not scene:
            raise InputError(
                f"{self.baseline.name} steps on every frame of {scene.name}, and the other trackers only on those "
                "that the detector saw: tune it in a run of its own, without auto"
            )

    def usual_defaults(self, profile: Profile, *, has_reid: bool) -> Tracker | None:
        """What the gain is shown over, where the user has named nothing to keep."""
        if self.baseline or self.start:
            return None
        return (DeepSort() if has_reid else ByteTrack()).fitted_to(profile)

    def for_scenes(
        self, inputs: list[Outline], now: Conditions, profile: Profile, *, has_embeddings: bool
    ) -> tuple[list[Tracker], Tracker | None]:
        """Return the trackers to search, with the baseline first, and the settings to search near."""
        options, start = self.options, self.start and self._start_for(self.start, inputs, now, profile)
        first = self.baseline or default_tracker()
        first = start if start and first is self.start else first.converted_to(now)
        trackers = (
            candidate_trackers(first, has_embeddings=has_embeddings) if options.tracker == AUTO else [first]
        )
        if start and not any(type(tracker) is type(start) for tracker in trackers):
            raise _other_tracker(start)
        if options.offline:
            trackers = [_with_offline_steps(tracker, has_embeddings=has_embeddings) for tracker in trackers]
        return options.limits.applied_to(trackers), start

    def _start_for(self, start: Tracker, inputs: list[Outline], now: Conditions, profile: Profile) -> Tracker:
        """Leave behind what belongs to another score scale or view. The other settings are still a place to start."""
        if start.tuned_for and start.score_settings() and start.tuned_for.score_conflict(now):
            notice(
                "the run to start from was tuned on another score scale, so its score thresholds are left behind"
            )
            defaults = type(start)().fitted_to(profile)
            reset = {name: getattr(defaults, name) for name in start.score_settings()}
            start = start.changed(**reset, tuned_for=start.tuned_for.model_copy(update={"scores": ()}))
        start = start.converted_to(now)
        if start.learned_values() and is_new_view(self.options.earlier_inputs or [], inputs):
            notice(
                "the run to start from saw another view, so any calibration and conventions are left behind"
            )
            start = start.changed(**dict.fromkeys(start.learned))
        return start


def _with_offline_steps(tracker: Tracker, *, has_embeddings: bool) -> Tracker:
    """The tracks stay the same, but the offline steps are among the parameters that are searched.

    `adaptive` has no such steps, and gets its longest delay.
    """
    if "delay" in tracker.parameters() and not tracker.takes_steps:
        return tracker.changed(delay=inf)
    possible = tracker.step_names().intersection(OFFLINE) - (set() if has_embeddings else {"merge_distance"})
    return tracker.changed(**{name: 0 for name in possible if tracker.is_absent(name)})


def _other_tracker(start: Tracker) -> InputError:
    return InputError(f"the run to start from tuned {start.name}, which is not the tracker of this run")
