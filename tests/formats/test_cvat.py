"""CVAT's exports: its XML for video and for images, and its COCO."""

import json

import numpy as np
import pytest

import vmtune
from tests.formats.samples import as_rows, assert_boxes, cvat_box, cvat_track, cvat_video, cvat_xml, zipped
from vmtune import InputError, Reading, make_scene
from vmtune.formats import key_frames
from vmtune.formats.reading import read_rows
from vmtune.formats.rows import Kind, Rows
from vmtune.scene import Role

BOX = 10, 20, 30, 40
EVERY_FIFTH = "<start_frame>10</start_frame><stop_frame>32</stop_frame><frame_filter>step=5</frame_filter>"


def labels_of(path):
    return make_scene(np.array([[1, 1, *BOX]]), path).labels


@pytest.fixture
def listed(monkeypatch):
    seen, listing = [], Rows.listing
    monkeypatch.setattr(Rows, "listing", lambda rows, frames: seen.extend(frames) or listing(rows, frames))
    return seen


def test_the_zip_its_folder_and_the_name_cvat(saved, rows):
    xml = cvat_video(rows[3:-3])
    archive = saved(zipped({"annotations.xml": xml, "images/frame_000000.PNG": "x"}), "task.zip")
    for path in (archive, saved(xml, "task/annotations.xml").parent):
        scene = make_scene(path, path)
        assert scene.length == 12
        assert_boxes(scene.labels, rows[3:-3])
        assert [*scene.labels.class_names.values()] == ["person"]
    for name in ("cvat", "cvat-xml"):
        assert read_rows(archive, Kind.LABELS, Reading(name)).format == "cvat-xml"


def test_outside_ends_a_track_and_key_frames_are_interpolated(saved, monkeypatch):
    shapes = [
        cvat_box(0, 10, 20, 30, 40),
        cvat_box(2, 20, 20, 50, 40, 'occluded="1"'),
        cvat_box(3, 0, 0, 0, 0, 'outside="1"'),
        cvat_box(7, *BOX),
    ]
    path = saved(cvat_xml(cvat_track(shapes)))
    assert as_rows(labels_of(path)).tolist() == [
        [1, *BOX],
        [2, 15, 20, 40, 40],
        [3, 20, 20, 50, 40],
        [8, *BOX],
    ]
    monkeypatch.setattr(key_frames, "MAX_BOXES", 4)
    with pytest.raises(InputError, match="5 boxes with those between key frames, past the limit"):
        labels_of(path)


@pytest.mark.parametrize(
    "meta", ["<task>{}</task>", "<job>{}</job>", "<project><tasks><task>{}</task></tasks></project>"]
)
def test_a_start_and_a_step(saved, meta, listed):
    track = cvat_track([cvat_box(15, *BOX), cvat_box(25, *BOX), cvat_box(26, *BOX, 'outside="1"')])
    labels = read_rows(saved(cvat_xml(track, meta.format(EVERY_FIFTH))), Kind.LABELS)
    assert labels.frames.tolist() == [16, 21, 26]
    assert listed == [10, 15, 20, 25, 30]


