import json
import shutil
from collections import Counter
from math import isnan

import pytest

import vmtune
from tests.helpers import write_scene
from vmtune.errors import InputError
from vmtune.events.clock import Clock
from vmtune.events.lists import read_events
from vmtune.events.rules import Rules
from vmtune.events.scenes import EventScene
from vmtune.events.tallies import Tallies

CLOCK = Clock(fps=10, seconds=120)
RULES = """
events:
  in: {cross: [[480, 0], [480, 540]], direction: right}
  out: {cross: [[480, 0], [480, 540]], direction: left}
  door: {enter: [[200, 0], [300, 0], [300, 540], [200, 540]]}
"""
POOR = vmtune.Sort(min_hits=10, min_iou=0.7)


@pytest.fixture
def read(tmp_path):
    def read(text, clock=CLOCK, types=("in", "out")):
        (tmp_path / "events.csv").write_bytes(text.encode())
        return read_events(tmp_path / "events.csv", clock, types, closed=bool(types))

    return read


def table(tallies):
    return {span: (own["in"], own["out"]) for span, own in tallies.counts.items()}


@pytest.mark.parametrize("types", [("in", "out"), ()])
@pytest.mark.parametrize(
    "text",
    [
        "in,7\nout,9",
        "7,in\n9,out",
        "Gate 2\nin;7\nout;9\nTotal;16",
        "type,count\nin,7\nout,9",
        "direction,total\nin,7\nout,9.0",
        "in,out\n7,9",
        "Gate 2,,\nin count,out count,total\n7,9,16",
    ],
)
def test_totals_without_a_stretch_are_for_the_whole_clip(read, text, types):
    tallies = read(text, types=types)
    assert table(tallies) == {(0, 120): (7, 9)}
    assert tallies.types == ("in", "out")
    assert not tallies.has_stretch


@pytest.mark.parametrize(
    "text",
    [
        "type,count,from,to\nin,7,0:30,1:30\nout,9,0:30,1:30",
        "in,7,0:30,1:30\nout,9,0:30,1:30",
        "from,0:30\nto,1:30\nin,7\nout,9",
        "type,count\nin,7\nout,9\nStart:,30 s\nEnd:,1.5 min",
        "from (s),to,in,out\n30,90,7,9",
        "first frame,last frame,in,out\n301,900,7,9",
        "0:30-1:30,in,7\n0:30-1:30,out,9",
    ],
)
def test_totals_for_a_stated_stretch(read, text):
    ((span, counts),) = table(read(text)).items()
    assert (span, counts) == (pytest.approx((30, 90)), (7, 9))


@pytest.mark.parametrize("types", [("in", "out"), ()])
@pytest.mark.parametrize(
    "text",
    [
        "start,end,type,count\n0,60,in,7\n0,60,out,9\n60,120,in,3",
        "start,end,type,count\n1:00,2:00,in,3\n0:00,1:00,in,7\n0:00,1:00,out,9\n,,Total,19",
        "0,1:00,in,7\n0,1:00,out,9\n1:00,2:00,in,3",
        "minute,type,count\n0,in,7\n0,out,9\n1,in,3",
        "time,type,count\n0:00,in,7\n0:00,out,9\n1:00,in,3",
        "start,end,in,out\n0:00,0:59,7,9\n1:00,2:00,3,0\nTotal,,10,9",
        "start;end;in;out;notes\n0:00;1:00;7;9;rain\n1:00;2:00;3;;\n2:00;3:00;;;",
        "minute,in,out\n0,7,9\n1,3,0",
        "minute,in,out,total\n1,7,9,16\n2,3,0,3",
        "end,in,out\n1:00,7,9\n2:00,3,0",
        "interval,in,out\n0:00 - 1:00,7,9\n1:00 to 2:00,3,0",
        "minutes,in,out\n0-1,7,9\n1-2,3,0",
    ],
)
def test_a_row_for_each_interval(read, text, types):
    assert table(read(text, types=types)) == {(0, 60): (7, 9), (60, 120): (3, 0)}


def test_counts_from_a_spreadsheet(read):
    assert table(read("type;count\n-;-\nin;1.204\nout;2\xa0000")) == {(0, 120): (1204, 2000)}
    assert read("minute,in,out\n0,7,\n1,3,").types == ("in",)
    assert table(read("minute,count\n0,7\n1,3", types=["in"])) == {(0, 60): (7, 0), (60, 120): (3, 0)}


def test_a_last_minute_that_the_clip_cuts_short_ends_with_it(read):
    assert read("minute,in,out\n0,7,9\n1,3,0", Clock(10, 80)).intervals == ((0, 60), (60, 80))


