"""Labels and detections for only some frames: python -m studies.partial WEIGHTS SCENES... [--tracker NAME]

It shows how often they are noticed, what a stride costs, and what tuning gains by the forward test.
"""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import cyclopts
import numpy as np

import vmtune
from studies.held_out import HeldOut, held_out_for
from studies.linking.scenes import halves_of, idf1, load_scenes
from studies.linking.table import with_error
from studies.pool import quiet_pool
from vmtune.api.strides import thinned_by
from vmtune.arrays import Flags, Floats, Ints
from vmtune.cli.display import show_table
from vmtune.loading.stretches import with_labelled_frames
from vmtune.scene import Scene
from vmtune.scene.sampling import detector_sampling

PATTERNS: dict[str, Callable[[Ints], Flags]] = {
    "every frame": lambda frames: frames >= 0,
    "every tenth frame": lambda frames: frames % 10 == 0,
    "the first fifth": lambda frames: frames < len(frames) / 5,
    "a fifth, in three stretches": lambda frames: (15 * frames // len(frames)) % 5 == 2,
}
STRIDE, LEAST_FPS = 4, 25


def partly_labelled(scene: Scene, pattern: str) -> Scene:
    """As the scene is loaded if the other frames' labels are missing from its file."""
    labels = scene.require_labels()
    labels = labels.where(PATTERNS[pattern](np.arange(scene.length))[labels.frames]).renumbered()
    if not len(labels):
        return replace(scene, labels=None)
    return with_labelled_frames(replace(scene, labels=labels), labels, None, lambda: scene.detections)


def _noticed(scenes: list[Scene]) -> None:
    rows = []
    for pattern in PATTERNS:
        labels = [own for scene in scenes if (own := partly_labelled(scene, pattern).labels) is not None]
        rows.append((f"labels on {pattern}", len(labels), sum(own.labelled is not None for own in labels)))
    for stride in (1, STRIDE):
        found = [detector_sampling(thinned_by(scene, stride, 0).detections) for scene in scenes]
        rows.append((f"detections on 1 frame in {stride}", len(found), sum(map(bool, found))))
    show_table(("", "scenes", "taken for partial"), rows)


def _strided(scene: Scene, held_out: HeldOut) -> list[float]:
    with held_out.in_use():
        return [idf1(scene, vmtune.Adaptive().track(own)) for own in (scene, thinned_by(scene, STRIDE, 0))]


def _best(clip: Scene, options: dict[str, str]) -> vmtune.Tracker | None:
    """None where the labels are refused, so that a user would go on without them."""
    try:
        return vmtune.tune(clip, jobs=1, **options).best
    except vmtune.InputError as error:
        print(error)
        return None


def _forward(options: dict[str, str], scene: Scene, held_out: HeldOut) -> Floats:
    """The gains without labels, and then with each pattern."""
    halves, gains = halves_of(scene), []
    with held_out.in_use():
        for seen, unseen in (halves, halves[::-1]):
            clips = [replace(seen, labels=None), *(partly_labelled(seen, pattern) for pattern in PATTERNS)]
            unaided = vmtune.tune(clips[0], jobs=1, **options)
            tuned = [_best(clip, options) or unaided.best for clip in clips[1:]]
            scores = [
                idf1(unseen, own.track(unseen)) for own in (unaided.baseline.tracker, unaided.best, *tuned)
            ]
            gains.append(np.subtract(scores[1:], scores[0]))
    return np.mean(gains, axis=0)


def command(weights: Path, *folders: str, tracker: str | None = None, split: str | None = None) -> None:
    logging.disable(logging.WARNING)
    scenes = load_scenes(folders)
    held_out, options = held_out_for(scenes, weights), {"tracker": tracker, "split": split}
    _noticed(scenes)
    with quiet_pool() as pool:
        fast = [pair for pair in zip(scenes, held_out) if pair[0].fps >= LEAST_FPS]
        every, strided = np.transpose([*pool.map(_strided, *zip(*fast))])
        kept = strided / every
        show_table(
            ("scenes", "IDF1", f"with stride {STRIDE}", "share kept", "scenes under 90%"),
            [(len(fast), every.mean(), strided.mean(), with_error(100 * kept, 1), (kept < 0.9).sum())],
        )
        gains = np.array([*pool.map(partial(_forward, options), scenes, held_out)]).T
    show_table(
        ("labels on", "forward gain", "over no labels", "scenes over 2 worse", "the worst"),
        [
            (
                name,
                with_error(own),
                with_error(own - gains[0]),
                (own < gains[0] - 2).sum(),
                min(own - gains[0]),
            )
            for name, own in zip(("no frame", *PATTERNS), gains)
        ],
    )


if __name__ == "__main__":
    cyclopts.run(command)
