"""A scene with its event rules and true events, and where their files are found."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from math import inf
from pathlib import Path
from typing import cast

import numpy as np

from vmtune.errors import InputError
from vmtune.events.clock import Clock
from vmtune.events.detection import find_events
from vmtune.events.lists import read_events
from vmtune.events.matching import SLACK, EventMatch
from vmtune.events.placement import check_placement
from vmtune.events.rules import Rules, Stop
from vmtune.events.spans import cut
from vmtune.events.tallies import Tallies, TallyMatch
from vmtune.events.timeline import Events
from vmtune.events.watching import Stated, in_seconds, match_events, with_watched_time, within_frames
from vmtune.formats.times import Timeline
from vmtune.loading import SceneFiles
from vmtune.scene import Labels, Role, Scene, Tracks, number_ids
from vmtune.scene.boxes import spread
from vmtune.scene.profile import Profile
from vmtune.trackers import Sort
from vmtune.trackers.steps.repairs import filled

RULES, TRUTH = "events.yaml", "events.csv"


@dataclass(frozen=True, eq=False, kw_only=True)
class EventScene(Scene):
    rules: Rules
    truth: Events | Tallies | None

    @staticmethod
    def of(
        scene: Scene,
        rules: Rules,
        truth: Events | Tallies | None = None,
        watched: Stated = None,
        origin: object = None,
    ) -> EventScene:
        """Without a list of true events, the rules are applied to the labels.

        `origin` is the file that the truth was read from, and `watched` states the time for which that holds.
        """
        parts = {field.name: getattr(scene, field.name) for field in fields(Scene)}
        own = EventScene(**parts, rules=rules, truth=None)
        if truth is None and scene.labels is not None and rules.events:
            return replace(own, truth=own._labelled_events(scene.labels))
        if truth is not None and (origin or watched is not None):
            truth = own.as_watched(
                truth, origin, watched, scene.duration, own.activity if origin and own.has_activity else None
            )
        return replace(own, truth=truth)

    def as_watched(
        self,
        truth: Events | Tallies,
        origin: object,
        watched: Stated,
        seconds: float | None,
        activity: Callable[[], Events] | None,
    ) -> Events | Tallies:
        stated = in_seconds(self.stated_labelled if watched is None else watched, Timeline.of(self))
        is_settled = self.used is not None and stated is None and isinstance(truth, Tallies)
        if not is_settled:
            truth = with_watched_time(truth, origin, stated, seconds, self.rules, activity)
        return truth if self.used is None else within_frames(truth, self.used, self)

    @property
    def has_activity(self) -> bool:
        return bool(self.rules.events) and (self._has_every_label or len(self.detections) > 0)

    def activity(self) -> Events:
        """The events in the labels, or else under fixed settings, so that no trial changes them."""
        if self._has_every_label:
            return self._labelled_events(self.require_labels())
        return self.find(Sort().fitted_to(Profile.of(self)).track(self))

    @property
    def _has_every_label(self) -> bool:
        return self.labels is not None and self.labels.labelled is None

    def _labelled_events(self, labels: Labels) -> Events:
        """Objects move straight between key frames. Nothing is known of what they do between labelled stretches."""
        scored = labels.where(labels.roles == Role.SCORED)
        if labels.labelled is None:
            return self.find(scored)
        longest, frames = round(2 * labels.stride) - 1, np.flatnonzero(labels.labelled)
        is_known, steps = labels.labelled.copy(), np.diff(frames)
        group, place = spread(steps * (steps <= longest))
        is_known[frames[group] + place] = True
        stretch = np.cumsum(~is_known)[scored.frames]
        tracks = replace(scored, **number_ids(stretch * len(scored.ids) + scored.identity))
        return cast(Events, within_frames(self.find(filled(tracks, longest - 1)), is_known, self))

    def clip(self, first: int, stop: int) -> Scene:
        """An interval that is cut is left out, as is a stop that begins too near the cut to be seen for long enough."""
        truth, part = self.truth, super().clip(first, stop)
        start, end = self.time_at(first), self.time_at(stop)
        if isinstance(truth, Tallies):
            truth = truth.between(start, end, self.time_at(stop + 1) if stop < self.length else inf)
        elif truth is not None:
            watched = truth.watched and cut(truth.watched, start, end)
            truth = replace(truth, times=truth.times - start, watched=watched)
            waits = {name: rule.seconds for name, rule in self.rules.events.items() if isinstance(rule, Stop)}
            seen = truth.times + [waits.get(kind, 0.0) for kind in truth.types.tolist()]
            inside = (seen < part.duration - SLACK) | (stop == self.length)
            truth = truth.where((truth.times >= -SLACK) & inside)
        return replace(part, truth=truth)  # type: ignore[call-arg]

    def truth_text(self) -> str:
        """The true events as text, whose hash tells a run whether they have changed."""
        if isinstance(self.truth, Events) and len(self.truth):
            return repr((self.truth.types.tolist(), self.truth.times.tolist()))
        return repr(self.truth)

    def find(self, tracks: Tracks) -> Events:
        if not self.rules.events:
            raise _no_rules(self)
        return find_events(tracks, self.rules, self.fps, self.frame_times)

    def require_truth(self) -> Events | Tallies:
        if self.truth is None:
            raise InputError(
                f"{self.name} has no true events: add {TRUTH} or labels, or give --true-events; "
                "without any, tune for est-event-count-error or est-event-f1"
            )
        return self.truth

    def match(self, reported: Events, lead: int = 0) -> EventMatch | TallyMatch:
        return match_events(self.require_truth(), reported, self.rules, self.duration, self.time_at(lead))


def require_events(scene: Scene) -> EventScene:
    if not isinstance(scene, EventScene):
        raise _no_rules(scene)
    return scene


def _no_rules(scene: Scene) -> InputError:
    return InputError(f"{scene.name} has no event rules: add {RULES} to its folder, or give --events")


@dataclass(frozen=True)
class EventFiles:
    """As the user gives them, each is a file, a folder with a file named after each scene, or left out."""

    rules: Path | None = None
    truth: Path | None = None
    time_unit: str | None = None

    @staticmethod
    def of(rules: str | Path | None, truth: str | Path | None, time_unit: str | None) -> EventFiles:
        rules, truth = (Path(path).absolute() if path else None for path in (rules, truth))
        for path in (rules, truth):
            if path and not path.exists():
                raise InputError(f"{path}: no such file or folder")
        return EventFiles(rules, truth, Clock(unit=time_unit).unit)

    def check_for(self, scenes: int) -> None:
        if scenes > 1 and self.truth and self.truth.is_file():
            raise InputError(
                f"{self.truth} can list one scene's events: give a folder with SCENE.csv for each"
            )

    def found_for(self, source: SceneFiles | Scene) -> EventFiles:
        def find(given: Path | None, name: str) -> Path | None:
            if given and not given.is_dir():
                return given
            places = [given / (source.name + Path(name).suffix)] if given else []
            places += [folder / name for folder in _folders(source)]
            return next((place.absolute() for place in places if place.is_file()), None)

        return EventFiles(find(self.rules, RULES), find(self.truth, TRUTH), self.time_unit)

    def read_rules(self, size: tuple[int, int] | None) -> Rules:
        rules = Rules.read(self.rules) if self.rules else Rules()
        if size:
            check_placement(rules, size, self.rules)
        return rules

    def attach(self, scene: Scene, watched: Stated = None, *, with_truth: bool = True) -> Scene:
        """Return the scene with its rules and true events, or unchanged if there are no rules."""
        if self.rules:
            rules = self.read_rules(scene.size)
        elif self.truth and isinstance(scene, EventScene):
            rules = scene.rules
        else:
            return scene
        clock, path = Clock.of(scene, self.time_unit), self.truth if with_truth else None
        truth = read_events(path, clock, rules.events, closed=True) if path else None
        return EventScene.of(scene, rules, truth, watched, path)


def _folders(source: SceneFiles | Scene) -> list[Path]:
    """A scene's folder is the one above its `det` or `gt`."""
    paths = (source.detections, source.labels) if isinstance(source, SceneFiles) else ()
    return [path.absolute().parents[1] for path in paths if path and path.parent.name in ("det", "gt")]
