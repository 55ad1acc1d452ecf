import runpy
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
import supervision as sv
from scipy.ndimage import gaussian_filter

import vmtune
from tests.footage.makers import pooling_reid, write_video
from tests.helpers import frames_of, write_scene
from vmtune import Adaptive, BotSort, DeepSort, InputError, Reid, Sort
from vmtune.trackers.core.conditions import Conditions
from vmtune.trackers.core.live import LiveTracker

EXAMPLES = Path(__file__).parents[2] / "examples"
BOX, GREY = [[10, 10, 20, 40]], np.full((120, 160, 3), 90, np.uint8)


@pytest.fixture(scope="module")
def panning(tmp_path_factory):
    """Three coloured squares stand still, and a camera shakes. The first is missed in frames 21 and 22."""
    random = np.random.default_rng(0)
    world = (128 + 400 * gaussian_filter(random.normal(size=(280, 380, 3)), (2, 2, 0))).clip(0, 255)
    places, shifts = [(60, 80), (170, 60), (260, 150)], random.integers(0, 9, (40, 2))
    for (x, y), colour in zip(places, 220 * np.eye(3)):
        world[y : y + 50, x : x + 20] = colour
    rows = [
        [frame, -1, x - dx, y - dy, 20, 50, 0.9 - 0.05 * place]
        for frame, (dx, dy) in enumerate(shifts, 1)
        for place, (x, y) in enumerate(places)
        if place or frame not in (21, 22)
    ]
    scene = vmtune.make_scene(np.array(rows), fps=10, size=(320, 240), length=40)
    folder = write_scene(scene, tmp_path_factory.mktemp("panning") / "scene")
    write_video(folder / "video.mp4", [world[y : y + 240, x : x + 320].astype(np.uint8) for x, y in shifts])
    return folder


def opencv_frames(folder):
    """It fills one image again and again, as a loop that cares for speed does."""
    capture, image = cv2.VideoCapture(str(folder / "video.mp4")), None
    for boxes, scores, _ in frames_of(vmtune.load_scene(folder, analyse=False)):
        image = capture.read(image)[1]
        yield boxes, scores, image


def as_detections(boxes, scores, **more):
    return sv.Detections(
        sv.xywh_to_xyxy(np.array(boxes, float).reshape(-1, 4)), confidence=np.array(scores), **more
    )


def assert_same(results, tracks):
    assert len(tracks) > 100
    assert [len(own) for own in results] == np.diff(tracks.start).tolist()
    np.testing.assert_array_equal(
        np.concatenate([own.tracker_id for own in results]), tracks.ids[tracks.identity]
    )
    boxes = sv.xyxy_to_xywh(np.concatenate([own.xyxy for own in results]))
    np.testing.assert_allclose(boxes, tracks.boxes, atol=1e-6)


@pytest.mark.parametrize("tracker", [Adaptive(), Adaptive(delay=0.5), BotSort(), DeepSort()], ids=str)
def test_a_loop_over_opencvs_frames_gives_the_tracks_of_the_video(panning, tracker):
    live = tracker.live(fps=10)
    results = [live.update(as_detections(*rest), frame=image) for *rest, image in opencv_frames(panning)]
    assert_same([*results, *live.flush()][live.delay :], vmtune.track(panning, tracker))


@pytest.mark.parametrize("model", ["colour", "onnx"])
def test_frames_give_the_embeddings_and_motion_that_tuning_saw(panning, tmp_path, monkeypatch, model):
    reid = Reid(str(pooling_reid(tmp_path / "reid.onnx")), order="bgr") if model == "onnx" else Reid()
    scene, given, update = vmtune.embed(panning, reid), [], LiveTracker.update
    monkeypatch.setattr(LiveTracker, "update", lambda *own: given.append(own) or update(*own))
    live = DeepSort(follow_camera=True, tuned_for=Conditions.of(scene)).live()
    for boxes, scores, image in opencv_frames(panning):
        live.update(boxes, scores, frame=image)
    np.testing.assert_allclose(
        np.concatenate([own[3] for own in given]), scene.detections.embeddings, atol=1e-6
    )
    np.testing.assert_array_equal([own[5] for own in given], scene.camera_motion)
    assert np.abs(scene.camera_motion[:, :, 2]).max() > 5


