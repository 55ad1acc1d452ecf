"""The shipped weights, on made-up scenes that they were not fitted on."""

from dataclasses import replace

import numpy as np
import pytest

import vmtune
from studies.variants import doubled_boxes
from tests.trackers.scenes import frames_by_track, scene_of, walker
from vmtune import Adaptive, InputError
from vmtune.linking.calibration import Calibration
from vmtune.linking.conventions import Conventions
from vmtune.linking.engine import Linker, Policy
from vmtune.linking.frames import Frames
from vmtune.linking.network import fitted_networks
from vmtune.linking.state import GRID, TRAITS
from vmtune.simulation.square import simulate


@pytest.fixture(scope="module")
def square():
    return simulate(seed=5, seconds=30, people=20)


def with_detections(scene, **columns):
    return replace(scene, detections=replace(scene.detections, **columns))


def idf1(scene, tracker):
    return vmtune.evaluate(scene, tracker.track(scene))["IDF1"]


def rows(tracks):
    return np.column_stack([tracks.frames, tracks.ids[tracks.identity], tracks.boxes, tracks.source])


@pytest.mark.parametrize("has_embeddings", [False, True])
def test_it_beats_bytetrack_on_average(has_embeddings):
    scenes = [simulate(seed=seed, seconds=30, people=20) for seed in range(6)]
    scenes = scenes if has_embeddings else [with_detections(scene, embeddings=None) for scene in scenes]
    assert np.mean([idf1(scene, Adaptive()) - idf1(scene, vmtune.ByteTrack()) for scene in scenes]) > 3


def test_live_gives_the_rows_of_track(square):
    random, found = np.random.default_rng(0), square.detections
    motion = np.tile([[1.0, 0, 0], [0, 1, 0]], (square.length, 1, 1))
    motion[:, :, 2] = random.normal(size=(square.length, 2))
    scene = replace(
        with_detections(square, classes=random.integers(2, size=len(found))), camera_motion=motion
    )
    tracks, live = Adaptive().track(scene), Adaptive().live(fps=scene.fps)
    for frame in range(scene.length):
        given, own = found.rows_of(frame), tracks.rows_of(frame)
        columns = found.boxes, found.scores, found.embeddings, scene.detections.classes
        shown = live.update(*(column[given] for column in columns), motion[frame])
        np.testing.assert_array_equal(shown.ids, tracks.ids[tracks.identity[own]])
        np.testing.assert_array_equal(shown.boxes, tracks.boxes[own])
        np.testing.assert_array_equal(shown.detections, np.maximum(tracks.source[own] - given.start, -1))


def test_later_frames_and_their_score_scale_change_nothing(square):
    found, half = square.detections, square.length // 2
    louder = with_detections(square, scores=np.where(found.frames < half, 1, 50) * found.scores)
    alone = Adaptive().track(square.clip(0, half))
    np.testing.assert_array_equal(rows(vmtune.track(louder, tracker="adaptive").clip(0, half)), rows(alone))


@pytest.mark.parametrize(
    "rescaled", [lambda s: 100 * s, lambda s: np.log(s / (1.001 - s)), lambda s: s / 10, np.ones_like]
)
def test_any_score_scale_or_none_does_about_as_well(square, rescaled):
    other = with_detections(square, scores=rescaled(square.detections.scores))
    assert idf1(other, Adaptive()) > idf1(square, Adaptive()) - 6


@pytest.mark.parametrize("seed", range(8))
def test_any_boxes_and_settings_give_sound_tracks(seed):
    random = np.random.default_rng(seed)
    count, scale = random.integers(1, 1500), 10.0 ** random.integers(-3, 5)
    found = np.column_stack(
        [
            random.integers(12, size=count),
            scale * (0.01 + random.random((count, 4))),
            random.normal(size=count),
        ]
    )
    scene = scene_of(found, appearance=random.integers(4, size=count), classes=random.integers(3, size=count))
    tracker = Adaptive(
        min_confidence=random.choice([0, 0.3]),
        min_coast_confidence=random.choice([0, 1]),
        max_lost=random.choice([0, 9]),
    )
    tracks = tracker.track(replace(scene, fps=random.choice([0.2, 1, 60])))
    assert np.isfinite(tracks.boxes).all()
    assert (tracks.boxes[:, 2:] >= 0).all()
    assert len(set(zip(tracks.frames, tracks.identity))) == len(tracks)
    assert set(tracks.identity) == set(range(len(tracks.ids)))


