import runpy
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import vmtune
from tests.helpers import frames_of, write_scene
from tests.walkthroughs import walk_through
from vmtune.configs.files import config_text
from vmtune.simulation.rendering import render
from vmtune.trackers.core.conditions import Conditions

ultralytics = pytest.importorskip(
    "ultralytics", reason="needs Ultralytics, which has an environment of its own"
)
torch = pytest.importorskip("torch")
Results = import_module("ultralytics.engine.results").Results

IMAGE, PERSON = np.zeros((64, 64, 3), np.uint8), [[10, 10, 30, 50, 0.9, 0]]


@pytest.fixture
def planned(monkeypatch):
    """The rows that the detector is to find, for each frame in turn."""
    plan, predictor = [], import_module("ultralytics.models.yolo.detect").DetectionPredictor

    def postprocess(self, _, __, images, **___):
        return [
            Results(
                image,
                path=path,
                names=self.model.names,
                boxes=torch.tensor(plan.pop(0)).float().reshape(-1, 6),
            )
            for image, path in zip(images, self.batch[0])
        ]

    monkeypatch.setattr(predictor, "inference", lambda self, images, *_, **__: images)
    monkeypatch.setattr(predictor, "postprocess", postprocess)
    return plan


@pytest.fixture
def model():
    return ultralytics.YOLO("yolo11n.yaml")


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    """Its boxes are whole pixels, which single precision keeps."""
    scene = vmtune.simulate(seed=2, seconds=4, people=5)
    found = replace(scene.detections, embeddings=None, boxes=scene.detections.boxes.round())
    folder = write_scene(replace(scene, detections=found), tmp_path_factory.mktemp("filmed") / "square")
    render(scene, folder / "video.mp4")
    (folder / "best.yaml").write_text(config_text(vmtune.Adaptive(tuned_for=Conditions(fps=scene.fps))))
    return folder


def rows_of(folder):
    for boxes, scores, _ in frames_of(vmtune.load_scene(folder, analyse=False)):
        yield np.column_stack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:], scores, 0 * scores])


def ids_in(results):
    return [own.boxes.id.int().tolist() if len(own.boxes) else [] for own in results]


def ids_of(tracks):
    return [tracks.ids[tracks.identity[tracks.rows_of(frame)]].tolist() for frame in range(tracks.length)]


def test_the_example_gives_the_ids_of_track(filmed, planned, capsys):
    planned += rows_of(filmed)
    main = runpy.run_path(Path(__file__).parents[2] / "examples/with_ultralytics.py")["main"]
    main("yolo11n.yaml", str(filmed / "video.mp4"), str(filmed / "best.yaml"))
    expected = ids_of(vmtune.track(filmed, config=filmed / "best.yaml"))
    assert capsys.readouterr().out.splitlines()[-len(expected) :] == [*map(str, expected)]
    assert sum(map(len, expected)) > 100


def test_the_walk_through_from_a_video(cli, planned, model):
    scene = vmtune.simulate(seed=2, seconds=12, people=5)
    folder = write_scene(scene, Path("square"))
    render(scene, Path("clip.mp4"))
    model.save("yolo11n.pt")
    planned += [*rows_of(folder), *rows_of(folder)]
    printed, names = walk_through("Ultralytics", cli)
    assert "Expected gain on new footage" in printed
    assert not planned
    assert set(ids_in([names["result"]])[0]) <= set(range(1, 2 * len(scene.labels.ids)))
    assert names["result"].boxes.is_track


def test_model_track_gives_the_boxes_of_track_on_each_call(filmed, planned, model):
    tracker = vmtune.DeepSort()
    tracks = vmtune.track(filmed, tracker)
    corners = np.hstack([tracks.boxes[:, :2], tracks.boxes[:, :2] + tracks.boxes[:, 2:]])
    for batch in (1, 4):
        planned += rows_of(filmed)
        results = model.track(
            filmed / "video.mp4", tracker=vmtune.for_ultralytics(tracker), imgsz=64, batch=batch
        )
        assert ids_in(results) == ids_of(tracks)
        found = np.concatenate([own.boxes.xyxy for own in results])
        np.testing.assert_allclose(found, corners.clip(0, results[0].orig_shape[::-1] * 2), atol=1e-3)


def test_a_persisting_loop_with_empty_frames_and_predicted_boxes(planned, model):
    tracker, dog = vmtune.Sort(min_hits=0, max_age=5, max_coast=5), [[40, 5, 60, 25, 0.8, 16]]
    planned += [PERSON] * 15 + [[], dog, PERSON + dog]
    results = [
        model.track(IMAGE, persist=True, tracker=vmtune.for_ultralytics(tracker), imgsz=64)[0]
        for _ in range(18)
    ]
    assert [sorted(ids) for ids in ids_in(results[14:])] == [[1], [], [1, 2], [1, 2]]
    coasting = sorted(results[16].boxes.data[:, 4:].tolist())
    np.testing.assert_allclose(coasting, [[1, 0, 0], [2, 0.8, 16]], atol=1e-6)
    planned.append(dog)
    assert ids_in(model.track(IMAGE, persist=False, tracker=vmtune.for_ultralytics(tracker), imgsz=64)) == [
        [1]
    ]


def test_a_frame_without_tracks_has_no_boxes(planned, model):
    planned.append([[10, 10, 30, 50, 0.2, 0]])
    assert len(model.track(IMAGE, tracker=vmtune.for_ultralytics(vmtune.ByteTrack()), imgsz=64)[0].boxes) == 0


def test_a_delay_is_refused_at_once():
    with pytest.raises(vmtune.InputError, match="cannot use a delay"):
        vmtune.for_ultralytics(vmtune.Adaptive(delay=1), fps=10)


def test_results_go_through_the_live_tracker_with_a_delay_and_a_restart(filmed, planned, model, tmp_path):
    planned += rows_of(filmed)
    tracker, found = (
        vmtune.read_config(filmed / "best.yaml").changed(delay=0.4),
        model.predict(filmed / "video.mp4", imgsz=64),
    )
    live = tracker.live()
    results = [*map(live.update, found[:30])]
    live.save(tmp_path / "state")
    live = tracker.live().restore(tmp_path / "state")
    results = [*results, *map(live.update, found[30:]), *live.flush()][live.delay :]
    assert ids_in(results) == ids_of(vmtune.track(filmed, tracker))
    assert results[-1].orig_img is found[-1].orig_img
    assert results[28].plot().shape == found[0].orig_img.shape
    with pytest.raises(vmtune.InputError, match=r"results\[0\]"):
        tracker.live().update(found)


def test_masks_and_keypoints_follow_their_boxes():
    boxes = torch.tensor([[0, 0, 9, 9, 0.05, 0], *PERSON])
    masks, points = torch.arange(2.0)[:, None, None].expand(2, 64, 64), torch.arange(12.0).reshape(2, 2, 3)
    result = Results(IMAGE, path="", names={0: "person"}, boxes=boxes, masks=masks, keypoints=points)
    tracked = vmtune.Sort(min_hits=0, min_score=0.5).live().update(result)
    assert (tracked.boxes.id.tolist(), tracked.masks.data.mean().item()) == ([1], 1)
    assert tracked.keypoints.data.tolist() == points[1:].tolist()
    with pytest.raises(vmtune.InputError, match="upright boxes"):
        vmtune.Sort().live().update(Results(IMAGE, path="", names={0: "person"}, probs=torch.ones(1)))
