"""Seeded properties of all readers."""

from contextlib import suppress

import numpy as np
import pytest

import vmtune
from tests.formats import samples
from tests.formats.samples import SIZE, assert_boxes
from vmtune import InputError, make_scene
from vmtune.formats import text
from vmtune.formats.writing import detection_lines, label_lines
from vmtune.scene import Detections, Labels, number_ids

CASES = 100
HEADER = ["frame", "id", "bb_left", "bb_top", "bb_width", "bb_height", "conf", "x", "y", "z"]
DAMAGE = [
    b"",
    b",",
    b";",
    b" ",
    b"\n",
    b'"',
    b"-",
    b".",
    b"nan",
    b"e99",
    b"e999",
    b"9" * 30,
    b"\xff",
    b"[]",
    b"null",
]


@pytest.fixture(params=["NumPy", "pyarrow"])
def parser(request, monkeypatch):
    if request.param == "pyarrow":
        monkeypatch.setattr(text, "BULK_BYTES", 100)


def untidy(rows, random):
    """MOT text with a random mix of harmless habits."""

    def maybe(value):
        return value if random.random() < 0.4 else value[:0]

    separator, style = random.choice([",", ";", " ", "\t"]), random.choice(["{:g}", "{:f}", "{:.8e}"])
    mark = "," if separator == ";" and maybe("yes") else "."
    extra = maybe([-1, -1, -1])
    cells = [[style.format(value).replace(".", mark) for value in [*row, *extra]] for row in rows]
    join, indent, end = (maybe(" ") + separator + maybe("  ")).join, maybe("  "), maybe(separator)
    lines = [indent + join(row) + end for row in maybe([HEADER[: len(cells[0])]]) + cells]
    for blank in maybe(["", "  "]):
        lines.insert(random.integers(len(lines)), blank)
    newline = random.choice(["\n", "\r\n"])
    return maybe("\ufeff") + newline.join(lines) + maybe(newline)


def test_any_mix_of_habits_gives_the_same_result(saved, rows, parser):
    random = np.random.default_rng(0)
    for _ in range(200):
        shuffled = rows[np.argsort(random.permutation(12).repeat(3), kind="stable")]
        found = make_scene(saved(untidy(shuffled, random))).detections
        assert_boxes(found, rows)
        assert found.scores.tolist() == rows[:, 6].tolist()


def test_what_is_written_reads_back(tmp_path, parser):
    random = np.random.default_rng(0)
    for case in range(30):
        count = random.integers(2, 50)
        frames, boxes = random.integers(0, 9, count), random.uniform([-99, -99, 2, 2], 500, (count, 4))
        classes = [None, np.full(count, 7), random.integers(0, 80, count)][case % 3]
        found = Detections.from_rows(
            frames, 9, boxes=boxes, classes=classes, scores=random.normal(size=count)
        )
        ids = number_ids(random.integers(0, 2**63, count))
        tracks = vmtune.Tracks.from_rows(frames, 9, boxes=boxes, classes=classes, **ids)
        roles = np.append(0, random.integers(0, 3, count - 1)).astype(np.int8)
        labels = Labels.from_rows(frames, 9, boxes=boxes, roles=roles, weights=np.ones(count), **ids)
        (tmp_path / "det.txt").write_text("".join(detection_lines(found)))
        (tmp_path / "gt.txt").write_text("".join(label_lines(labels)))
        vmtune.write_tracks(tracks, tmp_path / "tracks.txt")
        scene = make_scene(tmp_path / "det.txt", tmp_path / "gt.txt", length=9)
        for before, after, columns in (
            (found, scene.detections, ("scores", "classes")),
            (labels, scene.labels, ("roles", "ids", "identity")),
            (tracks, vmtune.read_tracks(tmp_path / "tracks.txt", 9), ("classes", "ids", "identity")),
        ):
            for column in ("start", "boxes", *columns):
                np.testing.assert_array_equal(getattr(after, column), getattr(before, column))


WRITERS = {
    "mot.txt": lambda rows: samples.mot(rows, ",4,0,0"),
    "kitti.txt": samples.kitti,
    "sink.csv": samples.supervision,
    "coco.json": samples.coco,
    "detrac.xml": samples.detrac,
    "cvat.xml": samples.cvat_video,
    "studio.json": samples.label_studio,
    "sink.json": samples.supervision_json,
    "kitti/00_000_000001.txt": lambda _: f"Car 7 0.0 0 0.0 10 20 50 60{' 0.0' * 7} 0.9\n",
    "masks/cam_1.txt": lambda _: "0 .1 .1 .2 .1 .2 .3 .1 .2 .9 1\n2 .5 .5 .6 .5 .7 .6 .6 .7 .5 .6 .8 2\n",
    "poses/cam_1.txt": lambda _: "0 .7 .5 .1 .2 .68 .45 .9 .72 .55 .8 .7 .58 .9 .9 1\n",
    "det.npy": lambda rows: samples.npy(np.hstack([rows, np.ones((len(rows), 16))])),
    "task.zip": lambda rows: samples.zipped({"gt/gt.txt": samples.labelled(rows), "gt/labels.txt": "dog"}),
    "labels/cam_1.txt": lambda _: "0 0.5 0.5 0.1 0.2 0.9 1\n2 0.25 0.5 0.1 0.2 0.8 2\n",
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", WRITERS)
def test_a_damaged_file_gives_a_scene_or_a_clear_error(saved, rows, name, parser):
    random, clean, read = np.random.default_rng(0), saved(WRITERS[name](rows[:4]), name).read_bytes(), 0
    for _ in range(CASES):
        data = bytearray(clean)
        for at in random.integers(len(data), size=random.integers(1, 3)):
            noise = random.bytes(1) if random.random() < 0.3 else DAMAGE[random.integers(len(DAMAGE))]
            data[at : at + random.choice([0, 1, 1, 4, 10**6])] = noise
        path = saved(bytes(data), name)
        path = path.parent if "/" in name else path
        with suppress(InputError):
            assert np.isfinite(make_scene(path, size=SIZE, length=99).detections.boxes).all()
            read += 1
        with suppress(InputError):
            assert np.isfinite(make_scene(rows, path, size=SIZE, length=99).labels.boxes).all()
    assert read < CASES
