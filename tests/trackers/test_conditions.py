"""Settings mean one thing everywhere."""

from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
import yaml

import vmtune
from tests.helpers import frames_of, write_scene
from vmtune.loading import find_scenes
from vmtune.trackers.core.conditions import Conditions

QUICK = {"trials": 33, "split": "none"}


def rescored(scene, scores):
    return replace(scene, detections=replace(scene.detections, scores=scores))


def live_boxes(live, scene):
    return sum(len(live.update(*frame).ids) for frame in frames_of(scene))


@pytest.fixture(scope="module")
def tuned(scene):
    return vmtune.tune(scene, tracker="bytetrack", **QUICK).best


@pytest.mark.parametrize("scale", [15, 0.5])
def test_a_partial_config_gives_the_same_boxes_in_track_live_and_as_a_baseline(scene, tmp_path, scale):
    odd, config = rescored(scene, scale * scene.detections.scores), tmp_path / "c.yaml"
    config.write_text("tracker: bytetrack\nparameters: {max_age: 45, birth_score: 0.3, high_score: 0.3}")
    expected = vmtune.ByteTrack(max_age=45, birth_score=0.3, high_score=0.3)
    assert vmtune.tune(odd, baseline=config, trials=1, split="none").best == expected
    boxes = live_boxes(vmtune.read_config(config).live(), odd)
    assert len(vmtune.track(odd, config=config)) == len(vmtune.track(odd, expected)) == boxes > 0


def test_a_config_of_botsort_gains_no_appearance_or_camera_from_the_scene(scene, tmp_path):
    (tmp_path / "c.yaml").write_text("tracker: botsort")
    moving = replace(scene, camera_motion=np.tile([[1.0, 0, 30], [0, 1, 0]], (scene.length, 1, 1)))
    baseline = vmtune.tune(moving, baseline=tmp_path / "c.yaml", trials=1, split="none").best
    assert (baseline.max_cosine, baseline.follow_camera) == (None, False)
    assert len(vmtune.track(moving, config=tmp_path / "c.yaml")) == live_boxes(vmtune.BotSort().live(), scene)


def test_without_scores_no_threshold_is_tuned(scene):
    even = rescored(scene, np.ones(len(scene.detections)))
    result = vmtune.tune(even, tracker="bytetrack", target="ultralytics", **QUICK)
    assert set(result.ranges) == {"track_buffer", "match_thresh"}
    assert len(result.best.track(scene)) > 0.8 * len(scene.labels)


def test_a_change_that_alters_no_track_is_undone(scene):
    """Every score is 0.7 or more, so the footage says nothing of weak boxes."""
    strong = rescored(scene, 0.7 + 0.3 * scene.detections.scores)
    result = vmtune.tune(strong, tracker="bytetrack", fix={"high_score": 0.6}, sampler="cmaes-peak", **QUICK)
    tried = max(result.trials, key=lambda trial: trial.score).tracker
    assert tried.min_iou_weak != result.best.min_iou_weak == 0.5
    np.testing.assert_array_equal(tried.track(strong).boxes, result.best.track(strong).boxes)


@pytest.mark.parametrize("scale", [100, 0.01, 0.5])
def test_another_score_scale_is_refused_by_name(tuned, scale):
    other = vmtune.simulate(seed=5)
    other = rescored(other, scale * other.detections.scores)
    for use in (lambda: vmtune.track(other, tuned), lambda: live_boxes(tuned.live(), other)):
        with pytest.raises(vmtune.InputError, match="score thresholds were tuned on scores from"):
            use()
    assert len(vmtune.track(other, vmtune.Sort(tuned_for=tuned.tuned_for))) > 0


def test_a_search_from_another_score_scale_leaves_the_thresholds_behind(scene):
    earlier = vmtune.tune(rescored(scene, 100 * scene.detections.scores), tracker="bytetrack", **QUICK)
    baseline = vmtune.tune(scene, start=earlier, trials=1, split="none").best
    assert (baseline.birth_score, baseline.min_iou) == (0.7, earlier.best.min_iou)


