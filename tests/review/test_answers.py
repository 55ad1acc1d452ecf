"""Answers bind the reference, and the questions go where they help."""

from dataclasses import replace

import numpy as np
import pytest

import vmtune
from studies.answers.person import Person, reviewed
from studies.variants import boxes_only
from tests.trackers.scenes import frames_by_track, scene_of, walker
from vmtune.answering.belief import Belief
from vmtune.answering.chains import faded_sums
from vmtune.answering.prior import Prior
from vmtune.answering.questions import Agenda, next_questions
from vmtune.quality import Estimator
from vmtune.quality.level import Level
from vmtune.scene.answers import Answer, Question


def box_of(frame, left=100):
    return walker([frame], left=left)[0][1:5]


def same(first, second, value, lefts=(100, 100)):
    return Answer(
        Question("same", (first, second), (box_of(first, lefts[0]), box_of(second, lefts[1]))), value
    )


def real(frame, box, value):
    return Answer(Question("real", (frame,), (box,)), value)


def tracks_after(scene, *answers):
    return vmtune.label(replace(scene, answers=answers)).tracks


def spans(tracks):
    return [(frames[0], frames[-1]) for frames in frames_by_track(tracks)]


@pytest.fixture(scope="module")
def returning():
    """An object leaves, and one comes much later and elsewhere."""
    return scene_of(walker(range(40)) + walker(range(160, 200), left=900) + walker(range(200), left=2000))


def test_yes_joins_two_tracks_and_leaves_the_rest(returning):
    assert len(tracks_after(returning).ids) == 3
    assert sorted(spans(tracks_after(returning, same(20, 180, 1, (100, 900))))) == [(0, 199), (0, 199)]


@pytest.mark.parametrize(("first", "second"), [(10, 70), (20, 21)])
def test_no_cuts_a_track_between_the_boxes_and_at_its_weakest_link(first, second):
    tracks = tracks_after(scene_of(walker([*range(45), *range(50, 80)])), same(first, second, 0))
    (_, end), (start, _) = spans(tracks)
    assert start == end + 1
    assert 44 <= end < 50 if second > 50 else end == 20


def test_one_no_removes_a_poster_each_time_it_is_seen_and_nothing_else():
    poster = (600, 300, 40, 100)
    rows = [(frame, *poster, 0.9) for frame in (*range(100), *range(900, 1000))]
    people = [
        row for start in range(0, 1000, 200) for row in ((start + f, *box_of(f), 0.9) for f in range(150))
    ]
    scene = scene_of(rows + people)
    before, after = tracks_after(scene), tracks_after(scene, real(50, poster, 0))
    assert (before.boxes[:, 1] > 200).sum() >= 200
    assert (after.boxes[:, 1] > 200).sum() == 0
    assert (after.boxes[:, 1] < 200).sum() == pytest.approx((before.boxes[:, 1] < 200).sum(), abs=10)


def test_answers_survive_another_detector_and_those_on_no_box_are_not_counted(returning):
    shifted = replace(returning.detections, boxes=returning.detections.boxes + np.array([3, -4, 2, 5]))
    answers = same(20, 180, 1, (100, 900)), real(5, (5000, 0, 9, 9), 0), same(20, 30, None)
    labelling = vmtune.label(replace(returning, detections=shifted, answers=answers))
    assert (len(labelling.tracks.ids), labelling.answers) == (2, 1)


@pytest.mark.parametrize(
    "answers",
    [
        [same(20, 180, 1, (100, 900)), same(20, 180, 0, (100, 900))],
        [same(20, 180, 1, (100, 900)), same(25, 180, 0, (100, 900))],
        [same(20, 180, 1, (100, 900)), same(20, 100, 1, (100, 2000)), same(100, 180, 0, (2000, 900))],
        [same(20, 20, 1, (100, 2000))],
        [same(20, 180, 1, (100, 900)), real(20, box_of(20), 0), real(180, box_of(180, 900), 1)],
    ],
)
def test_contradictions_are_asked_again_and_not_obeyed(returning, answers, caplog):
    assert spans(tracks_after(returning, *answers)) == spans(tracks_after(returning))
    assert "contradict" in caplog.text
    (asked,) = next_questions([Agenda(Belief(Prior.of(returning), answers))], 1)
    assert asked.question == answers[0].question


def test_a_third_answer_decides(returning):
    yes, no = same(20, 180, 1, (100, 900)), same(20, 180, 0, (100, 900))
    assert len(tracks_after(returning, yes, no, yes).ids) == 2
    assert len(tracks_after(returning, yes, no, no).ids) == 3


def test_a_surprising_answer_is_checked_on_other_boxes(returning):
    answer = same(50, 150, 0, (2000, 2000))
    (asked,) = next_questions([Agenda(Belief(Prior.of(returning), [answer]))], 1)
    assert asked.question.frames != answer.question.frames
    np.testing.assert_allclose(asked.question.frames, (50, 150), atol=25)


def test_a_clip_keeps_the_answers_that_lie_within_it(returning):
    scene = replace(
        returning, answers=(same(20, 180, 1), same(20, 30, 0), Answer(Question("count", (25,)), 3))
    )
    assert [own.question.frames for own in scene.clip(15, 100).answers] == [(5, 15), (10,)]
    assert [own.question.frames for own in scene.on_frames(np.array([20, 180])).answers] == [(0, 1)]


