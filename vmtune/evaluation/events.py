"""Scoring events, from tracks or from another system's list."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from vmtune.errors import InputError, notice
from vmtune.evaluation.result import Evaluation
from vmtune.evaluation.tracks import TrackSource, load_with, tracks_of
from vmtune.events.clock import Clock
from vmtune.events.lists import read_events
from vmtune.events.rules import Rules
from vmtune.events.scenes import EventFiles, EventScene
from vmtune.events.scores import EVENT_FAMILIES
from vmtune.events.tallies import Tallies
from vmtune.events.timeline import Events
from vmtune.events.watching import Stated, in_seconds, match_events, with_watched_time
from vmtune.formats.rows import Kind
from vmtune.formats.times import Timeline
from vmtune.loading import SceneFiles
from vmtune.loading.assembly import ASSUMED_FPS
from vmtune.loading.footage import gather
from vmtune.loading.sources import SceneSource, one_source
from vmtune.scene import Scene, Tracks
from vmtune.trackers import Tracker


@dataclass(frozen=True)
class Gathered:
    reported: Events | Tallies
    truth: Events | Tallies | None
    rules: Rules
    seconds: float
    read: list[Path]

    def tally(self) -> dict[str, int]:
        if isinstance(self.reported, Tallies):
            counts = self.reported.counts.values()
            return {kind: sum(own[kind] for own in counts) for kind in self.reported.types}
        return dict.fromkeys(self.rules.events, 0) | Counter(self.reported.types.tolist())

    def evaluation(self) -> Evaluation:
        if self.truth is None:
            return Evaluation()
        match = match_events(self.truth, self.reported, self.rules, self.seconds)
        return Evaluation({name: family.count(match) for name, family in EVENT_FAMILIES.items()})


def evaluate_events(scene: SceneSource | None = None, **options: Any) -> Evaluation:
    """Score the events in a tracker's output, or another system's list, against the true events.

    Args:
        scene: A scene's folder, a video or a loaded scene. Tracks and lists of events need none.
        **options: Either `tracks` or `reported`, and any of the others:

            - `tracks`: Tracks, a file of them or a tracker, to which the event rules are applied.
            - `reported`: A CSV of another system's events or tallies.
            - `events`: The rules, in place of the scene's `events.yaml`.
            - `true_events`: The true events or tallies, in place of the scene's `events.csv` or its labels.
            - `time_unit`: `seconds` or `frames`, for plain numbers in a list that does not say.
            - `tolerance`: The seconds by which an event may miss the true one.
            - `watched`: When the true events hold: `all`, ranges such as `0-60`, or pairs of seconds.
            - `duration`, `fps`: The footage's seconds and frame rate, where there is no scene.

    Returns:
        The counts, whose `figures()` include `event_f1`. They are empty if there are no true events.

    Example:
        >>> vmtune.evaluate_events("scenes/gate", tracks="tracks.txt").figures()["event_f1"]
    """
    return gather_events(scene, **options).evaluation()


def files_for(tracks: TrackSource) -> SceneFiles:
    """Stand in for the scene of tracks that come without one."""
    if isinstance(tracks, Tracker):
        raise InputError("a tracker needs a scene to track: name one")
    path = Path("tracks" if isinstance(tracks, Tracks) else tracks)
    return SceneFiles(name=path.stem, detections=path / "no detections")


def _is_bare(source: SceneFiles | Scene, tracks: TrackSource | None) -> bool:
    """Whether the scene has no detections, and needs none."""
    return isinstance(source, SceneFiles) and not (
        source.detections.exists() or (source.detector and isinstance(tracks, Tracker))
    )


def _load(
    source: SceneFiles | Scene, tracks: TrackSource | None, duration: float | None
) -> tuple[Scene, float | None]:
    """Return the scene, and its seconds where anything but the tracks' last frame gives them."""
    if isinstance(source, SceneFiles) and _is_bare(source, tracks):
        bare = replace(source, detector=None)
        if source.length or source.footage:
            scene = gather(bare, labels=True, need_detections=False, analyse=False).scene()
            return scene, scene.duration
        if not source.labels and tracks is not None and not isinstance(tracks, Tracker):
            return _scene_around(bare, tracks, duration), duration
    scene = load_with(source, tracks)
    return scene, scene.duration


