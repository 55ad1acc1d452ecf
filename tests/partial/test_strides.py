"""Frames that the detector skipped are not empty."""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest

import vmtune
from tests.helpers import frames_of, write_scene
from vmtune.scene.stepping import stepped

FRAMES = np.arange(180)


def rows_of(boxes, frames=None):
    ids = boxes.ids[boxes.identity] if hasattr(boxes, "ids") else -np.ones(len(boxes))
    scores = getattr(boxes, "scores", np.ones(len(boxes)))
    return np.column_stack([boxes.frames + 1 if frames is None else frames, ids, boxes.boxes, scores])


def detected_on(scene, frames):
    return scene.detections.where(frames[scene.detections.frames])


@pytest.mark.parametrize("tracker", [vmtune.Sort(), vmtune.ByteTrack(), vmtune.Adaptive()])
def test_a_tracker_steps_as_it_would_live_on_the_detected_frames(scene, tracker):
    loaded = vmtune.make_scene(rows_of(detected_on(scene, FRAMES % 3 == 2)), fps=15, length=180)
    tracks, live = tracker.track(loaded), tracker.live(fps=5)
    for frame, given in [*enumerate(frames_of(loaded))][2::3]:
        shown = live.update(*given)
        np.testing.assert_allclose(tracks.boxes[tracks.rows_of(frame)], shown.boxes, atol=1e-3)
        for later in range(frame + 1, min(frame + 3, 180)):
            assert (
                tracks.identity[tracks.rows_of(later)].tolist()
                == tracks.identity[tracks.rows_of(frame)].tolist()
            )


def test_boxes_are_carried_without_seeing_the_future():
    lefts = [0, 8, 16, 24, 32, 40, 48, 40, 32]
    rows = [[4 * step + 1, -1, left + 100, 50, 100, 200, 0.9] for step, left in enumerate(lefts)]
    scene = vmtune.make_scene(np.array(rows), fps=20)
    online, offline = (vmtune.Sort(min_hits=1, max_gap=gap).track(scene).boxes[24:29, 0] for gap in (0, 1))
    assert (np.diff(online[:4]) > 1).all()
    np.testing.assert_allclose(offline, np.linspace(offline[0], offline[4], 5), atol=2e-3)


@pytest.mark.parametrize(
    ("frames", "stride"),
    [(FRAMES % 4 == 1, 4), (FRAMES * 2 % 5 < 2, 2.5), (np.random.default_rng(0).random(180) < 0.6, 1.7)],
)
def test_even_and_uneven_strides_are_noticed(scene, frames, stride):
    loaded = vmtune.make_scene(rows_of(detected_on(scene, frames)), rows_of(scene.labels), fps=15, length=180)
    assert loaded.stride == pytest.approx(stride, abs=0.15)
    assert loaded.detected[frames].all()
    assert vmtune.evaluate(loaded, vmtune.Adaptive())["IDF1"] > 75


