"""Each format gives the boxes that were written in it."""

import json
from dataclasses import replace

import numpy as np
import pyarrow
import pytest

import vmtune
from tests.formats import samples
from tests.formats.samples import SIZE, assert_boxes, kitti, labelled, mot, npy, ultralytics, zipped
from vmtune import InputError, SceneFiles, make_scene
from vmtune.loading import load_scene
from vmtune.scene import Role


def scored(labels):
    return labels.where(labels.roles == Role.SCORED)


@pytest.mark.parametrize("write", [mot, kitti, samples.supervision, samples.supervision_json, samples.coco])
def test_detections(saved, rows, write):
    found = make_scene(saved(write(rows))).detections
    assert_boxes(found, rows)
    assert found.scores.tolist() == rows[:, 6].tolist()


@pytest.mark.parametrize(
    "write",
    [labelled, kitti, samples.supervision, samples.supervision_json, samples.detrac, samples.cvat_video],
)
def test_labels_and_tracks(saved, rows, write):
    path = saved(write(rows))
    for boxes in (scored(make_scene(rows, path).labels), vmtune.read_tracks(path, 12)):
        assert_boxes(boxes, rows)
        assert boxes.ids[boxes.identity].tolist() == rows[:, 1].tolist()


@pytest.mark.parametrize(("end", "has_scores"), [("", 0), ("{score}", 1), ("{id}", 0), ("{score} {id}", 1)])
def test_ultralytics(saved, rows, end, has_scores):
    rows = rows[rows[:, 0] != 7]
    folder = ultralytics(rows, saved, end)
    found = make_scene(folder, size=SIZE).detections
    assert_boxes(found, rows)
    assert (found.scores == (rows[:, 6] if has_scores else 1)).all()
    if "id" in end:
        assert vmtune.read_tracks(folder, 12, size=SIZE).ids.tolist() == [1, 2, 3]
    with pytest.raises(InputError, match="--size"):
        make_scene(folder)


def test_ultralytics_reruns_masks_and_second_videos(saved, rows, caplog):
    folder = ultralytics(rows, saved)
    saved((folder / "cam2_3.txt").read_text() * 2, "labels/cam2_3.txt")
    assert_boxes(make_scene(folder, size=SIZE).detections, rows)
    assert "3 repeated rows" in caplog.text
    saved("0" + " 0.5" * 8, "labels/cam2_3.txt")
    with pytest.raises(InputError, match=r"cam2_3.txt, line 1: 9 fields.*mask"):
        make_scene(folder, size=SIZE)
    saved("", "labels/cam3_1.txt")
    with pytest.raises(InputError, match="several videos"):
        make_scene(folder, size=SIZE)


@pytest.mark.parametrize(("padding", "features"), [(0, 128), (3, 128), (3, 5), (0, 20)])
def test_deep_sort_features(saved, rows, padding, features):
    vectors = np.random.default_rng(0).normal(size=(36, features))
    path = saved(npy(np.hstack([rows, -np.ones((36, padding)), vectors])), "det.npy")
    expected = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    np.testing.assert_allclose(make_scene(path).detections.embeddings, expected, atol=1e-6)


def test_coco_images_are_mapped_by_the_annotation_file(saved, rows):
    images = [{"id": 900 - frame, "file_name": f"cam2/{frame:06}.jpg"} for frame in range(1, 13)]
    index = saved(json.dumps({"images": images, "categories": [{"id": 3, "name": "Car"}]}), "index.json")
    results = saved(samples.coco(rows, image=lambda frame: 900 - frame))
    files = SceneFiles(name="x", detections=results, annotations=index, object_class="car")
    assert_boxes(load_scene(files).detections, rows)


def test_a_cvat_archive_names_its_classes_and_has_no_distractors(saved, rows):
    boxes = labelled(rows[::3], ",1,1,1") + labelled(rows[1::3], ",1,2,1")
    archive = saved(zipped({"gt/gt.txt": boxes, "gt/labels.txt": "dog\r\n行人\r\n"}), "task.zip")
    files = SceneFiles(name="x", detections=saved(mot(rows)), labels=archive)
    assert files.label_classes() == ["dog", "行人"]
    assert len(scored(load_scene(files).labels)) == 24
    assert_boxes(load_scene(replace(files, object_class="行人")).labels, rows[1::3])


def test_arrays_and_data_frames(rows):
    columns = dict(zip(["frame", "track_id", "x", "y", "w", "h", "confidence"], rows.T))
    backwards = dict(reversed(columns.items()))
    records = np.rec.fromarrays(rows.T, names=list(columns))
    for given in (rows, rows.tolist(), backwards, records, pyarrow.table(backwards)):
        scene = make_scene(given, given, embeddings=np.ones((36, 4)))
        assert_boxes(scene.detections, rows)
        assert scene.detections.scores.tolist() == rows[:, 6].tolist()
        assert scene.labels.ids.tolist() == [1, 2, 3]
    rows[4, 3] = np.nan
    with pytest.raises(InputError, match="row 5"):
        make_scene(rows)


