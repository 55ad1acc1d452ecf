import json
import pickle
import shutil

import pytest

import vmtune
from vmtune.events.rules import Rules
from vmtune.events.scenes import EventScene
from vmtune.objectives.registry import find_measure
from vmtune.search.clips import Clip, prepare

RULES = """
events:
  east: {cross: [[480, 0], [480, 540]], direction: right}
  west: {cross: [[480, 0], [480, 540]], direction: left}
  door: {enter: [[200, 0], [300, 0], [300, 540], [200, 540]]}
"""


@pytest.fixture
def gate(folder):
    (folder / "events.yaml").write_text(RULES)
    return folder


def test_a_list_of_true_events_does_the_work_of_labels(cli, gate):
    cli("track", gate, "--tracker", "sort", "--out", "tracks.txt")
    by_labels = json.loads(cli("eval", gate, "--tracks", "tracks.txt", "--json"))
    cli("events", gate, "--tracks", gate / "gt/gt.txt", "--out", "true.csv")
    shutil.rmtree(gate / "gt")
    assert "no true events" in cli("events", gate, "--tracks", "tracks.txt", "--out", "found.csv")
    shutil.copyfile("true.csv", gate / "events.csv")
    by_list = json.loads(cli("events", gate, "--tracks", "tracks.txt", "--json"))
    no_tracks = json.loads(
        cli("events", "--reported", "found.csv", "--true-events", "true.csv", "--duration", 12, "--json")
    )
    assert 0 < by_labels["event_tp"] == by_list["event_tp"]
    assert by_list == no_tracks
    assert by_list["event_f1"] == by_labels["event_f1"]
    assert "true \\ reported" in cli("events", gate, "--reported", "found.csv")
    assert (
        vmtune.tune(gate, tracker="sort", objective="event-f1", trials=1).baseline.score
        == by_list["event_f1"]
    )
    shutil.rmtree(gate / "det")
    assert json.loads(cli("events", gate, "--reported", "found.csv", "--json")) == by_list


@pytest.mark.parametrize("split", ["none", "holdout", "kfold", "bootstrap"])
def test_tuning_for_events_under_every_split(gate, split):
    poor = vmtune.Sort(min_hits=10, min_iou=0.7)
    result = vmtune.tune(gate, tracker=poor, objective="event-f1", split=split, trials=17, jobs=1)
    assert result.tuned.score > result.baseline.score
    assert result.tuned.score == vmtune.evaluate(gate, result.tuned.tracker)["event_f1"]
    assert (result.held_out is None) == (split == "none")


def test_blocks_share_out_the_true_events(scene, gate):
    own, measure = EventScene.of(scene, Rules.read(gate / "events.yaml")), find_measure("event-f1")
    true = hits = 0
    for first in range(0, scene.length, 30):
        clip = Clip(0, first, first + 30, min(first, 45))
        cut = clip.cut_from(own)
        prepared = pickle.loads(pickle.dumps(prepare(measure, cut, clip.warmup_frames, None)))
        counts = measure.count(prepared, cut.labels)
        true, hits = true + counts.true, hits + counts.hits
        assert counts.reported == counts.hits
    assert true == len(own.truth)
    assert hits >= true - 1 > 3  # one may fall between a block's last frame and the next block


def test_changed_event_files_are_noticed(cli, refused, gate):
    command = ("tune", gate, "--tracker", "sort", "--objective", "event-f1", "--trials", 2, "--out", "run")
    cli(*command)
    (gate / "events.csv").write_text("east,0:03\n")
    assert "true events of square changed" in refused(*command)
    (gate / "events.yaml").write_text(RULES + "tolerance: 2")
    assert "event rules" in refused(*command)


def test_missing_files_are_named(refused, gate):
    assert "inputs" in refused("events", gate, "--tracks", gate / "gt/gt.txt", "--out", gate / "events.yaml")
    shutil.rmtree(gate / "gt")
    assert "events.csv" in refused("tune", gate, "--objective", "event-f1")
    (gate / "events.yaml").unlink()
    assert "events.yaml" in refused("tune", gate, "--objective", "event-f1")


