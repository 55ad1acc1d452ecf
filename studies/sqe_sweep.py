"""The experiment of Huang et al., "SQE", CVPR 2020: python -m studies.sqe_sweep WEIGHTS SCENES... [--curves]

One threshold is swept at a time: the Re-ID threshold, then the merge threshold at SQE's choice of the first.
"""

import logging
import sys
from pathlib import Path

import numpy as np

import vmtune
from studies.held_out import held_out_for
from studies.linking.scenes import load_scenes
from vmtune.cli.display import say, show_table

SWEEPS = {"max_cosine": np.linspace(0.05, 0.5, 10), "merge_distance": np.linspace(0, 0.45, 10)}
NEAR = 3.0


def sweep(scene: vmtune.Scene, curves: bool) -> list[tuple[object, ...]]:
    truth, sqe = (vmtune.Objective(scene, "deepsort", name) for name in ("idf1", "sqe"))
    tracker, rows = truth.baseline, []
    for name, values in SWEEPS.items():
        trackers = [tracker.changed(**{name: round(float(value), 3)}) for value in values]
        idf1, quality = (np.array([*map(objective.score, trackers)]) for objective in (truth, sqe))
        if curves:
            show_table((f"{scene.name}: {name}", "SQE", "IDF1"), zip(values, quality, idf1))
        chosen = quality.argmax()
        rows.append((scene.name, name, values[chosen], truth.score(tracker), idf1[chosen], idf1.max()))
        tracker = trackers[chosen]
    return rows


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    scenes, rows = load_scenes([argument for argument in sys.argv[2:] if argument != "--curves"]), []
    for scene, held_out in zip(scenes, held_out_for(scenes, Path(sys.argv[1]))):
        if scene.detections.embeddings is not None:
            with held_out.in_use():
                rows += sweep(scene, "--curves" in sys.argv)
    show_table(("scene", "threshold", "SQE's choice", "IDF1 before", "at the choice", "at best"), rows)
    for name in SWEEPS:
        before, chosen, best = np.array([row[3:] for row in rows if row[1] == name]).T
        say(
            f"{name}: within {NEAR:g} IDF1 of the best on {(best - chosen <= NEAR).sum()} of {len(best)} scenes; "
            f"mean IDF1 {before.mean():.1f} before, {chosen.mean():.1f} at the choice, {best.mean():.1f} at best"
        )
