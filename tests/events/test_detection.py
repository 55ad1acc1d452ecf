"""Boxes are 10 by 10 at 10 frames a second. Places here are those of the feet."""

import numpy as np
import pytest

from tests.metrics.cases import tracks_of
from vmtune.errors import InputError
from vmtune.events.detection import find_events
from vmtune.events.rules import Rules

LINE, SQUARE = [[50, 0], [50, 100]], [[40, 0], [60, 0], [60, 100], [40, 100]]


def times(rule, xs, ys=50, **settings):
    rows = [(frame, 1, x - 5, y - 10) for frame, (x, y) in enumerate(np.broadcast(xs, ys))]
    rules = Rules(events={"it": rule}, **settings)
    return find_events(tracks_of(len(rows) + 1, rows), rules, 10).times.round(6).tolist()


@pytest.mark.parametrize("line", [LINE, LINE[::-1]])
def test_a_crossing_has_a_direction_and_a_time_between_frames(line):
    there_and_back = [*range(5, 100, 10), *range(95, 0, -10)]
    assert times({"cross": line}, there_and_back) == [0.45, 1.45]
    assert times({"cross": line, "direction": "right"}, there_and_back) == [0.45]
    assert times({"cross": line, "direction": [-1, 0.2]}, there_and_back) == [1.45]


def test_passing_beside_a_line_is_no_crossing():
    assert times({"cross": LINE}, range(5, 100, 10), 103) == []
    assert times({"cross": LINE}, range(5, 100, 10), 103, anchor="centre") == [0.45]


@pytest.mark.parametrize("rule", [{"cross": LINE}, {"enter": [[50, 0], [200, 0], [200, 100], [50, 100]]}])
def test_a_box_that_jitters_on_the_line_is_one_event(rule):
    random = np.random.default_rng(0)
    wide_and_quick, slow_and_narrow = 50 + 6 * (-1) ** np.arange(60), 50 + np.sin(np.arange(200) / 6)
    for jitter in (wide_and_quick, slow_and_narrow, *random.normal(50, 0.7, (20, 100))):
        assert len(times(rule, [20, 30, 40, *jitter, 60, 70, 80])) == 1


def test_jitter_with_no_way_across_is_no_crossing():
    assert times({"cross": LINE}, [20, 30, *[49, 51] * 20, 30, 20]) == []
    assert times({"cross": LINE}, [49, 51] * 20) == []


def test_entries():
    assert times({"enter": SQUARE}, [10, 50, *[90] * 6, 50]) == [0.1, 0.8]
    assert times({"enter": SQUARE}, [50, 50, 90]) == []
    assert times({"enter": SQUARE, "appearing": True}, [50, 50, 90]) == [0.0]


def test_the_notch_of_a_zone_is_outside():
    notched = [[0, 0], [100, 0], [100, 100], [50, 20], [0, 100]]
    assert times({"enter": notched}, 50, range(125, 0, -10)) == [1.1]


def test_a_stop_is_timed_from_its_start_and_counted_once():
    rule, wait = {"stop": SQUARE, "seconds": 2}, [50, 51] * 30
    assert times(rule, [10, 30, *wait, 53, *[54] * 30, 90]) == [0.2]
    assert times(rule, [10, 30, *wait[:15], 90]) == []
    assert times(rule, [10] * 60) == []


def test_wrong_way():
    turning = [*range(0, 60, 5), *range(60, 0, -5)]
    assert times({"against": "right"}, turning) == [1.2]
    assert times({"against": "left"}, turning) == [0.0]
    assert times({"against": "right"}, [0, 5, 10, 4, 10, 15]) == []
    assert times({"against": "right", "zone": SQUARE}, range(100, 0, -5)) == [0.8]
    assert times({"against": "right", "zone": SQUARE}, range(100, 0, -5), 200) == []


def test_tracks_do_not_share_state_and_longer_ones_are_surer():
    rows = [(f, 1, 10 * f, 40) for f in range(10)] + [(f, 2, 300 - 10 * f - 10, 40) for f in range(30)]
    found = find_events(tracks_of(30, [*rows, (0, 3, 0)]), Rules(events={"it": {"cross": LINE}}), 10)
    assert found.confidences.tolist() == [1 / 2, 3 / 4]
    assert len(find_events(tracks_of(30, []), Rules(events={"it": {"enter": SQUARE}}), 10)) == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("events: {a: {cross: [[0, 0], [0, 0]]}}", "same point"),
        ("events: {a: {cross: [[0, 0], [0, 9]], direction: up}}", "along the line"),
        ("events: {a: {cross: [[0, 0], [0, 9]], direction: lefft}}", "'left'"),
        ("events: {a: {cross: [[0, 0], [0, 9]], seconds: 3}}", "a: seconds"),
        ("events: {a: {enter: [[0, 0], [0, 9]]}}", "three corners"),
        ("events: {a: {line: [[0, 0], [0, 9]]}}", "exactly one"),
        ("events: {a: {against: up}, a: {against: down}}", "twice"),
        ("events: {on: {against: up}}", "quotes"),
        ("event: {}", "'events'"),
        ("format: 1", "no rule"),
        ("events: [", "events.yaml"),
    ],
)
def test_bad_rules_are_named(tmp_path, text, cause):
    (tmp_path / "events.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        Rules.read(tmp_path / "events.yaml")
