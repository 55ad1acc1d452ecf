"""What still limits each camera of a run."""

from contextlib import suppress

from vmtune.errors import InputError
from vmtune.objectives.goal import Trial
from vmtune.objectives.measure import EstimatedLabels
from vmtune.quality.assessment import estimated_diagnosis
from vmtune.quality.limits import Limit, diagnose_tracks
from vmtune.runs.planning import Plan
from vmtune.scene import Scene, Tracks
from vmtune.scene.checks import doubts_about, lack_of_overlap
from vmtune.trackers import Tracker, TrackerFailure

MOST_BOXES = 60_000
"""Of one scene."""
ABOUT_NOTHING = 5.0


def refuse_hopeless(plan: Plan, trials: list[Trial]) -> None:
    """Where nothing tracks, the fault is in the input, and a verdict would hide that."""
    measure, best = plan.scorer.goal.objective, max(trial.score for trial in trials)
    if len(trials) == 1 or not plan.scorer.goal.is_in_points or abs(best) >= ABOUT_NOTHING:
        return
    scene = plan.scorer.cut(plan.scenes[0].whole)
    causes = [
        *filter(None, [plan.candidates[0].needs_overlap and lack_of_overlap(scene)]),
        *reversed([*doubts_about(scene)]),
    ]
    if measure.name.endswith("mota") and not causes:  # false boxes can cancel many right ones
        return
    causes.append("check that the detections and any labels are of one video, and that --fix leaves room")
    raise InputError(
        f"every trial scores about 0 on {scene.name}, and the best {best:.1f} {measure.title}: {causes[0]}"
    )


def limits_of(plan: Plan, tracker: Tracker) -> dict[str, list[Limit]]:
    """It goes by the labels or the reference that the run has used, and so skips a scene that has neither."""
    firsts = {name: first for name, (first, *_) in plan.clips.items()}
    found = plan.scorer.examine(_limits_on, firsts.values(), tracker)
    return {name: own for name, clip in firsts.items() if (own := found[clip]) is not None}


def start_limits(plan: Plan, tuned: Tracker) -> None:
    """A lone scene's verdict leaves a core idle, and mostly falls on the tuned settings."""
    if len(plan.scenes) == 1:
        plan.scorer.examine_ahead(_limits_on, plan.parts[-1][0], tuned)


def _limits_on(tracker: Tracker, clip: Scene, estimated: EstimatedLabels | None) -> list[Limit] | None:
    scene = clip.opening(MOST_BOXES)
    with suppress(TrackerFailure):
        if scene.labels is not None:
            return diagnose_tracks(scene, scene.labels, _opening_tracks(tracker, clip, scene)).limits
        if estimated:
            return estimated_diagnosis(
                scene, estimated.reference.opening(scene.length), _opening_tracks(tracker, clip, scene)
            ).limits
    return None


def _opening_tracks(tracker: Tracker, clip: Scene, opening: Scene) -> Tracks:
    if tracker.selection_on(clip):  # the search has made this pass already
        return tracker.track(clip).clip(0, opening.length).renumbered()
    return tracker.track(opening)
