"""Which settings each camera of a fleet should use: the baseline, the shared ones, or its own."""

from collections import defaultdict
from typing import Any, Literal

from vmtune.records import FolderName, Record
from vmtune.search.clips import Clip
from vmtune.search.robust import EARLIER_WORTH
from vmtune.validation.cross_validation import CrossValidation
from vmtune.validation.gain import Gain, Pair
from vmtune.validation.inputs import SceneSummary
from vmtune.validation.splits import Fold
from vmtune.validation.verdict import Recommendation, Verdict


class Camera(Record):
    name: str
    objective: str
    use: Literal["baseline", "shared", "own"]
    score: float
    """Its score under the settings to use."""
    shared: Gain
    held_out: bool
    """Whether the shared settings behind that figure were tuned without this footage."""
    own: Gain | None = None
    own_verdict: Verdict | None = None
    folder: FolderName | None = None
    """Its own run's folder, inside the fleet's."""


def shared_cameras(fleet: CrossValidation) -> list[Camera]:
    """Score each camera under the picks of the folds that tested it, or else under the final pick."""
    tested: dict[int, dict[Clip, list[Pair]]] = defaultdict(lambda: defaultdict(list))
    for fold, pick in zip(fleet.folds, fleet.picks):
        for clip, pair in fleet.pairs(fold.test, pick.tracker).items():
            tested[clip.scene][clip].append(pair)
    cameras, measure = [], fleet.scorer.goal.objective
    for scene in fleet.scenes:
        pairs = [*map(Pair.pooled, tested[scene.whole.scene].values())]
        gain = Gain.of(pairs or [*fleet.pairs([(scene.whole,)], fleet.tuned).values()], measure)
        cameras.append(_camera(scene, measure.name, fleet, gain, held_out=bool(pairs)))
    return cameras


def own_camera(fleet: CrossValidation, own: CrossValidation, folder: str) -> tuple[Camera, Recommendation]:
    """Recommend a camera's own settings, or the shared ones where its own do not beat them.

    Both are judged on the same blocks of time, each as picked by a search that did not see the block.
    """
    tests = [
        (Fold([], [unit], fold.pieces), fleet.pick_without(unit[0]))
        for fold in own.folds or [own.everything]
        for unit in fold.test
    ]
    gain = own.gain([(fold, pick or fleet.tuned) for fold, pick in tests])
    goal, held_out = own.scorer.goal, all(pick for _, pick in tests)
    camera = _camera(own.scenes[0], goal.objective.name, fleet, gain, held_out=held_out)
    alone, shared, own_gain = own.recommendation, fleet.recommendation, own.held_out or own.on_tuned_frames
    is_trusted = alone.verdict == "ship" or alone.verdict == shared.verdict == "unvalidated"
    row: dict[str, Any] = {"own": own_gain, "own_verdict": alone.verdict, "folder": folder}
    if is_trusted and (own_gain.tuned > camera.score or goal.constraints):
        return camera.model_copy(update=row | {"use": "own", "score": own_gain.tuned}), alone
    if camera.use == "shared":
        reason = "the fleet's shared settings gain here, and this camera's own are not shown to beat them"
        return camera.model_copy(update=row), shared._replace(reason=reason)
    return camera.model_copy(update=row), alone._replace(
        tracker=own.baseline
    ) if alone.verdict == "unvalidated" else alone


def _camera(
    scene: SceneSummary, objective: str, fleet: CrossValidation, gain: Gain, *, held_out: bool
) -> Camera:
    expected = gain.cautious_gain if fleet.is_strict else gain.gain
    if fleet.forecast and not fleet.is_strict and objective == fleet.scorer.goal.objective.name:
        # The less footage a camera has, the more the others' gain says about its own.
        expected += fleet.forecast.gain * EARLIER_WORTH / (1 + scene.profile.object_seconds)
    # Settings may be chosen for meeting constraints, at a lower score.
    is_better = expected > 0 or fleet.scorer.goal.constraints or fleet.has_nothing_to_keep
    gains = fleet.recommendation.tracker != fleet.baseline and is_better
    return Camera(
        name=scene.input.name,
        objective=objective,
        use="shared" if gains else "baseline",
        score=gain.tuned if gains else gain.baseline,
        shared=gain,
        held_out=held_out,
    )
