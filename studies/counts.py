"""Counting without full truth: what tuning against the reference gains, and how well a short list is noticed.

python -m studies.counts tuning|watching SCENES...

A scene has its rules in `studies/lines`, or else the two middle lines of its image.
"""

import logging
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import cyclopts
import numpy as np

import vmtune
from studies.linking.scenes import halves_of, load_scenes
from studies.linking.table import with_error
from studies.variants import video_of
from vmtune.cli.display import show_table
from vmtune.events.rules import Rules
from vmtune.events.scenes import EventScene
from vmtune.events.scores import COUNT_ERROR, EventCounts
from vmtune.events.timeline import Events
from vmtune.scene import Scene

OBJECTIVES = ("est-event-count-error", "est-event-f1", "est-idf1")
LEAST_EVENTS = 10
app = cyclopts.App()


def with_lines(scene: Scene) -> EventScene:
    if (path := Path(__file__).parent / "lines" / f"{scene.name}.yaml").exists():
        return EventScene.of(scene, Rules.read(path))
    assert scene.size
    width, height = scene.size
    upright, level = [[width / 2, 0], [width / 2, height]], [[0, height / 2], [width, height / 2]]
    lines = {"left": upright, "right": upright, "up": level, "down": level}
    events = {way: {"cross": line, "direction": way} for way, line in lines.items()}
    return EventScene.of(scene, Rules.model_validate({"events": events}))


def _count_error(scene: EventScene, tracker: vmtune.Tracker) -> float:
    return EventCounts.of(scene.match(scene.find(tracker.track(scene)))).figures()[COUNT_ERROR]


@app.command
def tuning(*folders: str, tracker: str = "sort", trials: int = 100) -> None:
    """Tune without labels on one half of each scene, and take the true count error on the other, both ways."""
    errors: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for scene in load_scenes(folders):
        halves = [*map(with_lines, halves_of(scene))]
        for seen, unseen in (halves, halves[::-1]):
            for objective in OBJECTIVES if len(unseen.activity()) >= LEAST_EVENTS else ():
                blind = replace(seen, labels=None, truth=None)
                run = vmtune.tune(
                    blind, tracker=tracker, objective=objective, trials=trials, split="none", jobs=1
                )
                before, after = (_count_error(unseen, own.tracker) for own in (run.baseline, run.tuned))
                errors[objective][video_of(scene.name)].append((before, after))
    rows = []
    for objective, videos in errors.items():
        # The halves and the detectors of one video are not independent.
        before, after = np.transpose([np.mean(own, axis=0) for own in videos.values()])
        sizes = len(videos), sum(map(len, videos.values()))
        changes = with_error(after - before, 1), int((after < before).sum()), int((after > before).sum())
        rows.append((objective, *sizes, before.mean(), after.mean(), np.median(after - before), *changes))
    show_table(
        (
            "objective",
            "videos",
            "halves",
            "defaults",
            "tuned",
            "median change",
            "mean change",
            "better",
            "worse",
        ),
        rows,
    )


@app.command
def watching(*folders: str) -> None:
    """List each scene's true events for all of it or for one half, and see whether the rest is left out."""
    noticed = defaultdict(list)
    for scene in map(with_lines, load_scenes(folders)):
        truth, middle = scene.activity(), scene.duration / 2
        lists: dict[str, Events] = {
            "complete": truth,
            "first half": truth.where(truth.times < middle),
            "second half": truth.where(truth.times >= middle),
        }
        for name, listed in lists.items():
            if name == "complete" or min(len(listed), len(truth) - len(listed)) >= LEAST_EVENTS:
                for source, own in (("labels", scene), ("detections", replace(scene, labels=None))):
                    settled = EventScene.of(own, scene.rules, listed, origin=name).require_truth()
                    noticed[name, source].append(settled.watched is not None)
    show_table(
        ("list", "judged by", "scenes", "cut"), [(*key, len(own), sum(own)) for key, own in noticed.items()]
    )


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    app()