@pytest.mark.parametrize(
    ("shape", "box"),
    [
        (cvat_box(0, *BOX, 'rotation="90.00"'), [5, 25, 40, 30]),
        ('<polygon frame="0" points="10,25;40,20;30,60"/>', BOX),
        ('<ellipse frame="0" cx="25" cy="40" rx="20" ry="15" rotation="90"/>', BOX),
        ('<mask frame="0" rle="1, 2" left="10" top="20" width="30" height="40"/>', BOX),
        (
            '<skeleton frame="0"><points outside="0" points="10,20"/><points outside="0" points="40,60"/>'
            '<points outside="1" points="0,0"/></skeleton>',
            BOX,
        ),
        (
            '<cuboid frame="0" xtl1="10" ytl1="30" xbl1="10" ybl1="60" xtr1="30" ytr1="30" xbr1="30" ybr1="60" '
            'xtl2="20" ytl2="20" xbl2="20" ybl2="50" xtr2="40" ytr2="20" xbr2="40" ybr2="50"/>',
            BOX,
        ),
    ],
)
def test_other_shapes_are_their_bounds(saved, shape, box):
    point = cvat_track(['<points frame="0" points="5,5"/>'], 1)
    np.testing.assert_allclose(labels_of(saved(cvat_xml(cvat_track([shape]) + point))).boxes, [box])


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        (cvat_xml("", "<project><tasks><task/><task/></tasks></project>"), "project of 2 tasks"),
        (cvat_xml(cvat_track([cvat_box(1, *BOX)]), f"<job>{EVERY_FIFTH}</job>"), "track 0.*from 10 to 32"),
        (cvat_xml("", "<task><size>1e12</size></task>"), "past the limit"),
        (cvat_xml("", "<task><frame_filter>odd</frame_filter></task>"), "frame_filter"),
        (cvat_xml(cvat_track([cvat_box(0, *BOX), cvat_box(1e12, *BOX)]), ""), "past the limit"),
        (cvat_xml(cvat_track(['<box frame="3" xtl="1"/>'])), "track 0, <box> in frame 3: top"),
        (cvat_xml("".join(cvat_track([cvat_box(n, *BOX)], n) for n in range(3))), "draw tracks"),
        (cvat_xml(""), "empty"),
        ("<annotation><object/></annotation>", "its root is <annotation>"),
    ],
    ids=lambda value: value[-20:],
)
def test_refused_xml(saved, xml, message):
    with pytest.raises(InputError, match=message):
        labels_of(saved(xml))


def images(rows, name, attribute):
    def image(frame):
        boxes = "".join(
            cvat_box(0, *box).replace(
                "/>",
                f'><attribute name="{attribute}">{i:g}</attribute><attribute name="score">{s}</attribute></box>',
            )
            for _, i, *box, s in rows[rows[:, 0] == frame]
        )
        return f'<image id="{frame - 1}" name="{name(frame)}">{boxes}</image>'

    return cvat_xml("".join(map(image, range(1, 13))))


@pytest.mark.parametrize(
    "name", [lambda n: f"frame_{n - 1:06}", "img1/{}.jpg".format, lambda n: f"{n:x}x.jpg"]
)
def test_cvat_for_images(saved, rows, name):
    path = saved(images(rows[3:], name, "Track ID"))
    scene = make_scene(path, path)
    assert_boxes(scene.labels, rows[3:])
    assert scene.labels.ids.tolist() == [1, 2, 3]
    path = saved(images(rows, name, "age"))
    assert make_scene(path).detections.scores.tolist() == rows[:, 6].tolist()
    with pytest.raises(InputError, match="export CVAT for video"):
        vmtune.read_tracks(path, 12)


def cvat_coco(frames, *annotations):
    common = {"image_id": 1, "category_id": 1, "bbox": BOX, "segmentation": [], "iscrowd": 0}
    content = {
        "categories": [{"id": 1, "name": "person"}, {"id": 2, "name": "car"}],
        "images": [{"id": at, "file_name": f"frame_{frame:06}.png"} for at, frame in enumerate(frames, 1)],
        "annotations": [
            common | fields | {"attributes": {"occluded": False, "rotation": 0.0, "track_id": 0} | attributes}
            for fields, attributes in annotations
        ],
    }
    return zipped({"annotations/instances_default.json": json.dumps(content), "images/default/a.png": "x"})


@pytest.mark.parametrize(("frames", "first"), [((0, 1), 1), ((1, 2), 1), ((500, 505), 501)])
def test_cvats_coco_counts_frames_and_tracks_from_0(saved, frames, first, listed):
    labels = labels_of(saved(cvat_coco(frames, ({}, {}))))
    assert (as_rows(labels).tolist(), labels.ids.tolist()) == ([[first, *BOX]], [0])
    assert listed == [*frames]


def test_cvats_coco_with_masks_angles_and_ids_for_each_category(saved):
    mask = {"category_id": 2, "iscrowd": 1, "segmentation": {"counts": [1], "size": [9, 9]}}
    entries = (
        ({}, {}),
        (mask, {}),
        ({"image_id": 2}, {"rotation": 90}),
        (mask | {"image_id": 2}, {"outside": True}),
    )
    labels = labels_of(saved(cvat_coco((0, 1), *entries)))
    np.testing.assert_allclose(as_rows(labels), [[1, *BOX], [1, *BOX], [2, 5, 25, 40, 30]])
    assert (labels.identity.tolist(), labels.roles.tolist()) == ([0, 1, 0], [Role.SCORED] * 3)
