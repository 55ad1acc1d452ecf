from dataclasses import replace

import numpy as np
import pytest

import vmtune
from studies import variants
from vmtune.loading import make_scene
from vmtune.quality import Reference, assess


def idf1(scene, tracks):
    return vmtune.evaluate(scene, tracks)["IDF1"]


@pytest.fixture(scope="module")
def square():
    return vmtune.simulate(seed=3, seconds=25, people=7)


@pytest.mark.parametrize(
    ("variant", "least"),
    [
        (lambda scene: scene, 92),
        (variants.boxes_only, 80),
        (lambda scene: variants.noisy(scene, np.random.default_rng(0)), 78),
        (lambda scene: variants.slow(scene, np.random.default_rng(0)), 85),
    ],
)
def test_offline_tracks_are_close_to_the_truth(square, variant, least):
    scene = variant(square)
    assert idf1(scene, Reference.of(scene).tracks) > least


def test_the_units_of_scores_and_pixels_do_not_matter(square):
    detections = square.detections
    other = replace(detections, scores=64 * detections.scores - 8, boxes=2 * detections.boxes)
    doubled = replace(square, detections=other, size=tuple(2 * side for side in square.size))
    assert Reference.of(doubled).likeliest.weights.sum() == pytest.approx(
        Reference.of(square).likeliest.weights.sum(), rel=0.01
    )


def test_weights_are_chances(square):
    likeliest = Reference.of(square).likeliest
    assert likeliest.weights.sum() == pytest.approx(len(square.labels), rel=0.15)


def test_a_flickering_class_is_one_object_of_the_usual_class():
    scene = make_scene(
        np.array([[frame, -1, 100 + frame, 100, 40, 90, 0.9] for frame in range(1, 61)]), fps=15
    )
    tracks = Reference.of(
        replace(scene, detections=replace(scene.detections, classes=np.tile([7, 2, 2], 20)))
    ).tracks
    assert (len(tracks.ids), set(tracks.classes)) == (1, {2})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(25))
def test_any_small_scene_has_finite_estimates(seed):
    random = np.random.default_rng(seed)
    count, frames = random.choice([0, 1, 2, 5, 40, 200]), random.choice([1, 3, 50])
    boxes = random.integers(2, random.choice([3, 30, 500]), (count, 4))
    rows = np.column_stack(
        [
            random.integers(frames, size=count) + 1,
            -np.ones(count),
            boxes,
            random.integers(1 + seed % 3, size=count),
        ]
    )
    embeddings = random.normal(size=(count, 1 + seed)) * random.integers(2) if seed % 2 else None
    scene = make_scene(rows, embeddings=embeddings, fps=random.choice([0.5, 10, 240]), length=frames)
    figures = assess(scene, Reference.of(scene), vmtune.track(scene, vmtune.Sort(min_hits=0))).figures()
    assert np.isfinite(list(figures.values())).all()
    assert 0 <= figures["est-IDF1"] <= 100
