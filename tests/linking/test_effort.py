from dataclasses import replace

import numpy as np
import pytest

import vmtune
from vmtune.linking.effort import CROWD, FULL, SPARING
from vmtune.linking.engine import Linker, Policy
from vmtune.linking.frames import Frames
from vmtune.linking.network import fitted_networks
from vmtune.scene import Detections, Labels, Scene, Tracks, number_ids

FRAMES = 40


def swarm(objects):
    """They drift past each other, and each is missed in one frame of ten."""
    random = np.random.default_rng(0)
    times = np.arange(FRAMES)[:, None, None]
    places = random.uniform(0, 400, (objects, 2)) + times * random.normal(0, 1.5, (objects, 2))
    boxes = np.dstack([places, np.broadcast_to([16.0, 40], places.shape)]).reshape(-1, 4)
    frames, ids = np.divmod(np.arange(len(boxes)), objects)
    seen = np.flatnonzero(random.random(len(boxes)) < 0.9)
    found = boxes[seen] + random.normal(0, 0.5, (len(seen), 4))
    detections = Detections.from_rows(frames[seen], FRAMES, boxes=found, scores=np.full(len(seen), 0.8))
    true = Tracks.from_rows(frames, FRAMES, boxes=boxes, **number_ids(ids + 1))
    return Scene(name="swarm", fps=25, detections=detections, labels=Labels.of(true, np.ones(len(boxes))))


def with_faint_boxes(scene):
    found = scene.detections
    columns = {"boxes": np.vstack([found.boxes] * 2), "scores": np.append(found.scores, found.scores / 100)}
    return replace(scene, detections=Detections.from_rows(np.tile(found.frames, 2), FRAMES, **columns))


@pytest.mark.parametrize(
    "scene, effort",
    [(swarm(CROWD), FULL), (with_faint_boxes(swarm(CROWD)), FULL), (swarm(2 * CROWD), SPARING)],
)
def test_only_a_crowd_has_fewer_rivals_weighed(scene, effort):
    linker, steps, joins = Linker(fitted_networks(), 25, Policy(delay=1)), [], []
    for frame in range(FRAMES):
        linker.link(Frames.of(scene.clip(frame, frame + 1)))
        steps.extend(np.bincount(linker.state.steps.rows["later"][: linker.state.clock[0]["steps"]]))
        joins.extend(np.bincount(linker.history.joins.rows["later_row"][: linker.history.lags[0]["joins"]]))
    assert (max(steps), max(joins)) == (effort.steps, effort.joins)


def test_a_crowd_keeps_its_identities():
    scene = swarm(2 * CROWD)
    assert vmtune.evaluate(scene, vmtune.track(scene, "adaptive"))["IDF1"] > 90
    assert vmtune.evaluate(scene, vmtune.label(scene).tracks)["IDF1"] > 98
