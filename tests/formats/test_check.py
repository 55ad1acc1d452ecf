"""`vmtune check` and `vmtune convert`, and the checks that every load runs."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from tests.formats.samples import kitti, mot, npy
from vmtune.scene.checks import doubts_about


def with_detections(scene, **columns):
    return replace(scene, detections=replace(scene.detections, **columns))


def said(scene):
    return "\n".join(doubts_about(scene))


def test_a_sound_scene(cli, folder, scene):
    out = cli("check", folder)
    assert f"{len(scene.detections):,} boxes" in out
    assert f"{scene.length}, from seqLength" in out
    assert "Nothing looks wrong" in out


def test_each_fault_is_named(scene):
    found, last = scene.detections, scene.length
    assert "at half the labels' size" in said(with_detections(scene, boxes=found.boxes / 2))
    assert "barely overlap" in said(with_detections(scene, boxes=found.boxes[::-1]))
    assert "nothing to tune" in said(with_detections(scene, scores=np.ones(len(found))))
    assert "little to tune" in said(with_detections(scene, scores=np.arange(len(found)) % 2))
    assert "length 2" in said(with_detections(scene, embeddings=found.embeddings[:, :2]))
    for vectors in (np.random.default_rng(0).permutation(found.embeddings), found.embeddings * 0 + 0.1):
        assert "tell nobody apart" in said(with_detections(scene, embeddings=vectors))
    early, late = scene.clip(0, last - 1), scene.clip(1, last)
    assert "of the next frame" in said(replace(early, labels=late.labels))
    assert "of the previous frame" in said(replace(late, labels=early.labels))


def test_tune_runs_the_checks(cli, folder, caplog):
    np.save(path := folder / "det/embeddings.npy", np.ones_like(np.load(path)))
    cli("tune", folder, "--tracker", "sort", "--trials", 2, "--split", "none", "--jobs", 1)
    assert "tell nobody apart" in caplog.text


def test_check_goes_through_a_whole_fleet(refused, folder, capsys):
    broken = shutil.copytree(folder, folder.with_name("a broken one"))
    np.save(broken / "det/embeddings.npy", np.ones((3, 8)))
    assert "1 of 2 scenes cannot be read" in refused("check", folder.parent)
    out = capsys.readouterr().out
    assert "shape (3, 8)" in out
    assert "Nothing looks wrong" in out


def test_labels_can_be_checked_alone(cli, saved, rows):
    assert "36 scored boxes of 3 objects, read as kitti" in cli("check", "--labels", saved(kitti(rows)))


@pytest.mark.parametrize(
    ("option", "message"),
    [
        (("--size", "640"), "width x height"),
        (("--size", "0x5"), "above 0"),
        (("--format", "kiti"), "did you mean 'kitti'"),
        (("--label-boxes", "xyxx"), "did you mean 'xyxy'"),
        (("--length", "3"), "past the 3 frames of --length"),
    ],
)
def test_bad_options(refused, folder, option, message):
    assert message in refused("check", folder, *option)


def test_convert_writes_features_and_spares_its_input(cli, refused, saved, rows):
    path = saved(npy(np.hstack([rows, np.eye(36)[:, :16]])), "det.npy")
    cli("convert", path, "--role", "det", "--out", "new/det.txt", "--embeddings-out", "new/vectors.npy")
    np.testing.assert_array_equal(np.loadtxt("new/det.txt", delimiter=",")[:, 2:7], rows[:, 2:])
    np.testing.assert_array_equal(np.load("new/vectors.npy"), np.eye(36)[:, :16])
    path = saved(mot(rows))
    assert "never replaced" in refused("convert", path, "--role", "det", "--out", path)
    assert path.read_text() == mot(rows)


def test_a_misspelt_tracker_key_gets_the_nearest_name(refused, folder, saved):
    config = saved("trackr: sort", "best.yaml")
    assert "did you mean 'tracker'" in refused("track", folder, "--config", config, "--out", "tracks.txt")
