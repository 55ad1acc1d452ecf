"""What is modelled of `model.track`, with or without the library."""

from dataclasses import replace

import numpy as np
import pytest
import yaml
from filterpy.kalman import KalmanFilter

import vmtune
from tests.trackers.scenes import frames_by_track, scene_of, walker
from vmtune.targets.libraries.base import Library
from vmtune.targets.libraries.ultralytics import needed_conf

TRACKTRACK = vmtune.make_tracker("tracktrack", "ultralytics")


def test_tracktrack_is_the_default_and_says_what_it_lacks(scene):
    result = vmtune.tune(scene, target="ultralytics", trials=2, split="none")
    assert result.baseline.tracker == TRACKTRACK
    assert result.caveats == [
        "tracktrack has camera compensation on, but without footage the camera is taken to be still"
    ]


def test_a_warped_filter_equals_filterpy(monkeypatch):
    monkeypatch.setattr(Library, "installed_version", lambda self: None)
    random, count = np.random.default_rng(0), 12
    warps = np.eye(2, 3) + random.normal(0, [0.02, 0.02, 1], (count, 2, 3))
    measured = random.normal([100, 100, 50, 120], 2, (count, 4))
    rows = np.column_stack([np.arange(count) + 1, np.full(count, -1), measured, np.full(count, 0.75)])
    rows[:, 2:4] -= measured[:, 2:] / 2
    oracle, states = KalmanFilter(8, 4), [measured[0]]
    oracle.F, oracle.H, oracle.x = (
        np.eye(8) + np.eye(8, k=4),
        np.eye(4, 8),
        np.append(measured[0], np.zeros(4)),
    )

    def noise(*shares):
        return np.diag(np.outer(shares, np.tile(oracle.x[2:4], 2)).ravel() ** 2)

    oracle.P = noise(1 / 10, 1 / 16)
    for frame in range(1, count):
        linear = np.kron(np.eye(4), warps[frame, :, :2])
        linear[2:4], linear[6:] = np.abs(linear[2:4]), np.abs(linear[6:])
        oracle.x, oracle.P = linear @ oracle.x, linear @ oracle.P @ linear.T
        oracle.x[:2] += warps[frame, :, 2]
        oracle.predict(Q=noise(1 / 20, 1 / 160))
        oracle.update(measured[frame], R=0.25 * noise(1 / 20))
        states.append(oracle.x[:4].copy())
    boxes = (
        TRACKTRACK.changed(min_track_len=1).track(replace(vmtune.make_scene(rows), camera_motion=warps)).boxes
    )
    np.testing.assert_allclose(np.hstack([boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2:]]), states, atol=2e-3)


def test_boxes_are_clipped_to_an_image_of_known_size():
    scene = scene_of(walker(range(6), left=-10))
    assert TRACKTRACK.track(replace(scene, size=None)).boxes[0, 0] == -10
    assert TRACKTRACK.track(replace(scene, size=(640, 480))).boxes[0, 0] == 0


def test_conf_drops_what_the_thresholds_would_keep(scene):
    cut = replace(scene, detections=scene.detections.where(scene.detections.scores > 0.75))
    assert TRACKTRACK.changed(conf=0.75).track(scene).boxes.tolist() == TRACKTRACK.track(cut).boxes.tolist()
    assert len(TRACKTRACK.track(cut)) < len(TRACKTRACK.track(scene))


@pytest.mark.parametrize(
    ("values", "conf"),
    [
        ({}, 0.1),
        ({"track_low_thresh": 0.0567}, 0.056),
        ({"track_high_thresh": 0.05}, 0.049),
        ({"track_low_thresh": 0}, 0.001),
        ({"conf": 0.3}, 0.3),
    ],
)
def test_an_export_names_the_conf_that_it_needs_and_is_read_back_with_it(tmp_path, values, conf):
    tracker, path = TRACKTRACK.changed(**values), tmp_path / "cam.yaml"
    path.write_text(tracker.config_text())
    assert f"conf={conf})" in tracker.library.loading_lines(
        tracker.name, "cam.yaml", tracker.parameter_values()
    )
    assert needed_conf(vmtune.read_config(path).parameter_values()) == conf


def test_a_users_file_with_a_low_threshold_is_cut_at_the_usual_conf(tmp_path):
    (tmp_path / "own.yaml").write_text(
        yaml.safe_dump({"tracker_type": "bytetrack", "track_low_thresh": 0.02})
    )
    assert vmtune.read_config(tmp_path / "own.yaml").conf == 0.1


def test_reid_is_used_with_real_embeddings_and_never_with_colours():
    on = TRACKTRACK.changed(with_reid=True, gmc_method="none", reid_weight=0.8, min_track_len=1)
    scene = scene_of(walker(range(6)), appearance=[0, 0, 0, 1, 1, 1])
    coloured = replace(scene, embedder={"model": "colour"})
    assert frames_by_track(on.track(scene)) == [[0, 1, 2]]
    assert frames_by_track(on.track(coloured)) == [[0, 1, 2, 3, 4, 5]]
    assert (on.caveats(scene), len(on.caveats(coloured))) == ([], 1)
    assert "reid_weight" in on.searched().keys() - TRACKTRACK.searched()