@pytest.mark.parametrize(("first", "with_labels"), [(0, False), (0, True), (3, True)])
def test_renumbered_frames_go_back_to_their_places(scene, first, with_labels):
    found = detected_on(scene, first == FRAMES % 4)
    labels, rows = rows_of(scene.labels) if with_labels else None, rows_of(found, found.frames // 4 + 1)
    loaded = vmtune.make_scene(rows, labels, fps=15, length=180)
    np.testing.assert_array_equal(loaded.detections.start, found.start)
    assert vmtune.make_scene(rows, fps=15, length=180, stride=1).detections.frames.max() == 44


def test_detections_that_stop_half_way_stay_where_the_labels_say(scene):
    found = detected_on(scene, FRAMES < 90)
    loaded = vmtune.make_scene(rows_of(found), rows_of(scene.labels), fps=15, length=180)
    np.testing.assert_array_equal(loaded.detections.start, found.start)


def test_a_stated_stride_thins_and_settings_know_its_rate(folder, cli):
    cli("tune", folder, "--stride", 3, "--tracker", "sort", "--trials", 18, "--split", "none", "--out", "run")
    assert vmtune.read_config("run/best.yaml").tuned_for.fps == (5,)


def test_tracks_of_the_same_stride_are_carried_too(scene, tmp_path):
    folder = write_scene(replace(scene, detections=detected_on(scene, FRAMES % 3 == 0)), tmp_path / "square")
    for name, tracks in (
        ("own", scene.labels.where(scene.labels.frames % 3 == 0)),
        ("renumbered", scene.labels.on_frames(FRAMES[::3])),
    ):
        vmtune.write_tracks(tracks, tmp_path / f"{name}.txt")
        assert vmtune.evaluate(folder, tmp_path / f"{name}.txt")["IDF1"] > 95


def test_the_cameras_motion_is_composed(scene):
    random = np.random.default_rng(0)
    motion = np.eye(2, 3) + random.normal(0, 0.05, (180, 2, 3))
    own = replace(scene, camera_motion=motion, detections=detected_on(scene, FRAMES % 3 == 0))
    squares = [np.vstack([one, [0, 0, 1]]) for one in motion[4:7]]
    composed = stepped(replace(own, stride=3, detected=FRAMES % 3 == 0)).camera_motion[2]
    np.testing.assert_allclose(composed, (squares[2] @ squares[1] @ squares[0])[:2])


@pytest.mark.parametrize("with_labels", [True, False])
def test_the_table_of_strides(scene, with_labels):
    rows = vmtune.strides(scene if with_labels else replace(scene, labels=None), "bytetrack")
    assert [(row.stride, row.fps) for row in rows[:3]] == [(1, 15), (2, 7.5), (3, 5)]
    assert rows[0].loss == 0 < 10 < rows[-1].loss
    assert rows[0].is_estimated != with_labels
    if with_labels:
        assert rows[0].idf1 == pytest.approx(vmtune.evaluate(scene, vmtune.ByteTrack())["IDF1"])


START = datetime(2026, 5, 1, 8, 30)
STAMPS = {
    "time": lambda seconds: f"{seconds:.4f}",
    "timestamp": lambda seconds: round(1_780_000_000_000 + 1000 * seconds),
    "timestamp_ns": lambda seconds: round(1e9 * seconds),
    "pts": lambda seconds: round(1000 * seconds),
    "Time (ms)": lambda seconds: f"{1000 * seconds:.1f}",
    "t": lambda seconds: f"0:{seconds:06.3f}",
    "datetime": lambda seconds: (START + timedelta(seconds=seconds)).isoformat(timespec="milliseconds"),
    "": lambda seconds: f"{1_780_000_000 + seconds:.3f}",
}


@pytest.mark.parametrize("fps", [15, None])
@pytest.mark.parametrize("heading", STAMPS)
def test_timestamps_give_the_frames(scene, tmp_path, heading, fps):
    labels = scene.labels.where(scene.labels.frames > 2)  # they must count from the detections' first time
    for name, boxes in (("det", scene.detections), ("gt", labels)):
        lines = [f"{heading},id,left,top,width,height,score"] * bool(heading)
        lines += [
            ",".join(map(str, [STAMPS[heading]((row[0] - 1) / 15), *row[1:]])) for row in rows_of(boxes)
        ]
        (tmp_path / f"{name}.csv").write_text("\n".join(lines))
    loaded = vmtune.make_scene(tmp_path / "det.csv", tmp_path / "gt.csv", fps=fps)
    assert loaded.fps == pytest.approx(15, abs=0.01)
    np.testing.assert_array_equal(loaded.detections.start, scene.detections.start)
    np.testing.assert_array_equal(loaded.labels.start, labels.start)


@pytest.mark.parametrize(
    ("times", "fps", "cause"),
    [
        ([1, 2, 3], None, "may count frames or seconds"),
        (np.arange(20) / 50, 10, "more times than there are frames"),
    ],
)
def test_unclear_times_are_refused(times, fps, cause):
    box = {name: np.full(len(times), 50) for name in ("left", "top", "width", "height")}
    with pytest.raises(vmtune.InputError, match=cause):
        vmtune.make_scene({"time": times} | box, fps=fps)
