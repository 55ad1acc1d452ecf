"""Trials that select from one pass are scored together, and must score as each would alone."""

from dataclasses import replace

import numpy as np
import pytest

import vmtune
from vmtune import Adaptive
from vmtune.objectives.registry import find_measure
from vmtune.runs.switching import _ClippedAdaptive
from vmtune.scene import Role
from vmtune.search import clips
from vmtune.search.clips import Clip


def mixed_trackers():
    """Selections from one pass, among trackers that have another pass or none."""
    limits = np.random.default_rng(0).uniform(0.2, 1, (6, 2))
    shared = [Adaptive(min_confidence=seen, min_coast_confidence=hidden) for seen, hidden in limits]
    others = [vmtune.Sort(), Adaptive(max_lost=0), Adaptive(min_confidence=0), Adaptive(delay=1)]
    return [*shared[:4], *others, *shared[4:], Adaptive(min_confidence=1, min_coast_confidence=1)]


def figures(scene, trackers, name, warmup=0, *, alone=False):
    """A second measure makes each trial be scored alone."""
    measures = [find_measure(name), *[find_measure("mota")] * alone]
    estimated = clips.estimate_labels(scene, warmup, True)
    prepared = [clips.prepare(measure, scene, warmup, estimated) for measure in measures]
    clip = Clip(0, warmup, scene.length, warmup)
    outcomes = clips.track_and_count(trackers, measures, False, scene.length, scene, clip, *prepared)
    return [measures[0].score(own.of(measures[0])) for own in outcomes]


@pytest.mark.parametrize("name", ["idf1", "idr", "est-idf1"])
@pytest.mark.parametrize("warmup", [0, 40])
def test_selections_share_one_pairing_and_score_as_they_would_alone(cameras, name, warmup, monkeypatch):
    scene, trackers, kept_by, sizes = cameras[7], mixed_trackers(), clips.kept_by, []
    monkeypatch.setattr(clips, "kept_by", lambda group: sizes.append(len(group)) or kept_by(group))
    expected = figures(scene, trackers, name, warmup, alone=True)
    assert figures(scene, trackers, name, warmup) == pytest.approx(expected, rel=1e-12)
    assert sizes == [4, 1, 1, 1, 3]
    assert len(set(expected)) > 7


def test_a_score_does_not_depend_on_the_trials_beside_it(cameras):
    trackers = mixed_trackers()
    singly = [figures(cameras[7], [tracker], "est-idf1")[0] for tracker in trackers]
    assert figures(cameras[7], trackers, "est-idf1") == singly


def with_role(scene, role):
    roles = np.where(scene.labels.identity % 2, np.int8(role), scene.labels.roles)
    return replace(scene, labels=replace(scene.labels, roles=roles))


@pytest.mark.parametrize(
    "change",
    [
        *(lambda scene, role=role: with_role(scene, role) for role in Role),
        lambda scene: replace(scene, labels=replace(scene.labels, min_height=1e4)),
        lambda scene: replace(scene, labels=replace(scene.labels, labelled=np.arange(scene.length) < 90)),
        lambda scene: replace(scene, detections=scene.detections.where(scene.detections.frames < 0)),
        lambda scene: replace(scene, detected=np.arange(scene.length) % 3 == 0),
    ],
)
def test_unusual_labels_and_detections_score_as_they_would_alone(cameras, change):
    scene, trackers = change(cameras[7]), mixed_trackers()
    assert figures(scene, trackers, "idf1") == figures(scene, trackers, "idf1", alone=True)


def test_a_subclass_is_scored_on_its_own_tracks(cameras):
    scene = replace(cameras[7], size=(cameras[7].size[0] // 2, cameras[7].size[1]))
    trackers = [Adaptive(), _ClippedAdaptive()]
    plain, clipped = figures(scene, trackers, "idf1")
    assert [plain, clipped] == figures(scene, trackers, "idf1", alone=True)
    assert clipped < plain
