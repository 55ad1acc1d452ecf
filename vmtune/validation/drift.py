"""Whether a camera's footage has changed since an earlier run."""

from collections.abc import Sequence

import numpy as np

from vmtune.records import Record
from vmtune.validation.inputs import Input, Outline
from vmtune.validation.traits import Traits


class Drift(Record):
    scene: str
    earlier: str
    drifted: bool
    changes: dict[str, tuple[float, float]]
    """Each trait that has changed, before and now."""


def find_drift(earlier: Sequence[Input], inputs: Sequence[Input]) -> list[Drift]:
    """Scenes are paired by name, or with each other where each run has only one."""
    before = {scene.name: scene for scene in earlier}
    if len(earlier) == len(inputs) == 1:
        before = {inputs[0].name: earlier[0]}
    return [_drift(before[scene.name], scene) for scene in inputs if scene.name in before]


def is_new_view(earlier: Sequence[Input], inputs: Sequence[Outline]) -> bool:
    """Whether a run on one camera saw something else than these scenes show. What it learned there can harm here."""
    return len(earlier) == 1 and any(_drift(earlier[0], scene).drifted for scene in inputs)


def _drift(before: Input, now: Outline) -> Drift:
    changes = {} if before.fps == now.fps else {"frame rate": (before.fps, now.fps)}
    if before.traits and now.traits:
        for name, least in _least_changes(before.traits).items():
            old, new = before.traits[name], now.traits[name]
            medians = float(np.median(old)), float(np.median(new))
            apart = min(new) > max(old) or max(new) < min(old)
            if apart and abs(medians[1] - medians[0]) > least:
                changes[name] = medians
    elif before.traits or now.traits:
        changes["boxes a frame"] = before.boxes / before.frames, now.boxes / now.frames
    return Drift(scene=now.name, earlier=before.name, drifted=bool(changes), changes=changes)


def _least_changes(traits: Traits) -> dict[str, float]:
    """Long footage makes the smallest change distinct, so a change must also be large enough to matter."""
    typical = {name: abs(float(np.median(values))) for name, values in traits.items()}
    return {
        "boxes a frame": 0.4 * typical["boxes a frame"],
        "box height": 0.2 * typical["box height"],
        "score": 0.1 * typical["score"],
        "position across": typical["box height"],
        "position down": 0.5 * typical["box height"],
        "camera motion": 0.3,
    }
