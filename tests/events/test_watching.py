import shutil

import numpy as np
import pytest

import vmtune
from tests.helpers import write_scene
from vmtune.events.lists import event_csv
from vmtune.events.rules import Rules
from vmtune.events.scenes import EventFiles, EventScene
from vmtune.events.timeline import Events

BUSY = np.arange(5.0, 120, 5)


@pytest.fixture
def compared(tmp_path):
    def compare(true, reported, **options):
        paths = tmp_path / "true.csv", tmp_path / "reported.csv"
        for path, times in zip(paths, (true, reported)):
            path.write_text(event_csv(Events.of(["in"] * len(times), times)))
        figures = vmtune.evaluate_events(
            true_events=paths[0], reported=paths[1], **{"duration": 120} | options
        ).figures()
        return tuple(figures[f"event_{name}"] for name in ("tp", "fp", "fn", "tn"))

    return compare


def test_the_first_minute_says_nothing_about_the_second(compared, caplog):
    assert compared(BUSY[:12], [*BUSY, 32.5]) == (12, 1, 0, 31 - 13)
    assert "stops early" in caplog.text
    assert "only 0:00 to 1:00 is scored" in caplog.text


def test_a_list_may_start_late_and_stop_early(compared, caplog):
    assert compared(BUSY[7:16], BUSY)[:3] == (9, 0, 0)
    assert "starts late and stops early" in caplog.text
    assert compared(BUSY[12:], BUSY)[:3] == (11, 0, 0)
    assert "only 1:05 to 2:00 is scored" in caplog.text


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (BUSY[:12], []),
        (BUSY[:12], [100, 200, 300, 400, 500, 590]),
        (BUSY[:12], [70, 71.5, 73]),
        (BUSY[:2], BUSY[2:]),
        ([], BUSY),
    ],
)
def test_a_complete_list_of_a_quiet_scene_is_not_cut(compared, caplog, true, false):
    assert compared(true, [*true, *false], duration=600)[:2] == (len(true), len(false))
    assert "is scored" not in caplog.text


def test_stated_time_overrides_the_guess(compared):
    assert compared(BUSY[:12], BUSY, watched="all")[:2] == (12, 11)
    assert compared(BUSY[:12], BUSY[1:], watched=[(100, 112), (0, 12)]) == (1, 3, 1, 12 - 5)


def test_an_event_at_the_edge_may_be_matched_from_outside(compared):
    assert compared([9.8, 20.2], [10.3, 19.9], watched=[(0, 10), (15, 20)])[:3] == (1, 0, 0)


def test_clips_keep_the_watched_time(scene):
    own = EventScene.of(scene, Rules(), Events.of(["in"], [3]), [(2, 5), (7, 9)])
    second = round(scene.fps)
    assert own.clip(4 * second, 8 * second).truth.watched == ((0, 1), (3, 4))
    unwatched = own.clip(5 * second, 7 * second)
    assert unwatched.truth.watched == ()
    assert unwatched.match(Events.of(["in"], [1])).quiet_windows() == 0


@pytest.fixture
def half_watched(tmp_path):
    scene = vmtune.simulate(seed=1, seconds=40, people=10)
    folder = write_scene(scene, tmp_path / "gate")
    (folder / "events.yaml").write_text(
        "events: {a: {cross: [[320, 0], [320, 540]]}, b: {cross: [[640, 0], [640, 540]]}}"
    )
    truth = EventScene.of(scene, Rules.read(folder / "events.yaml")).truth
    (folder / "events.csv").write_text(event_csv(truth.where(truth.times < 20)))
    return folder


def test_labels_or_else_detections_show_the_time_and_the_tracks_do_not(half_watched):
    files = EventFiles(half_watched / "events.yaml", half_watched / "events.csv")
    by_labels = files.attach(vmtune.load_scene(half_watched)).truth
    assert by_labels.watched == ((0, pytest.approx(by_labels.times[-1], abs=0.01)),)
    perfect = vmtune.load_scene(half_watched).labels
    shutil.rmtree(half_watched / "gt")
    assert files.attach(vmtune.load_scene(half_watched)).truth.watched == by_labels.watched
    assert files.attach(vmtune.load_scene(half_watched), "all").truth.watched is None
    true_negatives = vmtune.evaluate_events(half_watched, tracks=perfect.where(perfect.frames < 0)).figures()[
        "event_tn"
    ]
    assert true_negatives < 11
    assert vmtune.evaluate(half_watched, perfect)["event_f1"] == 100


def test_folds_share_out_the_watched_time(half_watched):
    result = vmtune.tune(half_watched, tracker="sort", objective="event-f1", trials=2, jobs=1)
    assert [fold.test[0].first < 21 * result.inputs[0].fps for fold in result.folds] == [True] * 5