def test_only_a_tracker_that_uses_them_gets_embeddings_and_motion(monkeypatch):
    calls, update = [], LiveTracker.update
    monkeypatch.setattr(LiveTracker, "look_at", lambda _, image: calls.append(image.shape), raising=False)
    monkeypatch.setattr(LiveTracker, "update", lambda *own: calls.append(own[3:]) or update(*own))
    Sort().live().update(BOX, frame=GREY[..., 0])
    assert calls == [(120, 160, 3), (None, None, None)]


def test_the_first_frame_converts_settings_to_its_size():
    tracker = Sort(min_hits=0, min_height=60, tuned_for=Conditions(sizes=[(320, 240)]))
    assert tracker.live().update(BOX).ids.tolist() == []
    assert tracker.live().update(BOX, frame=GREY).ids.tolist() == [1]


@pytest.mark.parametrize("delay", [0, 0.3])
def test_detections_keep_their_fields_and_a_predicted_box_has_blank_ones(delay):
    live, results = Adaptive(min_coast_confidence=0.2, delay=delay).live(fps=10), []
    for frame in range(24):
        data = {
            "class_name": np.array(["flat", "car", "dog"]),
            "frame": np.full(3, frame + 1),
            "tag": [*"abc"],
        }
        boxes = [[0, 0, 0, 9], [200, 50, 40, 40], [10 + frame, 10, 20, 40]]
        found = as_detections(boxes, [0.5, 0.9, 0.8], class_id=np.array([0, 2, 16]), data=data)
        found.mask, found.metadata = np.ones((3, 4, 4), bool), {"camera": "gate"}
        results.append(live.update(found[:2] if frame == 20 else found))
        assert found.tracker_id is None
    assert [len(own) for own in results[: live.delay]] == [0] * live.delay
    seen, missed = (own[np.argsort(own.class_id)] for own in [*results, *live.flush()][live.delay :][19:21])
    assert (seen.confidence.tolist(), seen["frame"].tolist(), seen["tag"]) == (
        [0.9, 0.8],
        [20, 20],
        ["b", "c"],
    )
    assert (missed.confidence.tolist(), missed["frame"].tolist(), missed["tag"]) == (
        [0.9, 0],
        [21, 0],
        ["b", None],
    )
    for own in (seen, missed):
        assert (own.class_id.tolist(), own["class_name"].tolist()) == ([2, 16], ["car", "dog"])
        assert (own.tracker_id.tolist(), own.metadata) == (seen.tracker_id.tolist(), {"camera": "gate"})
    assert missed.mask.any(axis=(1, 2)).tolist() == [True, False]


def test_empty_and_bare_detections():
    live = Sort(min_hits=0).live()
    assert live.update(sv.Detections.empty(), frame=GREY).tracker_id.tolist() == []
    tracked = live.update(sv.Detections(np.array([[1, 2, 30, 40]])))
    assert (tracked.tracker_id.tolist(), tracked.confidence, tracked.class_id) == ([1], None, None)


def test_a_users_tracks_take_the_fields_of_the_detections_under_them(tmp_path):
    (tmp_path / "mine.py").write_text(
        "class Mine:\n    def update(self, boxes, scores, embeddings):\n"
        "        return dict(enumerate(boxes[::-1] + 1))\n"
    )
    live = vmtune.make_tracker(f"{tmp_path}/mine.py:Mine").live()
    tracked = live.update(as_detections([*BOX, [90, 9, 30, 30]], [0.6, 0.7], class_id=np.array([4, 4])))
    assert (tracked.confidence.tolist(), tracked.class_id.tolist()) == ([0.7, 0.6], [4, 4])
    with pytest.raises(InputError, match="cannot be saved"):
        live.save(tmp_path / "state")
    assert not (tmp_path / "state").exists()


