"""Label Studio's video regions, with the boxes between their key frames."""

import json

import numpy as np
import pytest

import vmtune
from tests.formats.samples import SIZE, as_rows, assert_boxes, key_frame, label_studio
from tests.formats.samples import label_studio_annotation as annotation
from vmtune import InputError, make_scene

BOX = 100, 200, 30, 40


def at(left, **fields):
    return annotation([key_frame(1, left, *BOX[1:], enabled=False)], **fields)


@pytest.fixture
def read(saved, rows):
    return lambda content: make_scene(rows, saved(json.dumps(content), "export.json"), size=SIZE).labels


def test_the_full_export_json_min_and_a_lone_annotation(saved, rows, read):
    rows = rows[3:-3]
    [task] = json.loads(label_studio(rows))
    [own] = task["annotations"]
    values = [result["value"] for result in own["result"]]
    minimal = [{"video": "/data/a.mp4", "id": 1, "box": values, "videoLabels": values}, {"id": 2}]
    for content in ([task, {"id": 2, "annotations": []}], task, minimal, own | {"task": {"id": 1}}):
        labels = read(content)
        assert_boxes(labels, rows)
        assert labels.ids[labels.identity].tolist() == rows[:, 1].tolist()
        assert [*labels.class_names.values()] == ["car"]
    assert make_scene(saved(label_studio(rows)), size=SIZE).length == 12
    with pytest.raises(InputError, match="--size"):
        make_scene(saved(label_studio(rows)))


def test_an_enabled_key_frame_goes_on_to_the_next_or_to_the_end(read):
    keys = [key_frame(11, *BOX), key_frame(2, *BOX), key_frame(4, 120, 200, 50, 40, enabled=False)]
    expected = [[2, *BOX], [3, 110, 200, 40, 40], [4, 120, 200, 50, 40], [11, *BOX], [12, *BOX]]
    np.testing.assert_allclose(as_rows(read(annotation(keys))), expected)


def test_a_box_turns_about_its_top_left_corner_by_the_shorter_way(read):
    keys = [
        key_frame(1, *BOX, rotation=300),
        key_frame(3, *BOX, rotation=60),
        key_frame(4, *BOX, rotation=90),
    ]
    np.testing.assert_allclose(read(annotation(keys)).boxes[[1, 3]], [BOX, [60, 200, 40, 30]])


def test_which_annotation_is_read(read, saved, caplog):
    old, new = at(10, updated_at="2024-01-01"), at(20, updated_at="2024-02-01")
    cancelled = at(30, updated_at="2024-03-01", was_cancelled=True)
    assert read({"annotations": [new, old, cancelled]}).boxes[0, 0] == pytest.approx(20)
    assert "2 in all, the latest is read" in caplog.text
    task = {"annotations": [old | {"ground_truth": True}, new], "predictions": [at(40)]}
    assert read(task).boxes[0, 0] == pytest.approx(10)
    assert vmtune.read_tracks(saved(json.dumps(task)), 12, size=SIZE).boxes[0, 0] == pytest.approx(40)


def test_the_default_frame_rate_is_noted(read, caplog):
    content = at(10)
    read(content)
    assert "24 frames a second" not in caplog.text
    content["result"][0]["value"]["duration"] = 0.5
    read(content)
    assert "24 frames a second" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([{"id": 7, "annotations": [at(1)]}, {"id": 9, "annotations": [at(1)]}], "as tasks 7 and 9"),
        ([{"annotations": [at(1, was_cancelled=True)]}], "cancelled"),
        ([{"annotations": [], "predictions": [at(1)]}], "nor predictions as labels"),
        ([{"annotations": [{"result": [{"from_name": "box", "value": {"x": 1}}]}]}], "VideoRectangle"),
        (annotation([{"frame": 3}]), "region 1, frame 3: x is empty"),
        (annotation([key_frame(1, *BOX), 5]), "must be an object"),
        (annotation([key_frame(1, *BOX), key_frame(19_000_000, *BOX)]), "between key frames, past the limit"),
        (annotation([key_frame(1, *BOX), key_frame(1, *BOX)]), "twice"),
    ],
)
def test_refused_exports(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
