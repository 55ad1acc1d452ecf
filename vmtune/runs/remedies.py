"""What still limits each camera of a run."""

from contextlib import suppress

from vmtune.quality.assessment import estimated_diagnosis
from vmtune.quality.limits import Limit, diagnose_tracks
from vmtune.runs.planning import Plan
from vmtune.trackers import Tracker, TrackerFailure

MOST_BOXES = 60_000
"""Of one scene."""


def limits_of(plan: Plan, tracker: Tracker) -> dict[str, list[Limit]]:
    """It goes by the labels or the reference that the run has used, and so skips a scene that has neither."""
    limits = {}
    for summary in plan.scenes:
        scene, reference = (
            plan.scorer.cut(summary.whole).opening(MOST_BOXES),
            plan.scorer.reference(summary.whole),
        )
        with suppress(TrackerFailure):
            if plan.scorer.needs_labels and scene.labels is not None:
                limits[summary.input.name] = diagnose_tracks(scene, scene.labels, tracker.track(scene)).limits
            elif reference:
                known = reference.opening(scene.length)
                limits[summary.input.name] = estimated_diagnosis(scene, known, tracker.track(scene)).limits
    return limits