def test_counts_correct_the_level_and_narrow_the_range():
    scene = vmtune.simulate(seed=3, seconds=20, people=8)
    # The detector is blind in the left half, which leaves no sign among its boxes.
    blind = replace(
        scene, detections=scene.detections.where(scene.detections.boxes[:, 0] > scene.size[0] / 2)
    )
    tracks, person = vmtune.track(blind), Person(scene.labels, np.random.default_rng(0))
    true, bare = vmtune.evaluate(blind, tracks)["IDF1"], replace(blind, labels=None)
    answers = tuple(person.answer(Question("count", (frame,))) for frame in range(10, 300, 25))
    before, after = (vmtune.evaluate(replace(bare, answers=own), tracks) for own in ((), answers))
    assert abs(after["est-IDF1"] - true) < 4 < 12 < before["est-IDF1"] - true
    assert after["est-IDF1-low"] < true < after["est-IDF1-high"]
    assert after["est-IDF1-high"] - after["est-IDF1-low"] < before["est-IDF1-high"] - before["est-IDF1-low"]
    assert (after["answers"], "answers" in before) == (12, False)


@pytest.mark.parametrize("seed", range(3))
def test_any_answers_give_sound_tracks_in_which_each_standing_verdict_holds(seed):
    scene = boxes_only(vmtune.simulate(seed=seed, seconds=10, people=20))
    prior, random = Prior.of(scene), np.random.default_rng(seed)
    belief = Belief(prior, reviewed(prior, Person(scene.labels, random, 0.4), 30, 5))
    boxes, objects = belief.reference.likeliest, belief.chains.objects
    assert len({*zip(boxes.frames, boxes.identity)}) == len(boxes)
    assert 0 <= boxes.weights.min() <= boxes.weights.max() <= 1
    assert len(belief.same) > 3
    assert all((objects[a] == objects[b]) == value for (a, b), value in belief.same.items())
    assert all(belief.weights[vote.rows] == vote.value for vote in belief.verdicts.standing("real"))


def test_a_fifth_of_the_questions_are_counts_spread_over_the_clip(scene):
    asked = [own.question for own in next_questions([Agenda(Belief(Prior.of(scene), ()), 20)], 20)]
    frames = sorted(own.frames[0] for own in asked if own.kind == "count")
    assert len({*asked}) == 20
    assert len(frames) >= 4
    assert np.diff([0, *frames, scene.length]).max() < scene.length / 2


def test_a_fleets_questions_go_to_the_camera_in_doubt():
    plain = scene_of(walker(range(100)))
    crowd = boxes_only(vmtune.simulate(seconds=10, people=20))
    agendas = [
        Agenda(Belief(Prior.of(own), answers), 5, can_count=False)
        for own, answers in ((plain, [real(50, box_of(50), 1)]), (crowd, []))
    ]
    assert [own.camera for own in next_questions(agendas, 5)] == [1] * 5
    assert (agendas[0].is_settled, agendas[1].is_settled) == (True, False)


def test_scenes_with_hardly_any_boxes_have_only_counts():
    for scene in (scene_of([], length=3), scene_of(walker([1]), length=3)):
        belief = Belief(Prior.of(scene), [Answer(Question("count", (0,)), 2)])
        assert {own.question.frames for own in next_questions([Agenda(belief, 9)], 9)} >= {(1,), (2,)}
        assert belief.reference.answered.used == 1


def test_tuning_learns_to_leave_out_a_poster():
    scene, poster = vmtune.simulate(seed=2, seconds=20, people=5), (900.0, 20.0, 40.0, 100.0)
    found, frames = scene.detections, np.arange(scene.length)
    both = type(found).from_rows(
        np.append(found.frames, frames),
        scene.length,
        boxes=np.vstack([found.boxes, np.tile(poster, (len(frames), 1))]),
        scores=np.append(found.scores, np.full(len(frames), 0.9)),
    )
    scene = replace(scene, detections=both, labels=None)
    results = [
        vmtune.tune(replace(scene, answers=own), trials=20, split="none")
        for own in ((), (real(100, poster, 0),))
    ]
    shown = [(own.best.track(scene).boxes[:, 1] < 25).sum() for own in results]
    assert shown[0] > 280 > 30 > shown[1]
    assert [own.answers for own in results] == [0, 1]


def test_faded_sums_equal_their_definition():
    values, kept = np.random.default_rng(0).random((2, 9))
    direct = [sum(values[j] * kept[j:i].prod() for j in range(i + 1)) for i in range(9)]
    np.testing.assert_allclose(faded_sums(values, kept), direct)


def test_simulated_answers_mend_real_tracks(shared):
    gains = []
    for name in ("scenes/PETS09-S2L1-FRCNN", "domains/dancetrack0007-YOLOX", "scenes/MOT17-09-FRCNN"):
        scene = vmtune.load_scene(shared / name, analyse=False)
        prior = Prior.of(scene)
        belief = Belief(prior, reviewed(prior, Person(scene.labels, np.random.default_rng(0)), 60, 10))
        after, before = (
            vmtune.evaluate(scene, own.reference.tracks, measures="identity")["IDF1"]
            for own in (belief, prior)
        )
        gains.append(after - before)
    assert np.mean(gains) > 2


def test_a_box_that_left_the_person_unsure_counts_neither_for_nor_against_tracks():
    scene = scene_of(walker(range(60)) + walker(range(20, 30), left=900))
    answers = real(10, box_of(10), 1), real(25, box_of(25, 900), None)
    reference = Belief(Prior.of(scene), answers).reference
    tracks, estimator = reference.tracks, Estimator.at(Level(0.0, 1.0, np.zeros(2)), reference)
    is_borderline = (tracks.boxes[:, 0] > 800) & (np.abs(tracks.frames - 25) < 3)
    assert is_borderline.sum() == 5
    assert estimator.idf1(tracks.where(~is_borderline)) == pytest.approx(estimator.idf1(tracks))
    assert estimator.idf1(tracks.where(tracks.frames != 10)) < estimator.idf1(tracks) - 0.5
