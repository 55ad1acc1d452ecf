"""What labels, or a person's answers, teach a tracker about each clip's camera."""

from dataclasses import replace
from itertools import product
from typing import Any

from vmtune.objectives.estimated import EstimatedMeasure
from vmtune.objectives.labelled import LabelledMeasure
from vmtune.objectives.measure import EstimatedLabels
from vmtune.scene import Labels, Scene
from vmtune.search.clips import Clip, longest_first
from vmtune.search.scoring import Scorer
from vmtune.trackers import Tracker
from vmtune.validation.inputs import SceneSummary


def lessons_of(
    scorer: Scorer, scenes: list[SceneSummary], candidate: Tracker, clips: list[Clip]
) -> dict[Clip, Any]:
    if not (pupil := _pupil(candidate)):
        return {}
    if isinstance(measure := scorer.goal.objective, EstimatedMeasure):
        answered = {own.whole.scene for own in scenes if "answers" in own.hashes.result()}
        return scorer.examine(_from_answers, (clip for clip in clips if clip.scene in answered), pupil)
    return scorer.examine(_from_labels, clips, pupil) if isinstance(measure, LabelledMeasure) else {}


def start_lessons(scorer: Scorer, candidates: list[Tracker], clips: list[Clip]) -> None:
    if isinstance(scorer.goal.objective, LabelledMeasure):
        for pupil, clip in product(filter(None, map(_pupil, candidates)), longest_first(clips)):
            scorer.examine_ahead(_from_labels, clip, pupil)


def _pupil(candidate: Tracker) -> Tracker | None:
    """A lesson starts cold, so it can be taken while the candidate is calibrated."""
    return candidate.changed(calibration=None) if "conventions" in candidate.learned else None


def _from_labels(tracker: Tracker, scene: Scene, _: EstimatedLabels | None) -> Any:
    return tracker.lesson_from(scene)


def _from_answers(tracker: Tracker, scene: Scene, estimated: EstimatedLabels | None) -> Any:
    """The reference stands for labels once a person's answers have said which objects count."""
    if not (estimated and estimated.reference.answered.has_real):
        return None
    return tracker.lesson_from(replace(scene, labels=Labels.of(estimated.reference.tracks)))
