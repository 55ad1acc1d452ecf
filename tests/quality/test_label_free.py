import json
import sys
from zipfile import ZipFile

import numpy as np
import pytest

import vmtune
from vmtune.metrics import IdentityCounts, find_overlaps
from vmtune.quality import Reference, assess
from vmtune.quality.estimate import cautious_gain
from vmtune.scene import Labels, Tracks, number_ids

opened = []
sys.addaudithook(lambda event, arguments: opened.append(str(arguments[0])) if event == "open" else None)


def labels_opened_by(run):
    opened.clear()
    run()
    return any(path.endswith("gt.txt") for path in opened)


@pytest.mark.parametrize("objective", ["est-idf1", "est-hota", "est-mota", "sqe", "sqe-fixed", "idf1"])
def test_only_a_supervised_objective_opens_the_label_file(cli, folder, objective):
    assert labels_opened_by(lambda: cli("tune", folder, "--objective", objective, "--trials", 3)) == (
        objective == "idf1"
    )


def test_tuning_without_labels_gains_about_what_it_says():
    scene = vmtune.simulate(seed=4, seconds=25)
    result = vmtune.tune(scene, tracker="sort", objective="est-idf1", trials=80, split="none")
    before, after = (
        vmtune.evaluate(scene, t.track(scene))["IDF1"] for t in (result.baseline.tracker, result.best)
    )
    assert after - before > 15
    assert result.gain_range[0] < after - before < result.gain_range[1]


def test_a_change_that_loses_under_one_hypothesis_is_no_gain():
    assert cautious_gain(np.array([9.0, 8, 7, -0.1])) < 0 < cautious_gain(np.array([0.2, 0.1]))


def test_from_boxes_alone_a_small_gain_keeps_the_baseline():
    small, large, none = np.full(6, 2.0), np.full(6, 8.0), np.zeros(6)
    assert (
        cautious_gain(small, boxes_only=True)
        < cautious_gain(none, boxes_only=True)
        == 0
        < cautious_gain(large, boxes_only=True)
    )


def test_a_weighted_reference_counts_each_box_by_its_chance(scene):
    halved = Labels.of(scene.labels, np.full(len(scene.labels), 0.5))
    assert IdentityCounts.of(find_overlaps(halved, scene.labels)).idf1 == pytest.approx(2 / 3)


def test_suspects_name_a_swap_and_a_broken_track(scene):
    truth = scene.labels
    ids, frames = truth.ids[truth.identity], truth.frames
    a, b, c = truth.ids[np.argsort(-np.bincount(truth.identity))[:3]]
    late = frames > np.median(frames[ids == c])
    spoiled = np.where((ids == c) & late, 999, ids)
    late = frames > np.median(np.intersect1d(frames[ids == a], frames[ids == b]))
    spoiled = np.where(late & np.isin(ids, (a, b)), a + b - ids, spoiled)
    found = assess(
        scene, Reference.of(scene), Tracks(start=truth.start, boxes=truth.boxes, **number_ids(spoiled))
    ).suspects
    assert {("mixed", (a,)), ("mixed", (b,)), ("duplicates", (c, 999))} <= {(s.kind, s.ids) for s in found}
    assert len(assess(scene, Reference.of(scene), truth).suspects) < len(found) - 2


def test_label_writes_text_and_a_cvat_archive_of_the_same_tracks(cli, folder, tmp_path):
    printed = []
    assert not labels_opened_by(
        lambda: printed.append(cli("label", folder, "--out", "t.txt", "--cvat", "t.zip"))
    )
    assert "model-labelled" in printed[0]
    assert "worth checking" in printed[0]
    assert ZipFile(tmp_path / "t.zip").namelist() == ["gt/gt.txt", "gt/labels.txt"]
    assert json.loads(cli("eval", folder, "--tracks", "t.txt", "--json"))["IDF1"] > 90
    assert json.loads(cli("eval", folder, "--labels", "t.zip", "--tracks", "t.txt", "--json"))["IDF1"] == 100


def test_the_trust_check(cli, folder):
    [row] = json.loads(
        cli("trust", folder, "--tracker", "sort", "--objective", "est-idf1", "--trials", 150, "--json")
    )
    assert row["correlation"] > 0.8
    assert row["lost"] == row["supervised"] - row["label_free"] < 5
