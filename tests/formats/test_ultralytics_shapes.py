"""Ultralytics' masks, rotated boxes and poses are told apart, and read as their boxes."""

import numpy as np
import pytest

import vmtune
from tests.formats.samples import SIZE, assert_boxes, centred, ultralytics
from vmtune import InputError, Reading, make_scene
from vmtune.formats.reading import read_rows
from vmtune.formats.rows import Kind

KEYPOINTS = np.random.default_rng(0).uniform(0, 1, (17, 2))


def inside(points, x, y, w, h):
    return (np.array(points) * (w, h) + (x, y)) / SIZE


def outline(count):
    def shape(*box):
        angles = np.linspace(0, 2 * np.pi, count(box), endpoint=False)
        return inside(np.column_stack([np.cos(angles), np.sin(angles)]) / 2 + 0.5, *box).ravel()

    return shape


def pose(visibility):
    def shape(*box):
        points = inside(KEYPOINTS, *box)
        points[3] = 0
        return [*centred(*box), *np.hstack([points, np.tile(visibility, (17, 1))]).ravel()]

    return shape


SHAPES = {
    "masks": outline(lambda box: 4 * (2 + int(box[2] * 4) % 5)),
    "resampled masks": outline(lambda _: 20),
    "rotated": lambda *box: inside([(0.3, 0), (1, 0.2), (0.7, 1), (0, 0.8)], *box).ravel(),
    "poses": pose([0.9]),
    "labelled poses": pose([2]),
    "flat poses": pose([]),
}


@pytest.mark.parametrize("end", ["", "{score}", "{id}", "{score} {id}"])
@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_with_each_ending(saved, rows, shape, end):
    folder = ultralytics(rows, saved, end, SHAPES[shape])
    if "id" in end:
        ultralytics(rows[:3], saved, end.removesuffix("{id}"), SHAPES[shape])  # not yet tracked
        tracks = vmtune.read_tracks(folder, 12, size=SIZE)
        assert tracks.ids[tracks.identity].tolist() == rows[3:, 1].tolist()
    found = make_scene(folder, size=SIZE).detections
    assert_boxes(found, rows)
    assert (found.scores == (rows[:, 6] if "score" in end else 1)).all()


def test_masks_too_small_for_a_polygon_are_dropped(saved, rows, caplog):
    folder = ultralytics(rows[:-3], saved, shape=SHAPES["masks"])
    saved("0 0.9\n0 0.5 0.5 0.5 0.51 0.8\n", "labels/cam2_12.txt")
    assert_boxes(make_scene(folder, size=SIZE).detections, rows[:-3])
    assert "dropped 2 rows" in caplog.text
    saved("0" + " 0.5" * 8, "labels/cam2_12.txt")
    with pytest.raises(InputError, match=r"cam2_12.txt, line 1: its fields do not end"):
        make_scene(folder, size=SIZE)


def test_a_lone_keypoints_third_value_is_its_visibility_unless_a_format_says_otherwise(saved, caplog):
    folder = saved("0 0.8 0.5 0.1 0.2 0.82 0.55 0.25\n", "labels/cam_1.txt").parent
    assert read_rows(folder, Kind.DETECTIONS, size=SIZE).scores is None
    assert "--format ultralytics-pose2 overrides that" in caplog.text
    assert read_rows(folder, Kind.DETECTIONS, Reading("ultralytics-pose2"), size=SIZE).scores.tolist() == [
        0.25
    ]


def test_a_format_settles_rows_that_may_be_either(saved):
    folder = saved("0 0.5 0.5 0.6 0.6 0.5 0.7 0.3 0.6 0.3 0.4\n", "labels/cam_1.txt").parent
    with pytest.raises(InputError, match="--format ultralytics-masks or --format ultralytics-pose"):
        make_scene(folder, size=SIZE)
    for name, box in (("masks", [30, 40, 30, 30]), ("pose", [20, 20, 60, 60])):
        found = read_rows(folder, Kind.DETECTIONS, Reading(f"ultralytics-{name}"), size=(100, 100))
        np.testing.assert_allclose(found.boxes, [box])
