"""Camera compensation, `conf` and clipping, as the libraries' own loops have them."""

from dataclasses import replace

import numpy as np
import pytest

import vmtune
from studies.parity import both_ways
from tests.libraries.test_direct import installed
from vmtune.loading import find_scenes
from vmtune.targets import warps
from vmtune.targets.replay import images_of, takes_model_track

COMPENSATED = {
    "tracktrack": ("tracktrack", "ultralytics", {}, {"gmc_method": "none"}),
    "ultralytics": ("botsort", "ultralytics", {}, {"gmc_method": "none"}),
    "deepocsort": ("deepocsort", "ultralytics", {"gmc_method": "sparseOptFlow"}, {"gmc_method": "none"}),
    "boxmot": ("botsort", "boxmot", {"use_cmc": True}, {"use_cmc": False}),
    "trackers": ("botsort", "trackers", {"enable_cmc": True}, {"enable_cmc": False}),
    "mcbyte": ("mcbyte", "trackers", {}, {"enable_cmc": False}),
}


@pytest.fixture(params=COMPENSATED)
def on_and_off(request):
    name, target, on, off = COMPENSATED[request.param]
    if (tracker := installed(name, target)).library.installed_version() is None:
        pytest.skip(f"needs {target}")
    return tracker.changed(**on), tracker.changed(**off)


def test_the_librarys_warps_hold_the_tracks_and_the_replay_agrees(on_and_off, panned):
    (on, off), scene = on_and_off, vmtune.load_scene(panned, analyse=False)
    (found,) = on.prepared(scene).warps.values()
    np.testing.assert_allclose(found[1:9, 0, 2], [14] * 4 + [-14] * 4, atol=3)
    assert (
        vmtune.evaluate(scene, on.track(scene))["IDF1"]
        > 90
        > 60
        > vmtune.evaluate(scene, off.track(scene))["IDF1"]
    )
    assert takes_model_track(on, scene) == (on.target == "ultralytics")
    assert both_ways(on, scene)[1].share == 1


def test_the_live_loop_has_the_same_warps(on_and_off, panned):
    tracker, scene = on_and_off[0], vmtune.load_scene(panned, analyse=False)
    live, images = tracker.live(), images_of(scene, is_read=True)
    found = scene.detections
    shown = [
        live.update(found.boxes[rows], found.scores[rows], frame=image).boxes
        for rows, image in zip(map(found.rows_of, range(scene.length)), images)
    ]
    np.testing.assert_allclose(np.vstack(shown), tracker.track(scene).boxes, atol=1e-3)


def test_warps_are_estimated_once_for_all_trials_folds_and_runs(panned, monkeypatch):
    made, real = [], warps.warp_estimator
    monkeypatch.setattr(warps, "warp_estimator", lambda *given: made.append(given) or real(*given))
    tracker = installed("botsort", "trackers").changed(enable_cmc=True)
    for _ in range(2):
        result = vmtune.tune(panned, tracker=tracker, trials=5, split="holdout", jobs=1)
        assert result.held_out.baseline > 90
    assert len(made) == 1


def test_strided_warps_span_the_skipped_frames(panned):
    scene = vmtune.load_scene(replace(find_scenes([panned])[0], stride=2), analyse=False)
    (found,) = installed("botsort", "trackers").changed(enable_cmc=True).prepared(scene).warps.values()
    np.testing.assert_allclose(found[:5, 0, 2], [0, 0, 28, 0, 28], atol=1.5)


@pytest.mark.parametrize("values", [{"conf": 0.45}, {"track_low_thresh": 0.0, "track_high_thresh": 0.05}])
def test_conf_and_clipping_are_those_of_model_track(rough, values):
    pytest.importorskip("ultralytics")
    scene = replace(rough, size=(rough.size[0] - 10, rough.size[1] - 10), camera_motion=None)
    tracker = vmtune.make_tracker("bytetrack", "ultralytics").changed(**values)
    assert takes_model_track(tracker, scene)
    assert both_ways(tracker, scene)[1].share == 1


def test_a_smaller_copy_of_the_video_gives_warps_in_the_boxes_pixels(panned):
    tracker, scene = (
        installed("botsort", "trackers").changed(enable_cmc=True),
        vmtune.load_scene(panned, analyse=False),
    )
    doubled = replace(
        scene, size=(640, 384), detections=replace(scene.detections, boxes=2 * scene.detections.boxes)
    )
    assert next(iter(tracker.prepared(doubled).warps.values()))[1, 0, 2] == pytest.approx(28, abs=2)
    live, found = tracker.live(size=doubled.size), doubled.detections
    for frame, image in enumerate(images_of(scene.clip(0, 9), is_read=True)):
        shown = live.update(found.boxes[found.rows_of(frame)], frame=image)
    assert sorted(shown.ids) == [1, 2, 3]