def test_kitti_roles(saved, rows):
    kinds = [
        ("Car", "0.7 2"),
        ("Car", "1 0"),
        ("Car", "0 3"),
        ("Van", "0 0"),
        ("DontCare", "-1 -1"),
        ("Tram", "0 0"),
    ]
    path = saved("".join(kitti([row], *kind) for row, kind in zip(rows, kinds)))
    labels = make_scene(rows, path, object_class="car").labels
    assert labels.roles.tolist() == [Role.SCORED, *[Role.DISTRACTOR] * 3, Role.REGION]
    assert labels.min_height == 25


def test_visdrone_regions_hide_labels(saved, rows):
    text = "1,0,90,90,30,100,0,0,0,0\n1,1,100,100,40,40,1,4,0,0\n1,2,110,100,40,40,1,4,0,0\n"
    assert make_scene(rows, saved(text)).labels.roles.tolist() == [Role.REGION, Role.DISTRACTOR, Role.SCORED]


@pytest.mark.parametrize("kinds", [["Car"], ["Car", "Pedestrian"]])
def test_written_tracks_keep_their_classes(saved, rows, tmp_path, kinds):
    own = {"Car": rows[::3], "Pedestrian": rows[1::3]}
    labels = saved("".join(kitti(own[kind], kind) for kind in own), "gt.txt")
    files = SceneFiles(name="x", detections=saved("".join(kitti(own[k], k) for k in kinds)), labels=labels)
    vmtune.write_tracks(vmtune.read_tracks(files.detections, 12), tmp_path / "tracks.txt")
    for kind in own:
        apart = replace(files, object_class=kind)
        tracks = apart.read_tracks(tmp_path / "tracks.txt", load_scene(apart))
        assert_boxes(tracks, own[kind] if kind in kinds else rows[:0])


def test_a_class_must_be_named_where_detections_only_number_them(saved, rows):
    path = saved(mot(rows[::3], ",20") + mot(rows[1::3], ",22"))
    files = SceneFiles(name="x", detections=path, object_class="car")
    with pytest.raises(InputError, match=r"--detection-class chooses from 20 \(12\), 22 \(12\)"):
        load_scene(files)
    assert_boxes(load_scene(replace(files, detection_class="22")).detections, rows[1::3])


def test_supervisions_json_without_a_tracker_or_a_frame(saved, rows):
    entries = [entry | {"tracker_id": ""} for entry in json.loads(samples.supervision_json(rows))]
    path = saved(json.dumps(entries, sort_keys=True), "sink.json")
    files = SceneFiles(name="x", detections=path, detection_reading=vmtune.Reading("supervision"))
    found = load_scene(files).detections
    assert_boxes(found, rows)
    assert found.class_names == {2: "car"}
    with pytest.raises(InputError, match="these are detections"):
        vmtune.read_tracks(path, 12)
    with pytest.raises(InputError, match="custom_data"):
        make_scene(saved(samples.supervision_json(rows).replace("frame_number", "note")))


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("Car", "{score}"),
        ("Car", ""),
        ("Car {id}", ""),
        ("fire engine {id}", "{score}"),
        ("Car {id}", "{score} 0.9 120.5 240.5"),
        ("", "{score}"),
    ],
)
def test_deepstream(saved, rows, start, end):
    rows = rows[3:-3]
    folder = samples.deepstream(rows, saved, start, end)
    scene = make_scene(folder)
    assert scene.length == 12
    assert_boxes(scene.detections, rows)
    assert (scene.detections.scores == (rows[:, 6] if end else 1)).all()
    if "id" in start:
        tracks = vmtune.read_tracks(folder, 12)
        assert tracks.ids[tracks.identity].tolist() == rows[:, 1].tolist()
        assert [*tracks.class_names.values()] == [start.removesuffix(" {id}").lower()]
    else:
        with pytest.raises(InputError, match="kitti-track-output-dir"):
            vmtune.read_tracks(folder, 12)


def test_deepstreams_unsigned_ids_and_second_streams(saved):
    lines = [f"Car {i} 0.0 0 0.0 10 10 50 50{' 0.0' * 7} -0.1\n" for i in (2**64 - 1, 2**63 + 5, 2**62 + 1)]
    folder = saved("".join(lines), "kitti/00_000_000003.txt").parent
    tracks = vmtune.read_tracks(folder, 12)
    assert (tracks.ids.tolist(), tracks.frames.tolist()) == ([5, 2**62 + 1], [3, 3])
    saved("Car 1 0.0 0 0.0 10", "kitti/00_000_000004.txt")
    with pytest.raises(InputError, match=r"000004.txt, line 1: 5 fields"):
        make_scene(folder)
    saved("", "kitti/00_001_000003.txt")
    with pytest.raises(InputError, match=r"streams, as 00_000_\* and 00_001_\*"):
        make_scene(folder)
