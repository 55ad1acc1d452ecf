"""How well label-free objectives do on scenes whose labels are known."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from vmtune.errors import InputError
from vmtune.loading.sources import SceneSource, files_or_scenes, load
from vmtune.objectives.registry import find_measure
from vmtune.records import validated
from vmtune.runs.execution import Listener, carry_out
from vmtune.runs.options import Options
from vmtune.runs.planning import Plan, plan_run
from vmtune.runs.tuning import Tuning
from vmtune.scene import Scene
from vmtune.search.clips import Clip
from vmtune.search.objective import Objective
from vmtune.search.workers import open_workers

RANKED_SETTINGS = 50


@dataclass(frozen=True)
class Trust:
    """One objective on one scene. Scores are true IDF1, on the frames that were tuned on."""

    scene: str
    objective: str
    baseline: float
    supervised: float
    label_free: float
    correlation: float | None
    """Spearman's correlation between the objective and true IDF1, over settings from the supervised search."""
    estimated_gain: float
    """The gain is in the objective's own units."""
    gain_range: tuple[float, float] | None

    @property
    def lost(self) -> float:
        return self.supervised - self.label_free


def trust(
    scenes: SceneSource | Sequence[SceneSource],
    *,
    tracker: str | None = None,
    objectives: Sequence[str] = (),
    trials: int = 300,
    seed: int = 0,
    jobs: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Trust]:
    """Tune each scene with its labels and without, to see what going without them costs.

    Args:
        scenes: Labelled scenes.
        tracker: A tracker's name, or `file.py:Class`. By default it is `adaptive`.
        objectives: The label-free objectives to check. By default they are all that a scene allows.
        trials: The settings that each search tries.
        seed: The same seed gives the same result.
        jobs: The cores to use. By default it is all of them.
        progress: It is called with the scenes that are done, and their total.

    Returns:
        A row for each scene and objective, with the true IDF1 that each way of tuning reaches.

    Example:
        >>> [row.lost for row in vmtune.trust("SCENES", tracker="bytetrack")]
    """
    for name in objectives:
        if find_measure(name).needs_labels:
            raise InputError(f"{name} reads labels: name a label-free objective, such as est-idf1")
    options = validated(
        Options, {"tracker": tracker, "trials": trials, "seed": seed, "jobs": jobs, "split": "none"}
    )
    options.check()
    sources, rows = files_or_scenes(scenes), []
    for done, source in enumerate(sources):
        progress(done, len(sources))
        scene = load(source)
        usual = ["est-idf1", "est-hota", "est-mota", *["sqe"] * (scene.detections.embeddings is not None)]
        rows += _compared(scene, [*(objectives or usual)], options)
    return rows


def _compared(scene: Scene, objectives: list[str], options: Options) -> list[Trust]:
    references: dict[Clip, Any] = {}
    with closing(open_workers(options.jobs, None)) as workers:
        plans = {
            name: plan_run(
                [scene],
                {0: scene.name},
                options.model_copy(update={"objectives": [name]}),
                workers,
                references,
            )
            # They share the first one's reference, which must therefore be the fullest.
            for name in sorted(
                {"idf1", *objectives}, key=lambda name: not find_measure(name).needs_hypotheses
            )
        }
        runs = {name: carry_out(plan, Listener()) for name, plan in plans.items()}
        return [_row(scene, plans[name], runs["idf1"], runs[name]) for name in objectives]


def _row(scene: Scene, plan: Plan, supervised: Tuning, label_free: Tuning) -> Trust:
    from scipy.stats import spearmanr

    measure, whole = plan.scorer.goal.objective, plan.scenes[0].whole
    sample = [trial for trial in supervised.trials if np.isfinite(trial.score)]
    sample = sample[:: len(sample) // RANKED_SETTINGS + 1]
    truth = [trial.score for trial in sample]
    counts = plan.scorer.counts([whole], [trial.tracker for trial in sample], [measure])[whole]
    estimates = [measure.figure(own.of(measure)) or 0.0 for own in counts]
    varies = np.ptp(truth) > 0 and np.ptp(estimates) > 0
    return Trust(
        scene=scene.name,
        objective=label_free.objective,
        baseline=supervised.baseline.score,
        supervised=supervised.tuned.score,
        label_free=Objective(scene, label_free.best, "idf1").score(label_free.best),
        correlation=float(spearmanr(estimates, truth).statistic) if varies else None,
        estimated_gain=label_free.tuned.score - label_free.baseline.score,
        gain_range=label_free.gain_range,
    )


def share_of_gain(rows: Sequence[Trust]) -> float | None:
    """The part of supervised tuning's gain that was reached without labels, over all the scenes."""
    possible = sum(row.supervised - row.baseline for row in rows)
    return sum(row.label_free - row.baseline for row in rows) / possible if possible else None
