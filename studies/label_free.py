"""Tuning without labels beside tuning with them, each scene under networks that never saw its video.

python -m studies.label_free WEIGHTS SCENES DOMAINS [PART...]

WEIGHTS is the folder of `studies.linking.table`, which was fitted on both folders of scenes.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np

import vmtune
from studies import variants
from studies.linking.held_out import held_out_networks
from studies.linking.scenes import load_scenes
from vmtune.api.trust import Trust, share_of_gain, trust
from vmtune.linking.network import Networks
from vmtune.quality import reference

TRIALS = 400
Variant = Callable[[vmtune.Scene], vmtune.Scene]
PARTS: dict[str, tuple[str, list[str], Variant]] = {
    "deepsort": ("deepsort", ["est-idf1"], lambda scene: scene),
    "sqe": ("deepsort", ["sqe"], lambda scene: scene),
    "bytetrack": ("bytetrack", ["est-idf1"], lambda scene: scene),
    "boxes": ("bytetrack", ["est-idf1"], variants.boxes_only),
    "others": ("deepsort", ["est-hota", "est-mota"], lambda scene: scene),
    "slow": ("deepsort", ["est-idf1"], lambda scene: variants.slow(scene, np.random.default_rng(0))),
    "noisy": ("deepsort", ["est-idf1"], lambda scene: variants.noisy(scene, np.random.default_rng(0))),
}


def measure(part: str, scenes: list[vmtune.Scene], weights: list[Networks]) -> Iterator[Trust]:
    tracker, objectives, variant = PARTS[part]
    for scene, networks in zip(scenes, weights):
        if scene.detections.embeddings is not None or part == "boxes":
            with patch.object(reference, "fitted_networks", return_value=networks):
                yield from trust(variant(scene), tracker=tracker, objectives=objectives, trials=TRIALS)


def summary(rows: list[Trust]) -> str:
    gains = [row.label_free - row.baseline for row in rows]
    held = sum(
        row.gain_range[0] <= gain <= row.gain_range[1]
        for row, gain in zip(rows, gains)
        if row.objective == "est-idf1"
    )
    return (
        f"gain {np.mean(gains):+.1f}, {share_of_gain(rows):.0%} of supervised; "
        f"within 3 on {sum(row.lost <= 3 for row in rows)} of {len(rows)}; worst {min(gains):+.1f}; "
        f"rank correlation {np.mean([row.correlation for row in rows]):.2f}"
        + f"; range holds on {held}"
        * (rows[0].objective == "est-idf1")
    )


if __name__ == "__main__":
    scenes, others = load_scenes(sys.argv[2:3]), load_scenes(sys.argv[3:4])
    weights = held_out_networks([*scenes, *others], "video", Path(sys.argv[1]))
    for part in sys.argv[4:] or PARTS:
        rows = list(measure(part, scenes, weights))
        for objective in PARTS[part][1]:
            print(
                f"{part}, {objective}: {summary([row for row in rows if row.objective == objective])}",
                flush=True,
            )