@pytest.mark.parametrize(
    ("embedder", "arguments", "cause"),
    [
        (None, {}, "needs embeddings.*frame="),
        (None, {"frame": GREY / 255}, "float64.*BGR image"),
        (None, {"frame": GREY.T}, r"shape \(3, 160, 120\)"),
        (None, {"scores": GREY}, "frame=image"),
        ({"model": "given"}, {"frame": GREY}, "'given'.*embeddings="),
        ({"model": "colour", "digest": "1"}, {"frame": GREY}, "another version"),
        ({"model": "gone.onnx", "digest": "1"}, {"frame": GREY}, "gone.onnx: no such file"),
    ],
)
def test_what_is_missing_is_named_and_the_frame_does_not_count(embedder, arguments, cause):
    live = DeepSort(tuned_for=Conditions(embedder=embedder)).live()
    with pytest.raises(InputError, match=cause):
        live.update(as_detections(BOX, [0.9]), **arguments)
    assert live.update(BOX, embeddings=[[1.0]]).frame == 1


def test_adaptive_goes_on_with_colours_where_its_model_is_gone(caplog):
    live = Adaptive(tuned_for=Conditions(embedder={"model": "gone.onnx"})).live(fps=10)
    assert live.update(BOX, frame=GREY).frame == 1
    assert "going on with the frames' colours" in caplog.text


@pytest.mark.parametrize("tracker", [Adaptive(delay=0.5), BotSort()], ids=str)
def test_a_restart_in_a_loop_over_frames_changes_nothing(panning, tmp_path, tracker):
    live, results = tracker.live(fps=10), []
    for frame, (boxes, scores, image) in enumerate(opencv_frames(panning), 1):
        names = {"class_name": np.full(len(boxes), "post")}
        results.append(
            live.update(
                as_detections(boxes, scores, class_id=np.full(len(boxes), 3), data=names), frame=image
            )
        )
        if frame in (2, 21, 40):
            live.save(tmp_path / "state")
            live = tracker.live(fps=10).restore(tmp_path / "state")
    results = [*results, *live.flush()][live.delay :]
    assert_same(results, vmtune.track(panning, tracker))
    assert sorted(results[-1].confidence.round(2)) == [0.8, 0.85, 0.9]
    assert (results[-1].class_id.tolist(), results[-1]["class_name"].tolist()) == ([3] * 3, ["post"] * 3)


def test_arrays_import_no_other_library():
    code = "import sys, vmtune; vmtune.Sort().live(); vmtune.for_ultralytics; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"supervision", "ultralytics", "torch", "cv2"} & {*loaded.split()}


def test_the_supervision_example(panning, tmp_path):
    found = (as_detections(*own[:2], class_id=np.zeros(len(own[0]), int)) for own in opencv_frames(panning))
    annotate = runpy.run_path(EXAMPLES / "with_supervision.py")["annotate"]
    annotate(lambda _: next(found), str(panning / "video.mp4"), str(tmp_path / "out.mp4"))
    drawn, plain = ([*vmtune.footage.frames(path)] for path in (tmp_path / "out.mp4", panning / "video.mp4"))
    assert len(drawn) == 40
    assert (np.abs(drawn[-1].astype(int) - plain[-1]).max(axis=2) > 60).sum() > 1000


def test_the_opencv_example(tmp_path, capsys):
    images = np.repeat(GREY[None], 30, axis=0)
    for frame in range(8, 30):
        images[frame, 40:80, 5 * frame - 30 : 5 * frame - 10] = 255, 0, 0
    main = runpy.run_path(EXAMPLES / "with_opencv.py")["main"]
    for _ in range(2):
        main(str(write_video(tmp_path / "clip.mp4", images)), str(tmp_path / "state"))
    lines = capsys.readouterr().out.splitlines()
    assert (lines[29], lines[59]) == (
        "30 [2]",
        "60 [2]",
    )  # the whole first frame counts as moving, and takes id 1