@pytest.mark.parametrize(
    ("text", "clock", "times"),
    [
        ("in,7\nout,9", Clock(10, 120, "seconds"), [7, 9]),
        ("in,71\nout,901", CLOCK, [7, 90]),
        ("in,7.0\nout,9.5", CLOCK, [7, 9.5]),
        ("type,time,count\nin,0:07,1\nin,0:09,2", CLOCK, [7, 9]),
        ("number,type,start,end\n1,in,0:07,0:08\n2,in,0:09,0:10", CLOCK, [7, 9]),
    ],
)
def test_what_shows_itself_to_be_timed_stays_timed(read, text, clock, times):
    assert read(text, clock).times.tolist() == times


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("type,count\nin,7.5", "line 2: the count '7.5'"),
        ("type,count\nin,-1", "whole number"),
        ("type,count\nin,7\nIn,2", "line 3: in is counted twice"),
        ("type,count", "no count"),
        ("start,end,type,count", "no count"),
        ("minute,count\n0,7", "no count of any type"),
        ("type;count\nin;7.000", "7 or 7000"),
        ("in,\nout,9", "type,count"),
        ("inn,7", "'in'"),
        ("minute,north,south\n0,1,2", "unknown event type 'north'"),
        ("start,end,in\n0:00,1:00,7\n0:30,1:30,2", "line 3: 0:30 to 1:30 overlaps"),
        ("start,end,in\n1:00,0:30,7", "end after it starts"),
        ("start,end,in\n0:00,10:00,7", "past the end"),
        ("start,end,in\n08:00,08:15,7\n08:15,08:30,7", "past the end"),
        ("start,end,in\n0,1,7\n1,2,7", "seconds, minutes or frames"),
        ("start,end,in\n0:00,,7", "not a time"),
        ("time,in,out\n0:03,1,0\n0:10,0,1\n0:12,1,0", "add an `end` column"),
    ],
)
def test_a_bad_tally_is_named(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.fixture
def compared(tmp_path):
    def compare(true, reported, **options):
        paths = tmp_path / "true.csv", tmp_path / "reported.csv"
        for path, text in zip(paths, (true, reported)):
            path.write_text(text)
        return vmtune.evaluate_events(true_events=paths[0], reported=paths[1], **options)

    return compare


TIMED = "type,time\nin,0:10\nin,0:20\nin,0:59.9\nout,1:00\nin,1:10\ndoor,1:20"
BY_MINUTE = "minute,in,out\n0,2,0\n1,2,1"


def test_errors_in_different_intervals_do_not_cancel_and_timed_figures_are_undefined(compared):
    figures = compared(BY_MINUTE, TIMED).figures()
    assert figures.pop("event_count_error") == 100 * 2 / 5
    assert all(map(isnan, figures.values()))
    assert compared("in,4\nout,1", TIMED).figures()["event_count_error"] == 0


def test_another_system_may_report_tallies(compared):
    assert compared(TIMED, BY_MINUTE).figures()["event_count_error"] == 100 * 3 / 6
    assert compared("start,end,in,out\n0:00,2:00,5,1", BY_MINUTE).events.intervals == (
        (0, 120, "in", 5, 4),
        (0, 120, "out", 1, 1),
    )
    assert compared("in,5\nout,5", "in,4\nout,7").figures()["event_count_error"] == 30
    with pytest.raises(InputError, match="no interval can be compared"):
        compared("start,end,in,out\n0:00,0:45,5,1", BY_MINUTE)


def test_stated_time_gives_totals_their_stretch(compared):
    evaluation = compared("in,2", TIMED, watched=[(65, 75), (0, 15)])
    assert evaluation.events.intervals == ((0, 75, "in", 2, 2),)
    assert compared(BY_MINUTE, TIMED, watched=[(0, 70)]).figures()["event_count_error"] == 50


def tallied(folder, seed, intervals):
    """Write a scene with no labels, and its true crossings as tallies. Nobody counts at the door."""
    scene = vmtune.simulate(seed=seed, seconds=12, people=6)
    write_scene(scene, folder)
    shutil.rmtree(folder / "gt")
    (folder / "events.yaml").write_text(RULES)
    truth = EventScene.of(scene, Rules.read(folder / "events.yaml")).truth
    counts = [Counter(truth.types[(a <= truth.times) & (truth.times < b)].tolist()) for a, b in intervals]
    rows = (f"{a},{b},{own['in']},{own['out']}\n" for (a, b), own in zip(intervals, counts))
    (folder / "events.csv").write_text("start (s),end (s),in,out\n" + "".join(rows))
    return folder


UNEVEN = [(0, 1.51), (1.51, 4), (4, 5.25), (5.25, 8), (9, 10), (10, 12)]


def test_events_and_eval_score_tallies(cli, folder, tmp_path):
    gate = tallied(tmp_path / "gate", 1, UNEVEN)
    for command in ("events", "eval"):
        figures = json.loads(cli(command, gate, "--tracks", folder / "gt/gt.txt", "--json"))
        assert (figures["event_count_error"], figures["event_f1"], figures["event_mcc"]) == (0, None, None)
        assert sum(row["true"] for row in figures["event_intervals"]) > 2
    assert "0:01.5 to 0:04" in cli("events", gate, "--tracks", folder / "gt/gt.txt")


@pytest.mark.parametrize("split", ["holdout", "kfold", "bootstrap"])
def test_folds_hold_whole_intervals(tmp_path, split):
    gate = tallied(tmp_path / "gate", 1, UNEVEN)
    result = vmtune.tune(gate, tracker=POOR, objective="event-count-error", split=split, trials=17, jobs=1)
    assert result.tuned.score > result.baseline.score
    assert -result.tuned.score == vmtune.evaluate(gate, result.tuned.tracker)["event_count_error"]
    fps = result.inputs[0].fps
    edges = {int(edge * fps) for span in UNEVEN for edge in span}
    for fold in result.folds:
        assert {edge for span in fold.train + fold.test for edge in (span.first - 1, span.last)} <= edges
        assert not any(a.first <= b.last and b.first <= a.last for a in fold.train for b in fold.test)
    assert result.held_out.parts > 1


def test_clips_share_out_the_intervals_and_drop_those_that_they_cut(scene):
    truth = Tallies(("in",), {span: Counter({"in": place}) for place, span in enumerate(UNEVEN)})
    own, edge = EventScene.of(scene, Rules(), truth), int(1.51 * scene.fps)

    def kept(first, stop):
        return [counts["in"] for counts in own.clip(first, stop).truth.counts.values()]

    assert kept(0, edge) + kept(edge, scene.length) == [0, 1, 2, 3, 4, 5]
    assert kept(edge + 1, scene.length - 1) == [2, 3, 4]
    assert kept(0, edge - 1) == []


def test_a_single_total_is_not_validated_unless_there_are_several_videos(tmp_path, caplog):
    gates = [tallied(tmp_path / f"gate{seed}", seed, [(0, 12)]) for seed in (1, 2)]
    options = {"tracker": POOR, "objective": "event-count-error", "trials": 5, "jobs": 1}
    assert vmtune.tune(gates[0], **options).held_out is None
    assert "single total" in caplog.text
    assert "not validated" in caplog.text
    with pytest.raises(InputError, match="single total"):
        vmtune.tune(gates[0], split="kfold", **options)
    both = vmtune.tune(gates, **options)
    assert both.held_out.parts == 2
    assert both.held_out.baseline == both.baseline.score


def test_an_objective_that_needs_times_is_refused_and_changed_tallies_are_noticed(cli, refused, tmp_path):
    command = (
        "tune",
        tallied(tmp_path / "gate", 1, UNEVEN),
        "--tracker",
        "sort",
        "--trials",
        2,
        "--out",
        "run",
    )
    assert "choose event-count-error" in refused(
        *command, "--objective", "event-f1", "--watch", "event-count-error"
    )
    cli(*command, "--objective", "event-count-error")
    assert "Counts by interval" in (tmp_path / "run/report.html").read_text()
    (tmp_path / "gate/events.csv").write_text("in,7\nout,9")
    assert "true events of gate changed" in refused(*command, "--objective", "event-count-error")


@pytest.mark.parametrize("text", ["08:00,08:15,7,9\n08:15,08:30,2,3", "8:00,8:20,7,9"])
def test_intervals_that_may_be_times_of_day_are_refused(read, text):
    with pytest.raises(InputError, match="8:00 may be a time of day"):
        read(f"start,end,in,out\n{text}", Clock(fps=10, seconds=1800))


@pytest.mark.parametrize(("cells", "span"), [("0:08:00,0:08:20", (480, 500)), ("8:00,9:00", (480, 540))])
def test_intervals_that_cannot_be_times_of_day_count_from_the_first_frame(read, cells, span):
    assert table(read(f"start,end,in,out\n{cells},7,9", Clock(fps=10, seconds=1800))) == {span: (7, 9)}
