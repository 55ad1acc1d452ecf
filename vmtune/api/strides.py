"""What a camera would lose if its detector skipped frames."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vmtune.configs.choosing import choose_tracker, default_tracker
from vmtune.configs.scenes import source_for
from vmtune.errors import muted
from vmtune.loading.sources import SceneSource, load, one_source, with_usual_budget
from vmtune.objectives.measure import EstimatedLabels, ScoredClip
from vmtune.objectives.registry import find_measure
from vmtune.scene import Scene
from vmtune.scene.profile import Profile
from vmtune.trackers import Tracker
from vmtune.trackers.core.conditions import Conditions

FACTORS = (1, 2, 3, 4, 6, 8, 12)
SLOWEST_FPS = 1.0
PHASES = 3
"""One run's IDF1 moves by points with the frames that it happens to get, so several are averaged."""


@dataclass(frozen=True)
class StrideCost:
    stride: float
    fps: float
    """The frames that the detector sees in a second."""
    idf1: float
    loss: float
    is_estimated: bool


def strides(
    scene: SceneSource,
    tracker: str | Tracker | None = None,
    *,
    config: str | Path | None = None,
    target: str | None = None,
    allow_code: bool = False,
) -> list[StrideCost]:
    """Track a scene with ever fewer of its detections, and score the tracks in every frame.

    Args:
        scene: A scene's folder, its files, or a loaded scene. Without labels, the reference from all its
            detections stands in for them.
        tracker: Settings, or a tracker's name. By default it is `adaptive`. Times in frames are converted.
        config: A file of settings, such as a run's `best.yaml`.
        target: The library to track as.
        allow_code: Run the Python file that the config names.

    Returns:
        The IDF1 at each stride, from the scene's own on, and the points that it loses.

    Example:
        >>> [(row.stride, round(row.loss)) for row in vmtune.strides("SCENE")]
    """
    chosen = choose_tracker(tracker, config, target=target, allow_code=allow_code) or default_tracker()
    loaded = load(with_usual_budget(source_for(chosen, one_source(scene))))
    now = Conditions.of(chosen.as_seen(loaded))
    chosen = chosen.converted_to(now) if chosen.given_values() else chosen.fitted_to(Profile.of(loaded))
    chosen = chosen.changed(tuned_for=Conditions(fps=now.fps or (loaded.fps / loaded.stride,)))
    is_estimated = loaded.labels is None
    measure = find_measure("est-idf1" if is_estimated else "idf1")
    truth = measure.prepare(ScoredClip(loaded, 0, EstimatedLabels.of(loaded, True) if is_estimated else None))
    rows: list[StrideCost] = []
    for factor in (own for own in FACTORS if own == 1 or loaded.fps / loaded.stride / own >= SLOWEST_FPS):
        with muted():
            tracks = [chosen.track(thinned_by(loaded, factor, phase)) for phase in range(min(factor, PHASES))]
        idf1, stride = (
            float(np.mean([measure.score(measure.count(truth, own)) for own in tracks])),
            factor * loaded.stride,
        )
        rows.append(
            StrideCost(stride, loaded.fps / stride, idf1, rows[0].idf1 - idf1 if rows else 0.0, is_estimated)
        )
    return rows


def thinned_by(scene: Scene, factor: int, phase: int) -> Scene:
    seen = np.arange(scene.length) if scene.detected is None else np.flatnonzero(scene.detected)
    detected, found = np.isin(np.arange(scene.length), seen[phase::factor]), scene.detections
    return replace(
        scene,
        detections=found.where(detected[found.frames]),
        stride=factor * scene.stride,
        detected=detected,
        fps_is_assumed=False,
    )