def _scene_around(files: SceneFiles, tracks: Tracks | str | Path, duration: float | None) -> Scene:
    if not files.fps:
        notice(f"{files.name}: no frame rate is stated; assuming {ASSUMED_FPS:g}, which --fps overrides")
    last = tracks.length if isinstance(tracks, Tracks) else files.rows(tracks, Kind.TRACKS).last_frame
    seconds = last / (files.fps or ASSUMED_FPS)
    if duration and seconds > duration + 1:
        raise InputError(f"the tracks run for {seconds:.1f} s, past --duration: check that and --fps")
    return replace(files, length=max(last, 1)).assemble(None, None)


def gather_events(
    scene: SceneSource | None,
    *,
    tracks: TrackSource | None = None,
    reported: str | Path | None = None,
    events: str | Path | None = None,
    true_events: str | Path | None = None,
    time_unit: str | None = None,
    watched: Stated = None,
    tolerance: float | None = None,
    duration: float | None = None,
    fps: float | None = None,
) -> Gathered:
    if (tracks is None) == (reported is None):
        raise InputError("give either --tracks, or --reported with another system's events")
    if tolerance is not None and not 0 < tolerance < 1e9:
        raise InputError("the tolerance must be above 0 seconds")
    files, clock, own = EventFiles.of(events, true_events, time_unit), Clock(fps, duration, time_unit), None
    if scene is None and tracks is not None:
        scene = replace(files_for(tracks), fps=fps)
    if scene is not None and isinstance(watched, str) and isinstance(source := one_source(scene), SceneFiles):
        scene = replace(source, labelled=watched)
    watched = in_seconds(watched, Timeline(10**12, fps or 1000, None)) if scene is None else watched
    if scene is None:
        if not files.truth:
            raise InputError("name a scene, or give both --reported and --true-events")
        rules = files.read_rules(None)
    else:
        source = one_source(scene)
        files = files.found_for(source)
        loaded, seconds = _load(source, tracks, duration)
        loaded = files.attach(loaded, watched, with_truth=False)
        own = loaded if isinstance(loaded, EventScene) else EventScene.of(loaded, Rules())
        rules, clock = own.rules, replace(Clock.of(own, time_unit), seconds=seconds)
    truth = own.truth if own else None
    if files.truth:
        truth = read_events(files.truth, clock, rules.events, closed=bool(own and rules.events))
    found: Events | Tallies
    if own and tracks is not None:
        found = own.find(tracks_of(source, own, tracks))
    else:
        found = read_events(
            Path(reported or ""), clock, [*rules.events, *map(str, truth.types if truth else ())]
        )
    rules = rules.model_copy(update={"tolerance": tolerance or rules.tolerance})
    seconds = clock.seconds or _assumed_seconds(found, truth, rules, own.duration if own else 0)
    if isinstance(found, Tallies):
        found = with_watched_time(
            found, reported, in_seconds(watched, Timeline.of(own)) if own else watched, clock.seconds, rules
        )
    if truth is not None and files.truth:
        # Without boxes to go by, the reported events show what the list leaves out.
        activity = (
            own.activity
            if own and own.has_activity
            else (lambda: found)
            if isinstance(found, Events)
            else None
        )
        known = seconds if isinstance(truth, Events) else clock.seconds
        if own:
            truth = replace(own, rules=rules).as_watched(truth, files.truth, watched, known, activity)
        else:
            truth = with_watched_time(truth, files.truth, watched, known, rules, activity)
    read = [
        Path(path) for path in (tracks, reported, files.rules, files.truth) if isinstance(path, str | Path)
    ]
    return Gathered(found, truth, rules, seconds, read)


def _assumed_seconds(
    found: Events | Tallies, truth: Events | Tallies | None, rules: Rules, least: float
) -> float:
    timed = [own for own in (found, truth) if isinstance(own, Events)]
    seconds = max(
        least, max((time for own in timed for time in own.times.tolist()), default=0) + rules.tolerance
    )
    if len(timed) == 2:
        notice(f"the true negatives assume {seconds:.0f} s of footage, which --duration overrides")
    return seconds
