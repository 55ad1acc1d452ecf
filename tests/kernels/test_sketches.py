from dataclasses import replace

import numpy as np
import pytest

import vmtune
from vmtune.arrays import FIXED_ONE, as_floats
from vmtune.kernels import appearance
from vmtune.kernels.appearance import Appearance
from vmtune.kernels.sketches import PLAIN_PASSES, UNSKETCHED_PASSES, sketches_of


def widened(vectors, random):
    wide = vectors @ random.normal(size=(vectors.shape[1], 256))
    wide = wide / wide.std() + random.normal(0, 0.3, wide.shape)
    return (wide / np.linalg.norm(wide, axis=1, keepdims=True)).astype(np.float32)


@pytest.mark.parametrize("seed", range(4))
def test_sketches_bound_each_product_from_above_and_closely(seed):
    random = np.random.default_rng(seed)
    vectors = widened(random.normal(size=(300, 5 + 10 * seed)), random)
    vectors[7] = 0
    vectors = np.rint(vectors * FIXED_ONE).astype(np.int16) if seed % 2 else vectors
    sketches, exact = sketches_of(Appearance.of(vectors, remember=False)), as_floats(vectors)
    slack = sketches @ sketches.T - exact @ exact.T
    assert 0 < slack.min() < slack.max() < 0.3


@pytest.mark.parametrize("kind", [vmtune.DeepSort, vmtune.Motdt])
@pytest.mark.parametrize("max_cosine", [0.2, 0.7])
def test_sketches_change_no_track(kind, max_cosine, monkeypatch):
    scene = vmtune.simulate(seed=1, seconds=8, people=20)
    vectors = widened(scene.detections.embeddings, np.random.default_rng(0))
    scene = replace(scene, detections=replace(scene.detections, embeddings=vectors))
    tracker = kind(max_cosine=max_cosine, gate=40)
    plain = tracker.track(scene)
    monkeypatch.setattr(appearance, "MOST_REMEMBERED", 0)
    fresh = replace(scene)
    sizes = [len(fresh.shortcuts.for_next_pass()[1]) for _ in range(UNSKETCHED_PASSES + 1)]
    assert sizes == [0] * UNSKETCHED_PASSES + [len(vectors)]
    sketched = tracker.track(fresh)
    np.testing.assert_array_equal(sketched.identity, plain.identity)
    np.testing.assert_array_equal(sketched.boxes, plain.boxes)


def test_clips_fill_the_memo_of_their_scene_once_they_are_tracked_again_and_again():
    scene, tracker = vmtune.simulate(seed=1, seconds=8, people=20), vmtune.DeepSort()
    expected, clip = tracker.track(replace(scene)), scene.clip(40, 160).clip(10, 100)
    passes = [tracker.track(clip) for _ in range(PLAIN_PASSES)]
    assert not scene.appearance.memo.any()
    np.testing.assert_array_equal(tracker.track(clip).identity, passes[0].identity)
    (later, lag), vectors = scene.appearance.memo.nonzero(), scene.detections.embeddings
    assert len(later) > 100
    exact = 1 - np.vecdot(vectors[later], vectors[later - lag])
    np.testing.assert_allclose(scene.appearance.memo[later, lag], exact, atol=1e-5)
    for _ in range(PLAIN_PASSES + 1):
        np.testing.assert_array_equal(tracker.track(scene).identity, expected.identity)


def test_the_default_run_keeps_no_memo_for_its_baseline():
    scene = replace(vmtune.simulate(seed=1, seconds=12, people=20), labels=None)
    assert vmtune.tune(scene, trials=3).baseline.tracker.name == "deepsort"
    assert not scene.appearance.memo.any()
