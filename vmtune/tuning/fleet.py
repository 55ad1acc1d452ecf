"""Which settings each camera of a fleet should use: the baseline, the shared ones, or its own."""

from collections import defaultdict
from typing import Any

from vmtune.trackers import Tracker
from vmtune.tuning.clips import Clip
from vmtune.tuning.result import Camera, Tuning
from vmtune.tuning.space import same
from vmtune.tuning.splits import Fold
from vmtune.tuning.validation import Validation
from vmtune.tuning.verdict import Gain, Pair


def shared_cameras(fleet: Validation, result: Tuning) -> list[Camera]:
    """Each camera under the picks of the folds that tested it, or else under the settings tuned on everything."""
    tested: dict[int, dict[Clip, list[Pair]]] = defaultdict(lambda: defaultdict(list))
    for fold, pick in zip(fleet.folds, fleet.picks):
        for clip, pair in fleet.pairs(fold.test, pick).items():
            tested[clip.scene][clip].append(pair)
    cameras = []
    for index, scene in fleet.scenes.items():
        pairs = [*map(Pair.pooled, tested[index].values())]
        seen = [(scene.whole,)]
        gain = Gain.of(pairs or [*fleet.pairs(seen, result.tuned.tracker).values()], fleet.measure)
        cameras.append(_camera(scene.input.name, result.objective, result, gain, held_out=bool(pairs)))
    return cameras


def own_camera(fleet: Validation, shared: Tuning, index: int, own: Validation, folder: str) -> Tuning:
    """A camera's own result, which recommends the shared settings where its own do not beat them.

    Both are judged on the same blocks of time, each as picked by a search that did not see the block.
    """
    result = own.result()
    tests: list[tuple[Fold, Tracker | None]] = [
        (Fold([], [unit], fold.pieces), fleet.pick_without(unit[0]._replace(scene=index)))
        for fold in own.folds or [own.everything]
        for unit in fold.test
    ]
    gain = own.gain([(fold, pick or shared.tuned.tracker) for fold, pick in tests])
    camera = _camera(
        result.scenes[0], result.objective, shared, gain, held_out=all(pick for _, pick in tests)
    )
    mine = result.held_out or own.gain([(own.everything, result.tuned.tracker)])
    trusted = result.verdict == "ship" or result.verdict == shared.verdict == "unvalidated"
    row: dict[str, Any] = {"own": mine, "own_verdict": result.verdict, "folder": folder}
    update: dict[str, Any] = {}
    if trusted and (mine.tuned > camera.score or own.goal.constraints):
        row |= {"use": "own", "score": mine.tuned}
    elif camera.use == "shared":
        reason = "the fleet's shared settings gain here, and this camera's own are not shown to beat them"
        update = {"best": shared.best, "verdict": shared.verdict, "reason": reason}
    elif result.verdict == "unvalidated":
        update = {"best": own.baseline}
    return result.model_copy(update=update | {"cameras": [camera.model_copy(update=row)]})


def _camera(name: str, objective: str, shared: Tuning, gain: Gain, *, held_out: bool) -> Camera:
    # Settings may be chosen for meeting constraints, at a lower score.
    gains = not same(shared.best, shared.baseline.tracker) and (
        gain.cautious_gain > 0 or shared.settings.constraints
    )
    return Camera(
        name=name,
        objective=objective,
        use="shared" if gains else "baseline",
        score=gain.tuned if gains else gain.baseline,
        shared=gain,
        held_out=held_out,
    )