def test_a_scene_without_boxes_has_no_tracks():
    assert len(Adaptive().track(scene_of([], length=3))) == 0


def test_an_object_that_outruns_its_own_size_is_one_track():
    found = [(frame, 20 + 30 * frame, 400 - 25 * frame + frame**2 / 2, 20, 20, 0.9) for frame in range(40)]
    assert max(map(len, frames_by_track(Adaptive().track(replace(scene_of(found), fps=30))))) >= 36


def test_an_object_that_stands_hidden_for_a_minute_keeps_its_id():
    random = np.random.default_rng(0)
    frames = [*range(100), *range(700, 800)]
    tracks = Adaptive().track(
        scene_of([(frame, *random.normal([300, 200, 120, 80], 0.7), 0.9) for frame in frames])
    )
    assert np.bincount(tracks.identity[tracks.source >= 0]).max() >= 190


def test_a_flickering_class_is_one_track_of_the_usual_class():
    tracks = Adaptive().track(scene_of(walker(range(60)), classes=[2, 2, 7] * 20))
    assert (len(tracks.ids), set(tracks.classes[3:])) == (1, {2})


def test_two_who_meet_and_turn_back_get_their_own_ids_again():
    """Their motion says that they passed each other, and their appearance that they did not."""
    offsets = 4 * np.abs(np.arange(101) - 50)
    found = [
        (frame, 500 + side * offset, 50, 40, 100, 0.9)
        for frame, offset in enumerate(offsets)
        for side in (-1, 1)
    ]
    scene = scene_of(found, appearance=[0, 1] * 101)
    is_apart = np.repeat(offsets > 16, 2)[:, None]
    looks = np.where(is_apart, scene.detections.embeddings, np.float32([0.707, 0.707, 0, 0]))
    tracks = Adaptive().track(with_detections(scene, embeddings=looks))
    before, after = (tracks.clip(frame, frame + 1) for frame in (20, 90))
    assert (
        before.identity[np.argsort(before.boxes[:, 0])].tolist()
        == after.identity[np.argsort(after.boxes[:, 0])].tolist()
    )


def test_a_shaking_camera_is_measured_from_the_boxes(square):
    shake = np.pad(np.random.default_rng(0).normal(0, 4, (square.length, 2)), ((0, 0), (0, 2)))
    labels, found = (
        replace(own, boxes=own.boxes + shake[own.frames]) for own in (square.labels, square.detections)
    )
    assert idf1(replace(square, labels=labels, detections=found), Adaptive()) > idf1(square, Adaptive()) - 6


def test_live_names_what_is_wrong():
    live = Adaptive().live(fps=10)
    live.update([[0, 0, 5, 5]], [0.9], [[1, 0]])
    with pytest.raises(InputError, match="had 2 values, and now 3"):
        live.update([[0, 0, 5, 5]], [0.9], [[1, 0, 0]])
    with pytest.raises(InputError, match="finite and with an area"):
        live.update([[0, 0, 0, 5]], [0.9])


def test_a_tuned_config_runs_live_at_its_frame_rate(square, tmp_path):
    vmtune.tune(square, tracker="adaptive", trials=4, split="none", out=tmp_path, report=False)
    tracker, found = vmtune.read_config(tmp_path / "best.yaml"), square.detections
    live = tracker.live()
    given = (found.rows_of(frame) for frame in range(square.length))
    shown = [live.update(found.boxes[own], found.scores[own], found.embeddings[own]).boxes for own in given]
    np.testing.assert_array_equal(np.concatenate(shown), tracker.track(square).boxes)


def test_it_is_the_tracker_where_none_is_named(square):
    np.testing.assert_array_equal(rows(vmtune.track(square)), rows(Adaptive().track(square)))


def test_a_stored_calibration_gives_the_tracks_that_were_scored(square, tmp_path):
    result = vmtune.tune(square, trials=4, split="none", out=tmp_path, report=False)
    stored = vmtune.read_config(tmp_path / "best.yaml")
    assert stored.calibration == Adaptive().calibrated_on(square).calibration != Calibration()
    assert idf1(square, stored) == result.tuned.score


