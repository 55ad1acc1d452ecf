"""Each family of detector gets its own library's input, and its boxes are read as that library reads them."""

import json
from pathlib import Path

import numpy as np
import pytest
from pydantic import TypeAdapter

from tests.footage.makers import IMAGENET, detr, pooling_reid, red_detector, write_video
from vmtune import Detector, InputError, Reid
from vmtune.footage import models
from vmtune.footage.decoding import Picture
from vmtune.footage.detector import OnnxDetector
from vmtune.footage.fitting import resize_bilinear

RED = np.full((64, 128, 3), (255, 0, 0), np.uint8)


@pytest.fixture
def model(tmp_path):
    """Makes a model whose table begins with these rows, whatever it is shown."""

    def make(rows, count, *, turned=False, **options):
        table = np.pad(np.array(rows, "f"), ((0, count - len(rows)), (0, 0)))[None]
        return red_detector(
            tmp_path / "m.onnx", [table.transpose(0, 2, 1) if turned else table], slice(0), **options
        )

    return make


def detect(path, **options):
    return OnnxDetector(Detector(path, **options)).detect(Picture.of(RED)).round(3).tolist()


def model_input(path, image=RED, **options):
    detector, fed = OnnxDetector(Detector(path, **options)), []
    run = detector.network._session.run
    detector.network._session.run = lambda names, feed: fed.extend(feed.values()) or run(names, feed)
    detector.detect(Picture.of(image))
    return fed[0][0].transpose(1, 2, 0)


@pytest.mark.parametrize("ending", [[0.9, 1], [0.2, 0.9], [0.2, 0.9, 0.1]])
def test_rtdetr_is_stretched_and_gives_normalised_centres(model, ending):
    path = model([[0.25, 0.5, 0.125, 0.5, *ending], [0.25, 0.5, 0.125, 1.25, *ending]], 10)
    assert detect(path) == [[24, 16, 16, 32, 0.9, 1], [24, -8, 16, 80, 0.9, 1]]
    assert (model_input(path) == [1, 0, 0]).all()


@pytest.mark.parametrize(
    ("names", "classes", "layout", "shape"),
    [
        (("logits", "pred_boxes"), 3, "detr", (666, 1333, 3)),
        (("logits", "pred_boxes"), 2, "hf-rtdetr", (640, 640, 3)),
        (("pred_logits", "pred_boxes"), 91, "rf-detr", (640, 640, 3)),
        (("labels", "dets"), 2, "rf-detr", (640, 640, 3)),
    ],
)
def test_a_detr_gives_logits_and_boxes_apart(tmp_path, names, classes, layout, shape):
    logits = np.full((10, classes), -20.0 if layout == "detr" else -7.0)
    logits[:, -1] = 0 if layout == "detr" else -5  # "no object", or the likeliest of unlikely classes
    logits[4, 1] = np.log(9)
    boxes = np.tile([0.25, 0.5, 0.125, 0.5], (10, 1))
    outputs = dict(zip(names, (logits, boxes))) | {"last_hidden_state": np.ones((10, 256))}
    path = detr(tmp_path / "m.onnx", outputs, mask=layout == "detr")
    assert OnnxDetector(Detector(path)).layout == layout
    assert detect(path) == [[24, 16, 16, 32, 0.9, 1]]
    fed = model_input(path)
    assert fed.shape == shape
    red = [1, 0, 0] if layout == "hf-rtdetr" else ([1, 0, 0] - IMAGENET[0]) / IMAGENET[1]
    assert np.allclose(fed, red, atol=1e-5)


def test_hugging_faces_config_names_the_layout_and_the_classes(tmp_path, model):
    (tmp_path / "onnx").mkdir()
    path = detr(tmp_path / "onnx/model.onnx", {"logits": [[-5, -5, 5]], "pred_boxes": [[0.5] * 4]})
    before = Detector(path).record()
    config = {"model_type": "deformable_detr", "id2label": {"0": "cat", "2": "dog"}}
    (tmp_path / "config.json").write_text(
        json.dumps(config | {"architectures": ["DeformableDetrForObjectDetection"]})
    )
    detector = OnnxDetector(Detector(path))
    assert (detector.layout, detector.names) == ("deformable-detr", ["cat", "1", "dog"])
    assert Detector(path).record() != before
    with pytest.raises(InputError, match="which is not detr"):
        detect(model([[0] * 6], 10), layout="detr")


