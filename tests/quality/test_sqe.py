from dataclasses import replace

import numpy as np
import pytest

from vmtune.quality import Sqe, SqeConstants
from vmtune.quality.followed import BREAK_COST, Followed, errors_by_motion
from vmtune.quality.samples import sample_tracks
from vmtune.scene import Detections, Scene, Tracks, number_ids

FRAMES = np.repeat(np.arange(40), 2)
PERSON = np.tile([0, 1], 40)


def judged(ids, probabilities=None):
    """Two people who look nothing alike, seen for 40 frames, under the given track ids."""
    vectors = np.eye(32)[PERSON] + np.random.default_rng(0).normal(0, 0.03, (80, 32))
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    boxes = np.array([[0.0, 0, 10, 20], [50, 0, 10, 20]])[PERSON]
    detections = Detections.from_rows(FRAMES, 40, boxes=boxes, scores=np.ones(80), embeddings=vectors)
    tracks = Tracks.from_rows(FRAMES, 40, boxes=boxes, **number_ids(ids)).where(ids >= 0)
    sqe = Sqe.fixed(Scene(name="two", fps=10, detections=detections))
    if probabilities is not None:
        sqe = replace(sqe, probabilities=probabilities, constants=SqeConstants(same_object=0.7))
    counts = sqe.counts(tracks)
    return counts.sqe, counts.false, counts.mixed, counts.duplicates


def test_clean_tracks():
    assert judged(PERSON) == pytest.approx((2 * 40 / (2 + 40), 0, 0, 0))


def test_a_swap_mixes_both_tracks_and_makes_them_duplicates():
    assert judged(PERSON ^ (FRAMES >= 20)) == pytest.approx((2 * 40 / (2 + 40 + 2 * 3), 0, 2, 1))


def test_a_short_track_that_jumps_between_people_is_false():
    ids = np.where((FRAMES < 6) & (FRAMES % 2 == PERSON), 2, PERSON)
    assert judged(ids) == pytest.approx((80 / (3 + 80 / 3 + 2), 1, 0, 0))


def test_no_tracks_score_nothing():
    assert judged(np.full(80, -1)) == (0, 0, 0, 0)


@pytest.mark.parametrize(
    "ids",
    [
        PERSON,
        PERSON + 2 * (FRAMES >= 20),
        PERSON + 2 * (FRAMES >= 35),
        np.where((FRAMES >= 30) == PERSON, 0, -1),
    ],
    ids=["clean", "broken midway", "broken late", "one track on two people"],
)
def test_an_error_weighs_about_what_it_costs_in_idf1(ids):
    most = sum(np.bincount(ids[(ids >= 0) & (person == PERSON)]).max() for person in (0, 1))
    matched = most if ids.max() else 30
    assert judged(ids, np.ones(80))[0] == pytest.approx(200 * matched / (80 + (ids >= 0).sum()), abs=3)


def spoiled_by_motion(ids, objects, gap=0):
    """One walker's 40 boxes under these ids, where the reference has those objects, with a gap after frame 29."""
    frames, boxes = np.arange(40) + gap * (np.arange(40) >= 30), np.tile([0.0, 0, 10, 20], (40, 1))
    scene = Scene(
        name="one", fps=10, detections=Detections.from_rows(frames, 200, boxes=boxes, scores=np.ones(40))
    )
    tracks, seen = (
        Tracks.from_rows(frames, 200, boxes=boxes, source=np.arange(40), **number_ids(own))
        for own in (ids, objects)
    )
    samples = sample_tracks(scene.detections, tracks, 12)
    return [own.tolist() for own in errors_by_motion(samples, Followed.of(scene, seen))]


def test_motion_shows_a_mixed_track_and_a_broken_one():
    whole, broken = np.zeros(40, int), np.arange(40) // 30
    assert spoiled_by_motion(whole, whole) == [[0], [0]]
    assert spoiled_by_motion(whole, broken) == [[pytest.approx(0.25)], [0]]
    assert spoiled_by_motion(broken, whole) == [[0, 0], [0, BREAK_COST]]


def test_motion_says_nothing_against_a_link_over_a_long_absence():
    assert spoiled_by_motion(np.zeros(40, int), np.arange(40) // 30, gap=100) == [[0], [0]]