def test_a_calibration_is_dropped_at_another_frame_rate(square):
    best = vmtune.tune(square, trials=1, split="none", objective="est-idf1").best
    slow = replace(square, fps=square.fps / 3)
    np.testing.assert_array_equal(rows(vmtune.track(slow, best)), rows(Adaptive().track(slow)))


@pytest.mark.parametrize("text", ["calibration: {stride: -1}", "calibration: 3", "conventions: {bias: .nan}"])
def test_damaged_learned_values_are_named(tmp_path, text):
    (tmp_path / "c.yaml").write_text(f"tracker: adaptive\n{text}")
    with pytest.raises(InputError, match=f"delete the {text.split(':')[0]}"):
        vmtune.read_config(tmp_path / "c.yaml")


def relabelled(scene):
    """Only the left of the image counts, and boxes are drawn a third wider."""
    labels = scene.labels.where(scene.labels.boxes[:, 0] < scene.size[0] / 2)
    boxes = labels.boxes + labels.boxes[:, 2:3] * [-1 / 6, 0, 1 / 3, 0]
    return replace(scene, labels=replace(labels, boxes=boxes))


def test_the_conventions_of_labels_carry_to_other_footage(square):
    taught = Adaptive().taught_by([Adaptive().lesson_from(relabelled(square))])
    later = relabelled(simulate(seed=6, people=20))
    assert taught.conventions.shift[2] == pytest.approx(np.log(4 / 3), abs=0.06)
    assert idf1(later, taught) > idf1(later, Adaptive()) + 8
    live, found = taught.live(fps=later.fps), later.detections
    given = (found.rows_of(frame) for frame in range(later.length))
    shown = [live.update(found.boxes[own], found.scores[own], found.embeddings[own]).boxes for own in given]
    np.testing.assert_array_equal(np.concatenate(shown), taught.track(later).boxes)


@pytest.mark.parametrize("seed", range(4))
def test_conventions_give_the_same_after_a_pass_as_during_it(square, seed):
    random = np.random.default_rng(seed)
    conventions = Conventions(
        shift=random.normal(0, 0.2, 4).tolist(),
        bias=random.normal(),
        weights=dict(zip(TRAITS, random.normal(0, 0.3, len(TRAITS)))),
        image=square.size,
        places=random.normal(0, 3, GRID).tolist(),
    )
    policy = Policy(*random.uniform(0.05, 0.9, 2))
    during = Linker(fitted_networks(), square.fps, policy, conventions=conventions)
    expected = during.link_clip(Frames.of(square).forwards())
    tracks = Adaptive(**policy._asdict(), conventions=conventions).track(square)
    assert len(tracks) > 500
    np.testing.assert_array_equal(tracks.boxes, expected.boxes)
    np.testing.assert_array_equal(tracks.ids[tracks.identity], expected.ids)


def test_a_lesson_and_any_number_of_conventions_share_one_pass(monkeypatch):
    scene, passes, link_clip = relabelled(simulate(seed=1, seconds=5)), [], Linker.link_clip
    monkeypatch.setattr(Linker, "link_clip", lambda *own, **more: passes.append(1) or link_clip(*own, **more))
    Adaptive().lesson_from(scene)
    shown = [len(Adaptive(conventions=Conventions(bias=bias)).track(scene)) for bias in range(-8, 8)]
    assert (len(passes), shown[0], shown == sorted(shown)) == (1, 0, True)


def test_most_second_boxes_on_an_object_are_not_shown(square):
    doubled = doubled_boxes(square, np.random.default_rng(0), 0.5)
    more = len(Adaptive().track(doubled)) - len(Adaptive().track(square))
    assert more < 0.2 * (len(doubled.detections) - len(square.detections))


def test_a_lone_fast_object_keeps_its_id_from_its_first_frame():
    ball = scene_of([(frame, 60 + 40 * frame, 500 - 28 * frame, 14, 14, 0.9) for frame in range(12)])
    assert frames_by_track(Adaptive().track(ball)) == [[*range(12)]]