@pytest.mark.parametrize("end2end", [False, True])
@pytest.mark.parametrize(
    ("metadata", "extra", "box"),
    [
        ({"task": "segment"}, [-3] * 32, [32, 8, 16, 32]),
        ({"task": "pose", "kpt_shape": "[17, 3]"}, [20, 28, 0.99] * 17, [32, 8, 16, 32]),
        ({"task": "obb"}, [np.pi / 2], [24, 16, 32, 16]),
    ],
)
def test_masks_keypoints_and_angles_leave_a_box(model, metadata, extra, box, end2end):
    if end2end:
        start = [20, 28, 8, 16] if metadata["task"] == "obb" else [16, 20, 24, 36]
        path = model([[*start, 0.9, 1, *extra]], 10, names="[a, b]", **metadata)
    else:
        path = model([[20, 28, 8, 16, 0.2, 0.9, *extra]], 84, turned=True, names="[a, b]", **metadata)
    assert detect(path) == [[*box, 0.9, 1]]


def test_yolov5s_masks_are_known_by_their_prototypes_and_a_classifier_is_refused(tmp_path, model):
    table = np.zeros((1, 252, 39), "f")
    table[0, 0] = [20, 28, 8, 16, 0.9, 0, 1, *[-3] * 32]
    path = red_detector(tmp_path / "seg.onnx", [table, np.ones((1, 32, 16, 16), "f")], slice(0))
    assert detect(path) == [[32, 8, 16, 32, 0.9, 1]]
    with pytest.raises(InputError, match="classify model, which gives no boxes"):
        detect(model([[0] * 6], 10, task="classify"))


def test_boxes_in_other_units_than_the_layout_has_are_refused(model):
    with pytest.raises(InputError, match="shares of the image"):
        detect(model([[0.25, 0.5, 0.125, 0.5, 0.9]], 84, turned=True))
    with pytest.raises(InputError, match="in pixels"):
        detect(model([[16, 20, 24, 36, 0.9, 0]], 10), layout="rtdetr")
    assert OnnxDetector(Detector(model([[0] * 6], 10))).layout == "end2end"


@pytest.mark.parametrize(
    ("options", "red", "padding"),
    [
        ({}, [0, 0, 255], 114),
        ({"order": "rgb"}, [255, 0, 0], 114),
        *(
            (options, ([1, 0, 0] - IMAGENET[0]) / IMAGENET[1], (114 / 255 - IMAGENET[0]) / IMAGENET[1])
            for options in ({"layout": "bytetrack"}, {"mean": IMAGENET[0], "std": IMAGENET[1]})
        ),
    ],
)
def test_yolox_takes_raw_bgr_or_normalised_rgb_padded_below(model, options, red, padding):
    fed = model_input(model([[20, 12, 8, 16, 0.9, 1]], 84), **options)
    assert np.allclose(fed[:32], red, atol=1e-5)
    assert np.allclose(fed[32:], padding, atol=1e-5)


def test_a_model_that_may_be_bytetracks_is_refused_until_it_is_named(model, tmp_path, cli, refused):
    path = model([[400, 200, 85, 170, 0.9, 1]], 13566, shape=(1, 3, 608, 1088))
    check = "check", write_video(tmp_path / "a.mp4", [RED]), "--detector", path
    assert "--detector-layout bytetrack" in refused(*check)
    assert "as bytetrack" in cli(*check, "--detector-layout", "bytetrack")
    assert "as yolox" in cli(*check, "--detector-mean", "0.485,0.456,0.406", "--detector-std", "0.22")
    assert "give both" in refused(*check, "--detector-mean", "0.5")
    assert "fixed at 1088x608" in refused(*check, "--detector-size", "640x640")


def test_yolov8_is_clipped_to_the_image_and_yolox_is_not(model):
    in_padding = [30, 4, 8, 8, 0.8]
    assert detect(model([[60, 20, 16, 16, 0.9], in_padding], 84, turned=True)) == [[104, 0, 24, 24, 0.9, 0]]
    assert detect(model([[60, 4, 16, 16, 0.9, 1]], 84)) == [[104, -8, 32, 32, 0.9, 0]]


