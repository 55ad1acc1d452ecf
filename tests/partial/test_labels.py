"""Frames that nobody labelled are not empty."""

from dataclasses import replace

import numpy as np
import pytest

import vmtune
from tests.helpers import write_scene
from tests.metrics.oracle import as_figures, trackeval_results
from vmtune.formats.times import Timeline
from vmtune.loading import find_scenes
from vmtune.quality import Reference
from vmtune.quality.completion import completed_labels
from vmtune.scene import Labels

FRAMES = np.arange(180)
PATTERNS = {
    "key frames": FRAMES % 5 == 2,
    "sparse key frames": FRAMES % 30 == 0,
    "stops early": FRAMES < 60,
    "starts late": FRAMES >= 130,
    "stretches": FRAMES // 20 % 3 == 1,
    "key frames that stop early": (FRAMES % 4 == 0) & (FRAMES < 77),
}


def labelled_on(scene, frames, folder):
    return write_scene(replace(scene, labels=scene.labels.where(frames[scene.labels.frames])), folder)


@pytest.mark.parametrize("pattern", PATTERNS)
def test_the_labelled_frames_alone_give_trackevals_figures(scene, tmp_path, caplog, pattern):
    frames, tracks = np.flatnonzero(PATTERNS[pattern]), vmtune.ByteTrack().track(scene)
    figures = vmtune.evaluate(labelled_on(scene, PATTERNS[pattern], tmp_path / "partly"), tracks)
    assert f"only {len(frames)} of 180 frames" in caplog.text

    alone = write_scene(scene.on_frames(frames), tmp_path / "alone")
    vmtune.write_tracks(tracks.on_frames(frames), tmp_path / "t.txt")
    sequence = tmp_path / "oracle", alone / "gt/gt.txt", tmp_path / "t.txt", len(frames), "MOT17"
    expected = as_figures(trackeval_results(*sequence))
    for name in ("HOTA", "MOTA", "IDF1", "IDSW", "Frag", "CLR_FP", "FP_per_frame"):
        assert figures[name] == pytest.approx(expected[name]), name


def test_tracks_show_that_labels_stop_where_there_are_no_detections(scene, tmp_path, cli):
    folder = labelled_on(scene, PATTERNS["stops early"], tmp_path / "partly")
    vmtune.write_tracks(scene.labels, tmp_path / "perfect.txt")
    arguments = "eval", "--labels", folder / "gt/gt.txt", "--tracks", "perfect.txt", "--json"
    assert '"IDF1": 100.0' in cli(*arguments)
    assert '"IDF1": 100.0' not in cli(*arguments, "--labelled", "all")


def test_a_quiet_time_with_false_boxes_is_scored(scene, tmp_path):
    found, is_quiet = scene.detections, (FRAMES >= 60) & (FRAMES < 120)
    quiet = replace(scene, detections=found.where(~is_quiet[found.frames] | (found.scores < 0.45)))
    assert vmtune.load_scene(labelled_on(quiet, ~is_quiet, tmp_path / "quiet")).labels.labelled is None


def test_stated_ranges_outrank_the_guess(folder):
    [files] = find_scenes([folder])
    labels = vmtune.load_scene(replace(files, labelled="1-2, 0:10-")).labels
    np.testing.assert_array_equal(labels.labelled, (FRAMES // 15 == 1) | (FRAMES >= 150))
    assert labels.labelled[labels.frames].all()


@pytest.mark.parametrize(
    ("ranges", "first", "stop"),
    [
        ("2-4", 20, 40),
        ("2:4", 20, 40),
        ("0:02 - 0:04.5", 20, 45),
        ("21f-40f", 20, 40),
        ("0.5min..1 min", 300, 600),
        ("-4s", 0, 40),
        ("0:01:30-1h", 900, 1000),
    ],
)
def test_ranges_as_people_type_them(ranges, first, stop):
    assert Timeline(1000, 10, None).stretches(ranges) == [slice(first, stop)]


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--labelled", "5", "ranges such as"),
        ("--labelled", "4-2", "leaves no frame"),
        ("--labelled", "a-b", "a time is seconds"),
        ("--start", "1:00", "past the end of the footage, at 12 s"),
        ("--end", "0", "leaves no frame"),
        ("--budget", "0", "leaves no frame"),
        ("--stride", "0", "must be above 0"),
    ],
)
def test_bad_times_are_named(folder, refused, option, value, cause):
    assert cause in refused("check", folder, option, value)


