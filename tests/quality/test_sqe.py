import numpy as np
import pytest

from vmtune.quality import Sqe
from vmtune.scene import Detections, Scene, Tracks, number_ids

FRAMES = np.repeat(np.arange(40), 2)
PERSON = np.tile([0, 1], 40)


def judged(ids):
    """Two people who look nothing alike, seen for 40 frames, under the given track ids."""
    vectors = np.eye(32)[PERSON] + np.random.default_rng(0).normal(0, 0.03, (80, 32))
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    boxes = np.array([[0.0, 0, 10, 20], [50, 0, 10, 20]])[PERSON]
    detections = Detections.from_rows(FRAMES, 40, boxes=boxes, scores=np.ones(80), embeddings=vectors)
    tracks = Tracks.from_rows(FRAMES, 40, boxes=boxes, **number_ids(ids)).where(ids >= 0)
    counts = Sqe.fixed(Scene(name="two", fps=10, detections=detections)).counts(tracks)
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
