"""`adaptive` with look-ahead, on made-up scenes that its weights were not fitted on."""

from dataclasses import replace

import numpy as np
import pytest

import vmtune
from tests.trackers.scenes import scene_of, walker
from tests.trackers.test_adaptive import idf1, rows, with_detections
from vmtune import Adaptive, InputError
from vmtune.simulation.square import simulate
from vmtune.trackers.core.conditions import Conditions


@pytest.fixture(scope="module")
def square():
    return simulate(seed=5, seconds=30, people=20)


def streamed(live, scene):
    found = scene.detections
    columns = [
        column
        for column in (found.boxes, found.scores, found.embeddings, found.classes)
        if column is not None
    ]
    results = [
        live.update(*(column[found.rows_of(frame)] for column in columns)) for frame in range(scene.length)
    ]
    return results + live.flush()


@pytest.mark.parametrize("delay", [0, 0.1, 0.5, 1, 3, np.inf])
def test_live_gives_the_rows_of_track_and_says_their_frames(square, delay):
    tracker = Adaptive(delay=delay)
    tracks, live = tracker.track(square), tracker.live(fps=square.fps)
    results = streamed(live, square)
    assert live.delay == int(min(delay, 6) * square.fps)
    assert [shown.frame for shown in results] == [None] * live.delay + [*range(1, square.length + 1)]
    for frame, (ids, boxes, detections) in enumerate(results[live.delay :]):
        own = tracks.rows_of(frame)
        np.testing.assert_array_equal(ids, tracks.ids[tracks.identity[own]])
        np.testing.assert_array_equal(boxes, tracks.boxes[own])
        np.testing.assert_array_equal(
            detections, np.maximum(tracks.source[own] - square.detections.start[frame], -1)
        )


@pytest.mark.parametrize("delay", [0.2, 1, 6])
def test_nothing_after_the_delay_changes_a_frame(square, delay):
    tracker, stop = Adaptive(delay=delay), square.length // 2
    final = stop - int(delay * square.fps)
    cut, whole = (tracker.track(scene).clip(0, final) for scene in (square.clip(0, stop), square))
    np.testing.assert_array_equal(rows(cut), rows(whole))


def test_looking_ahead_gains_on_average():
    scenes = [
        with_detections(simulate(seed=seed, seconds=30, people=20), embeddings=None) for seed in range(6)
    ]
    online, delayed = (np.mean([idf1(scene, Adaptive(delay=delay)) for scene in scenes]) for delay in (0, 1))
    assert delayed > online + 1


def test_a_gap_is_filled_where_the_object_was():
    whole = np.array(walker(range(80)))
    tracks = Adaptive(delay=1).track(scene_of(np.delete(whole, range(40, 44), axis=0)))
    assert len(tracks.ids) == 1
    assert tracks.frames[tracks.source < 0].tolist() == [40, 41, 42, 43]
    np.testing.assert_allclose(tracks.boxes, whole[:, 1:5], atol=2)


@pytest.mark.parametrize("hidden", [30, 60, 70, 80, 120, 600])
@pytest.mark.parametrize("delay", [0.1, 1, 6])
def test_an_object_that_stands_hidden_keeps_its_id(hidden, delay):
    random, frames = np.random.default_rng(0), [*range(100), *range(100 + hidden, 200 + hidden)]
    found = [(frame, *random.normal([300, 200, 120, 80], 0.7), 0.9) for frame in frames]
    tracks = Adaptive(delay=delay).track(scene_of(found))
    assert np.bincount(tracks.identity[tracks.source >= 0]).max() >= 190


@pytest.mark.parametrize("seed", range(20))
def test_any_boxes_and_delay_give_sound_tracks(seed):
    random = np.random.default_rng(seed)
    count, frames = random.integers(1, 2500), random.choice([2, 40, 600])
    places = random.random((random.integers(1, 30), 4)) * 100 + 10
    boxes = places[random.integers(len(places), size=count)] * random.normal(1, 0.03, (count, 4))
    scene = scene_of(np.column_stack([random.integers(frames, size=count), boxes, random.random(count)]))
    tracker = Adaptive(
        delay=random.choice([0.05, 0.3, 1, 6]),
        min_confidence=random.choice([0, 0.3]),
        min_coast_confidence=random.choice([0, 0.6]),
        max_lost=random.choice([0, 2, 60]),
    )
    tracks = tracker.track(replace(scene, fps=random.choice([1, 10, 60])))
    assert tracks.length == scene.length
    assert np.isfinite(tracks.boxes).all()
    assert len(set(zip(tracks.frames, tracks.identity))) == len(tracks)
    seen = tracks.source >= 0
    assert len(set(tracks.source[seen])) == seen.sum()
    np.testing.assert_array_equal(scene.detections.frames[tracks.source[seen]], tracks.frames[seen])


def test_a_stream_shorter_than_its_delay_is_flushed_once():
    live = Adaptive(delay=2).live(fps=10)
    results = streamed(live, scene_of(walker(range(8))))
    assert [(shown.frame, len(shown.ids)) for shown in results] == [(None, 0)] * 8 + [
        (n, 1) for n in range(1, 9)
    ]
    assert live.flush() == []
    with pytest.raises(InputError, match="has ended"):
        live.update([])


def test_any_tracker_numbers_its_frames_and_has_nothing_to_flush():
    assert [shown.frame for shown in streamed(vmtune.Sort().live(), scene_of(walker(range(3))))] == [1, 2, 3]


def test_delayed_rows_point_into_their_own_frames_among_other_classes():
    live, results = Adaptive(delay=0.5, tuned_for=Conditions(class_number=1)).live(fps=10), []
    for frame, *box, score in walker(range(30)):
        others = frame % 3
        results.append(live.update([box] * (others + 1), [score] * (others + 1), classes=[0] * others + [1]))
    found = {shown.frame: shown.detections.tolist() for shown in results + live.flush() if shown.frame}
    assert found == {frame + 1: [frame % 3] for frame in range(30)}


def test_the_commands_take_a_delay(cli, folder, refused):
    cli("track", folder, "--delay", 1, "--out", "a.txt")
    assert len(vmtune.read_tracks("a.txt", 10**4)) == len(vmtune.track(folder, Adaptive(delay=1)))
    for flags, delay in ((["--delay", 1], 1), (["--offline"], 6)):
        cli("tune", folder, *flags, "--trials", 2, "--split", "none", "--out", f"run{delay}", "--no-report")
        assert vmtune.read_config(f"run{delay}/best.yaml").delay == delay
    assert "delay" in refused("track", folder, "--tracker", "sort", "--delay", 1, "--out", "b.txt")