def test_a_study_finds_rules_by_scene_name_and_reports_watched_measures(cli, folder, tmp_path):
    (tmp_path / "lines").mkdir()
    (tmp_path / "lines/square.yaml").write_text(RULES)
    (tmp_path / "study.yaml").write_text(
        "{scenes: square, trackers: sort, objectives: [idf1, event-f1], trials: 5, events: lines, watch: event-f1}"
    )
    assert "event-f1 tuned" in cli("study", "study.yaml", "--out", "out")
    by_idf1, by_events = json.loads((tmp_path / "out/table.json").read_text())["rows"]
    assert by_idf1["figures"]["event-f1"]["baseline"] == by_events["baseline"]
    assert by_events["figures"]["event-f1"]["tuned"] == by_events["tuned"]


def test_tracks_need_no_scene(cli, refused, tmp_path):
    (tmp_path / "tracks.txt").write_text(
        "".join(f"{f},1,{370 + 10 * f},100,20,50,1,-1,-1,-1\n" for f in range(1, 31))
    )
    (tmp_path / "rules.yaml").write_text(RULES)
    (tmp_path / "true.csv").write_text("type,seconds\neast,0.9\nwest,50")
    command = ("events", "--tracks", "tracks.txt", "--events", "rules.yaml", "--fps", 10)
    figures = json.loads(cli(*command, "--true-events", "true.csv", "--duration", 60, "--json"))
    assert [figures[f"event_{name}"] for name in ("tp", "fp", "fn", "tn")] == [1, 0, 1, 28]
    assert figures["event_time_error"] == pytest.approx(0)
    assert json.loads(cli(*command, "--true-events", "true.csv", "--json"))["event_fn"] == 1
    assert json.loads(cli(*command, "--json"))["reported"] == {"east": 1, "west": 0, "door": 0}
    assert "off the 320x240 image" in refused(*command, "--size", "320x240")
    assert "--duration" in refused(*command, "--duration", 1)
    assert "--events" in refused("events", "--tracks", "tracks.txt")
    tracks = vmtune.read_tracks("tracks.txt", 30)
    alone = vmtune.evaluate_events(tracks=tracks, events="rules.yaml", true_events="true.csv", fps=10)
    assert alone.figures()["event_tp"] == 1


def test_counts_are_tuned_against_the_reference_without_any_truth(refused, gate):
    poor = vmtune.Sort(min_hits=10, min_iou=0.7)
    truly = vmtune.load_scene(gate)
    truly = EventScene.of(truly, Rules.read(gate / "events.yaml"))
    shutil.rmtree(gate / "gt")
    assert "est-event-count-error" in refused("tune", gate, "--objective", "event-count-error")
    (gate / "events.csv").write_text("never opened")
    for objective in ("est-event-count-error", "est-event-f1"):
        result = vmtune.tune(gate, tracker=poor, objective=objective, trials=17, folds=2, jobs=1)
        before, after = (
            vmtune.evaluate(truly, own)["event_count_error"] for own in (poor, result.tuned.tracker)
        )
        assert result.estimated
        assert after < before / 2


def test_the_field_cases(cli, shared):
    alone, columns, flicker = (
        shared / "field-cases" / name for name in ("events-alone", "event-columns", "class-flicker")
    )

    def figures(*options):
        return json.loads(cli("events", "--json", *options))

    files = (
        "--tracks",
        alone / "tracks.txt",
        "--events",
        alone / "events.yaml",
        "--true-events",
        alone / "events.csv",
    )
    assert figures(*files, "--fps", 30)["event_f1"] == 100
    assert (
        figures(
            "--reported", columns / "speed.csv", "--true-events", columns / "plain.csv", "--duration", 100
        )["event_f1"]
        == 100
    )
    assert figures("--tracks", flicker / "gt.txt", "--events", flicker / "events.yaml")["reported"] == {
        "pass": 1
    }
