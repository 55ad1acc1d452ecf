"""Everything that vmtune writes reads back as it was, and a class name selects the same boxes."""

import json
from dataclasses import replace

import numpy as np
import pytest

import vmtune
from tests.formats import samples
from vmtune import InputError, SceneFiles, load_scene, make_scene
from vmtune.api.label import Labelling
from vmtune.errors import muted
from vmtune.events.clock import Clock
from vmtune.events.lists import event_csv, read_events
from vmtune.events.timeline import Events
from vmtune.formats.writing import write_scene
from vmtune.loading import find_scenes
from vmtune.outputs import _TRACK_ROWS
from vmtune.scene import Role

NAMES = ["person", "car", "bicycle", "2-wheeler", "traffic light", "行人", "ignored", "bus"]
SEEDS = range(20)


def source(seed, saved):
    """Write random boxes in a format that goes by the seed. Return the file, and each class's rows."""
    random = np.random.default_rng(seed)
    count, style = 24, ("words", "pairs", "numbers", "coco", "kitti")[seed % 5]
    boxes = random.integers([400, 400, 30, 30], [4000, 4000, 400, 400], (count, 4)) / 4
    rows = np.column_stack([np.arange(count) // 3 + 1, random.permutation(count), boxes, np.ones(count)])
    pool = ["Car", "Pedestrian", "Van", "Cyclist"] if style == "kitti" else random.permutation(NAMES).tolist()
    numbers = random.permutation(12)[: len(pool)].tolist()
    kinds = random.permutation(np.arange(count) % (1 + seed // 5))
    own = {
        str(numbers[kind]) if style == "numbers" else pool[kind]: (numbers[kind], rows[kinds == kind])
        for kind in np.unique(kinds)
    }
    if style == "kitti":
        text = "".join(samples.kitti(part, name) for name, (_, part) in own.items())
    elif style == "coco":
        entries = [
            {"image_id": int(frame), "track_id": int(identity), "bbox": box, "category_id": number}
            for number, part in own.values()
            for frame, identity, *box, _ in part.tolist()
        ]
        categories = [{"id": number, "name": name} for name, (number, _) in own.items()]
        text = json.dumps({"annotations": entries, "categories": categories})
    else:
        text = f"id,frame,x,y,w,h,score,{'class_id,class_name' if style == 'pairs' else 'class'}\n" + "".join(
            samples.mot(
                part[:, [1, 0, 2, 3, 4, 5, 6]], f",{number},{name}" if style == "pairs" else f",{name}"
            )
            for name, (number, part) in own.items()
        )
    return saved(text, "source.txt"), {name: part for name, (_, part) in own.items()}


def assert_same(before, after, *columns):
    for column in ("start", "boxes", *columns):
        np.testing.assert_array_equal(getattr(after, column), getattr(before, column), column)
    assert after.class_names == before.class_names


def scored(labels):
    return labels.where(labels.roles == Role.SCORED)


@pytest.mark.parametrize("seed", SEEDS)
def test_converted_boxes(saved, tmp_path, seed):
    path, classes = source(seed, saved)
    det, gt, tracks = outs = [tmp_path / f"{role}.txt" for role in ("det", "gt", "tracks")]
    for out in outs:
        vmtune.convert(path, out, role=out.stem)
    assert _TRACK_ROWS.fullmatch(tracks.read_bytes())
    for name in (None, *classes):
        before, after = (make_scene(*pair, object_class=name) for pair in ((path, path), (det, gt)))
        assert_same(before.detections, after.detections, "scores", "classes")
        if len(classes) > 1 or before.labels.class_names:
            assert_same(before.labels, after.labels, "roles", "ids", "identity", "classes")
        read = [vmtune.read_tracks(own, 8, object_class=name) for own in (path, tracks)]
        assert_same(*read, "ids", "identity", "classes")
        for boxes in (after.detections, scored(after.labels), read[1]) if name else ():
            samples.assert_boxes(boxes, classes[name])


@pytest.mark.parametrize("seed", SEEDS)
def test_scenes(saved, tmp_path, monkeypatch, seed):
    if seed % 2:
        monkeypatch.setattr("vmtune.formats.embeddings.MOST_FLOATS", 0)
    (path, classes), random = source(seed, saved), np.random.default_rng(seed)
    vectors = random.normal(size=(24, 16)) * (np.arange(24) > 0)[:, None]
    before = make_scene(path, embeddings=vectors, fps=30000 / 1001, size=(1280, 1100), length=11)
    write_scene(before, tmp_path / "scene")
    after = load_scene(tmp_path / "scene")
    assert (after.fps, after.size) == (before.fps, before.size)
    assert_same(before.detections, after.detections, "scores", "classes")
    assert after.detections.embeddings.dtype == (np.int16 if seed % 2 else np.float32)
    np.testing.assert_allclose(after.detections.embeddings, before.detections.embeddings, atol=2e-7, rtol=0)
    [files] = find_scenes([tmp_path / "scene"])
    for name, rows in classes.items():
        samples.assert_boxes(load_scene(replace(files, object_class=name)).detections, rows)


@pytest.mark.parametrize("seed", SEEDS)
def test_cvat_archives(saved, tmp_path, seed):
    path, classes = source(seed, saved)
    Labelling(vmtune.read_tracks(path, 8), [], 30).write_cvat(archive := tmp_path / "task.zip")
    for name, rows in classes.items() if len(classes) > 1 or seed % 5 != 2 else ():
        scene = make_scene(archive, archive, object_class=name)
        samples.assert_boxes(scene.detections, rows)
        samples.assert_boxes(scored(scene.labels), rows)
        assert scene.labels.ids[scene.labels.identity].tolist() == rows[:, 1].tolist()


def test_event_lists(tmp_path):
    random = np.random.default_rng(0)
    kinds = ["in", "=1+1", "a, b", "a;b", "'90s", "# 2", "-", 'a "b"', "time", "7", "行人", "Total"]
    for count in range(30):
        events = Events.of(
            random.choice(kinds, count), 10 ** random.uniform(-6, 5, count), random.random(count)
        )
        (tmp_path / "events.csv").write_bytes(event_csv(events).encode())
        back = read_events(tmp_path / "events.csv", Clock(), ["Total"])
        for name in ("types", "times", "confidences"):
            assert getattr(back, name).tolist() == getattr(events, name).tolist()


def test_the_label_command_keeps_the_names(cli, folder, tmp_path):
    lines = (folder / "det/det.txt").read_text().splitlines()
    ends = [",person\n" if float(line.split(",")[3]) > 250 else ",dog\n" for line in lines]
    (folder / "det/det.txt").write_text("".join(map(str.__add__, lines, ends)))
    assert "dog, person" in cli("label", folder, "--out", "t.txt", "--cvat", "t.zip")
    files = SceneFiles(
        name="x", detections=tmp_path / "none", labels=tmp_path / "t.zip", object_class="person"
    )
    assert vmtune.evaluate(files, tmp_path / "t.txt")["IDF1"] == 100


def test_names_are_not_applied_to_other_boxes(saved, rows, tmp_path):
    path, _ = source(6, saved)
    vmtune.convert(path, out := tmp_path / "out.txt", role="tracks")
    out.write_bytes(out.read_bytes().replace(b"\n", b"\r\n"))
    assert vmtune.read_tracks(out, 8).class_names
    out.write_text(samples.mot(rows, ",1"))
    with muted() as said:
        assert not vmtune.read_tracks(out, 12).class_names
    assert "has changed" in said[0]
    vmtune.write_tracks(vmtune.read_tracks(rows, 12), out, force=True)
    assert not (tmp_path / "out.txt.classes.json").exists()


@pytest.mark.parametrize("seed", [1, 9, 12, 19])
def test_labels_keep_their_roles_without_their_class_file(saved, tmp_path, seed):
    path, _ = source(seed, saved)
    vmtune.convert(path, out := tmp_path / "gt.txt", role="gt")
    (tmp_path / "gt.txt.classes.json").unlink()
    roles = make_scene([], path).labels.roles
    assert make_scene([], out).labels.roles.tolist() == roles.tolist()
    assert ((np.loadtxt(out, delimiter=",")[:, 6:8] == 1).all(axis=1) == (roles == Role.SCORED)).all()


def test_a_users_class_file_is_not_replaced(rows, tmp_path):
    (tmp_path / "out.txt.classes.json").write_text('{"names": {"0": "person"}}')
    with pytest.raises(InputError, match="--force"):
        vmtune.write_tracks(vmtune.read_tracks(rows, 12), tmp_path / "out.txt")