def test_models_with_the_shape_of_yolox_are_told_from_it(model):
    box, expected = [20, 28, 8, 16], [[32, 8, 16, 32, 0.9, 1]]
    assert detect(model([[*box, 1, 0, 0.9]] + [[*box, 1, 0, 0]] * 83, 84)) == expected  # YOLOv6
    assert detect(model([[*box, 0, 0.9]], 84, names="{0: a, 1: b}")) == expected  # YOLOv8, turned


def test_a_free_input_is_padded_only_to_the_stride(model):
    path = model([[20, 28, 8, 16, 0.9, 0]], 10, shape=(1, 3, "h", "w"), stride="32")
    assert model_input(path, np.zeros((72, 128, 3), np.uint8)).shape == (384, 640, 3)
    assert model_input(path, size=(256, 256)).shape == (128, 256, 3)


@pytest.mark.parametrize("size", [(40, 23), (64, 36), (200, 150), (1, 1)])
def test_frames_are_resized_as_opencv_does(size):
    image = np.random.default_rng(0).integers(0, 256, (72, 128, 3), np.uint8)
    expected = pytest.importorskip("cv2").resize(image, size).astype(int)
    assert np.abs(resize_bilinear(image, *size) - expected).max() <= 1


@pytest.mark.parametrize(
    ("other", "options"), [("CUDA", {}), ("MIGraphX", {}), ("CoreML", {"ModelFormat": "MLProgram"})]
)
def test_an_accelerator_is_preferred_and_the_provider_that_ran_is_named(
    tmp_path, monkeypatch, caplog, other, options
):
    runtime, asked, cpu = models.optional("onnxruntime"), [], "CPUExecutionProvider"
    session, path = runtime.InferenceSession, pooling_reid(tmp_path / "m.onnx")
    monkeypatch.setattr(runtime, "get_available_providers", lambda: [cpu, f"{other}ExecutionProvider"])
    monkeypatch.setattr(runtime, "InferenceSession", lambda *a: asked.append(a[2]) or session(*a[:2], [cpu]))
    models.Network(path, (1, 1)).announce()
    assert f"m.onnx runs on onnxruntime's CPU provider, since {other} did not start" in caplog.text
    monkeypatch.setenv("VMTUNE_PROVIDER", "cpu")
    models.Network(path, (1, 1))
    assert asked == [[(f"{other}ExecutionProvider", options), (cpu, {})], [(cpu, {})]]
    monkeypatch.setenv("VMTUNE_PROVIDER", "TPU")
    with pytest.raises(InputError, match="VMTUNE_PROVIDER"):
        models.Network(path, (1, 1))


def test_check_runs_the_detector(model, tmp_path, cli, refused):
    video = write_video(tmp_path / "a.mp4", [RED] * 4)
    path = model([[20, 28, 8, 16, 0.9, 0], [40, 28, 8, 16, 0, 0.5]], 84, turned=True, names="[person, car]")
    said = cli("check", video, "--detector", path)
    for fact in ("8 boxes, found by m.onnx as yolov8", "0.5 to 0.9", "car", "m.onnx runs on onnxruntime's"):
        assert fact in said
    for options in ((), ("--detector", path, "--detector-score", 0.95)):
        said = cli("check", video, *options)
        assert "there are no detections" in said
        assert "Nothing looks wrong" not in said
    assert "no such file" in refused("check", video, "--detector", "typo.onnx")


def test_check_refuses_the_models_that_other_commands_would(filmed, model, refused):
    assert "no Re-ID model" in refused("check", filmed, "--reid", model([[0] * 6], 10))
    assert "lacks the given embeddings" in refused("check", filmed, "--reid", "given")
    (filmed / "video.mp4").unlink()
    assert "need footage" in refused("check", filmed, "--reid", "colour")
    assert "needs footage" in refused("check", filmed, "--detector", "m.onnx")


def test_stored_choices_load_and_keep_their_records(tmp_path):
    path = str(pooling_reid(tmp_path / "m.onnx"))
    digest = models.model_digest(path)
    stored = {"model": path, "min_score": 0.1, "max_iou": 0.7, "layout": None, "features": 0}
    assert TypeAdapter(Detector).validate_python(stored).record()["digest"] == digest
    assert Detector(path, order="bgr").record()["digest"] != digest
    mean, std = (values.tolist() for values in IMAGENET)
    assert Reid(Path(path)).record() == {
        "model": path,
        "mean": mean,
        "std": std,
        "order": "rgb",
        "size": [128, 256],
        "digest": digest,
    }
