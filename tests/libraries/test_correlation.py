"""The example on OpenCV's correlation filters."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import vmtune
from tests.footage.makers import write_video

if not hasattr(pytest.importorskip("cv2"), "legacy"):
    pytest.skip("needs opencv-contrib-python-headless, for its correlation filters", allow_module_level=True)

EXAMPLE = f"{Path(__file__).parents[2]}/trackers/correlation.py:Correlation"
FRAMES, SIDE = 30, 48


def filmed(path, objects, detected):
    """Patterned squares that slide over a plain ground, along waves that no straight line follows."""
    random, rows = np.random.default_rng(0), []
    images = np.full((FRAMES, 240, 320, 3), 128, np.uint8)
    for number in range(objects):
        pattern = random.integers(0, 256, (6, 6, 3)).repeat(8, axis=0).repeat(8, axis=1)
        for frame, image in enumerate(images):
            left, top = 30 + 3 * frame, 40 + 110 * number + round(12 * np.sin(frame / 3))
            image[top : top + SIDE, left : left + SIDE] = pattern
            rows.append([frame + 1, number + 1, left, top, SIDE, SIDE, 1])
    rows = np.array(rows, float)
    found = rows[np.isin(rows[:, 0] - 1, detected)]
    scene = vmtune.make_scene(found, rows, fps=10, size=(320, 240), length=FRAMES)
    return replace(scene, footage=write_video(path, images))


@pytest.mark.parametrize("method", ["MOSSE", "KCF", "CSRT"])
def test_each_filter_follows_objects_between_detections(tmp_path, method):
    scene = filmed(tmp_path / "video.mp4", 2, range(FRAMES))
    tracker = vmtune.make_tracker(EXAMPLE).changed(method=method, image_scale=1, detect_every=10)
    tracks = tracker.track(scene)
    assert vmtune.evaluate(scene, tracks)["IDF1"] == 100
    assert np.abs(tracks.boxes - scene.labels.boxes).mean() < 2


def test_it_tunes_on_a_single_object_for_the_area_under_the_success_plot(tmp_path):
    scene = filmed(tmp_path / "video.mp4", 1, [0])
    blurred = vmtune.make_tracker(EXAMPLE).changed(image_scale=0.2, patch_size=0.5)
    result = vmtune.tune(scene, tracker=blurred, objective="success-auc", steps=False, trials=8, jobs=1)
    assert result.baseline.score < 10
    assert result.tuned.score > 75


@pytest.mark.parametrize("method", ["MOSSE", "KCF", "CSRT"])
def test_boxes_at_the_edge_or_of_a_few_pixels_do_no_harm(method):
    live = vmtune.make_tracker(EXAMPLE).changed(method=method, show_lost=True).make_engine().live(None)
    image = np.random.default_rng(0).integers(0, 256, (120, 160, 3), np.uint8)
    for boxes in ([[-30, -30, 60, 60], [158, 10, 40, 90], [70, 70, 1, 1], [400, 0, 30, 30]], [], []):
        live.look_at(image)
        assert live.update(boxes).ids.tolist() == [1, 2, 3, 4]