def test_no_real_scene_is_refused_for_the_scale_of_its_own_other_half(shared):
    for files in find_scenes([shared / "scenes", shared / "domains"]):
        scene = vmtune.load_scene(replace(files, embeddings=None), labels=False, analyse=False)
        halves = scene.clip(0, scene.length // 2), scene.clip(scene.length // 2, scene.length)
        for one, other in permutations(map(Conditions.of, halves)):
            assert one.score_conflict(other) is None, files.name


def test_times_and_heights_are_converted(scene, tuned):
    settings = tuned.changed(max_age=30, max_coast=0, min_height=40.0)
    converted = settings.converted_to(Conditions(fps=(2 * scene.fps,), sizes=((1920, 1080),)))
    assert (converted.max_age, converted.max_coast, converted.min_height) == (60, 0, 80)
    other = replace(scene, fps=2 * scene.fps, size=(1920, 1080))
    boxes = live_boxes(settings.live(fps=other.fps, size=other.size), scene)
    assert len(vmtune.track(other, settings)) == len(converted.track(scene)) == boxes


def test_an_assumed_rate_and_a_fleets_own_rates_convert_nothing(scene, tuned):
    assert tuned.converted_to(Conditions.of(replace(scene, fps=30, fps_is_assumed=True))) == tuned
    slow = replace(vmtune.simulate(seed=3, seconds=5), fps=5)
    shared = vmtune.tune([scene, slow], **QUICK).best
    assert shared.converted_to(Conditions.of(slow)) == shared.converted_to(Conditions.of(scene)) == shared


def test_a_config_for_one_class_tracks_only_that_class(cli, refused, scene, tmp_path):
    folder, found = write_scene(replace(scene, labels=None), tmp_path / "s"), scene.detections
    classes = (found.boxes[:, 0] > 480).astype(int)
    lines = (folder / "det/det.txt").read_text().splitlines()
    rows = (f"{line},{number},{['person', 'car'][number]}\n" for line, number in zip(lines, classes))
    (folder / "det/det.txt").write_text("frame,id,x,y,w,h,score,class_id,class_name\n" + "".join(rows))
    cli(
        "tune",
        folder,
        "--class",
        "person",
        "--tracker",
        "sort",
        "--trials",
        2,
        "--split",
        "none",
        "--out",
        "run",
    )
    recorded = yaml.safe_load(Path("run/best.yaml").read_text())["tuned_for"]
    assert (recorded["class"], recorded["fps"], recorded["sizes"]) == ("person", [15], [[960, 540]])

    best, loaded = vmtune.read_config("run/best.yaml"), vmtune.load_scene(folder)
    cli("track", folder, "--config", "run/best.yaml", "--out", "t.txt")
    written, tracks = vmtune.read_tracks("t.txt", scene.length), best.track(loaded)
    assert ({*written.classes}, written.class_names[0], len(written)) == ({0}, "person", len(tracks))
    assert not classes[tracks.source[tracks.source >= 0]].any()
    live = best.live()
    for frame in range(scene.length):
        rows = found.rows_of(frame)
        shown = live.update(found.boxes[rows], found.scores[rows], classes=classes[rows])
        assert (
            shown.detections.tolist()
            == np.maximum(tracks.source[tracks.rows_of(frame)] - rows.start, -1).tolist()
        )
    assert "class person, not for car" in refused(
        "track", folder, "--class", "car", "--config", "run/best.yaml", "--out", "t.txt"
    )


def test_following_a_camera_that_is_not_given_is_said_once(scene, caplog):
    live_boxes(vmtune.Sort(follow_camera=True).live(), scene)
    assert caplog.text.count("no camera_motion") == 1


def test_a_key_that_a_config_gives_twice_is_refused(tmp_path):
    (tmp_path / "c.yaml").write_text("tracker: sort\nparameters:\n  max_age: 3\n  max_age: 30")
    with pytest.raises(vmtune.InputError, match="given twice"):
        vmtune.read_config(tmp_path / "c.yaml")