def test_labels_correct_the_reference(scene, tmp_path):
    partly = vmtune.load_scene(labelled_on(scene, PATTERNS["sparse key frames"], tmp_path / "partly"))
    # These labels leave out an object that the reference is sure of.
    longest = np.bincount(partly.labels.identity).argmax()
    partly = replace(partly, labels=partly.labels.where(partly.labels.identity != longest))
    completed = completed_labels(partly, Reference.of(partly))
    likely = completed.where(completed.weights > 0.5).renumbered()
    others = scene.labels.where(scene.labels.ids[scene.labels.identity] != partly.labels.ids[longest])

    def idf1(tracks):
        return vmtune.evaluate(replace(scene, labels=Labels.of(others)), tracks)["IDF1"]

    assert idf1(likely) > idf1(vmtune.label(scene).tracks) + 5
    assert len(np.unique(completed.frames * len(completed.ids) + completed.identity)) == len(completed)


@pytest.mark.parametrize("pattern", ["sparse key frames", "stops early"])
def test_tuning_is_validated_on_the_labelled_frames(scene, tmp_path, pattern):
    folder = labelled_on(scene, PATTERNS[pattern], tmp_path / "partly")
    result = vmtune.tune(folder, tracker="sort", objective="mota", trials=34, folds=2)
    assert result.baseline.score == pytest.approx(vmtune.evaluate(folder, result.baseline.tracker)["MOTA"])
    for fold in result.folds:
        assert all(PATTERNS[pattern][span.first - 1 : span.last].any() for span in fold.test)
    before, after = (vmtune.evaluate(scene, own)["MOTA"] for own in (result.baseline.tracker, result.best))
    assert after >= before > 50


def test_no_complete_scene_is_taken_for_partial(shared):
    for files in find_scenes([shared / "scenes", shared / "domains"]):
        scene = vmtune.load_scene(replace(files, embeddings=None), analyse=False)
        assert (scene.labels.labelled, scene.detected) == (None, None), scene.name


@pytest.mark.parametrize("pattern", ["key frames", "stops early", "stretches"])
def test_events_are_scored_on_the_labelled_time(tmp_path, pattern):
    scene = vmtune.simulate(seconds=12, people=25, features=8)
    folder = labelled_on(scene, PATTERNS[pattern], tmp_path / "partly")
    (folder / "events.yaml").write_text("events: {pass: {cross: [[320, 0], [320, 360]]}}")
    assert vmtune.evaluate_events(folder, tracks=scene.labels).figures()["event_f1"] == 100
    stated = vmtune.evaluate_events(folder, tracks=scene.labels, watched="all").figures()["event_f1"]
    assert stated < 100 or pattern == "key frames"


def test_a_list_of_events_is_scored_on_the_stated_time(tmp_path, cli):
    scene = vmtune.simulate(seconds=12, people=25, features=8)
    folder = write_scene(scene, tmp_path / "square")
    (folder / "events.yaml").write_text("events: {pass: {cross: [[320, 0], [320, 360]]}}")
    vmtune.write_tracks(scene.labels, "t.txt")
    cli("events", folder, "--tracks", "t.txt", "--out", "all.csv")
    cli("events", folder, "--tracks", "t.txt", "--end", 6, "--out", "half.csv")
    for command in ("events", "eval"):
        scored = command, folder, "--tracks", "t.txt", "--json", "--true-events"
        assert '"event_f1": 100.0' in cli(*scored, "half.csv", "--labelled", "0-6")
        assert '"event_f1": 100.0' in cli(*scored, "all.csv", "--end", 6)
        assert '"event_f1": 100.0' not in cli(*scored, "half.csv", "--labelled", "all")
