from dataclasses import replace

import numpy as np
import pytest

from tests.trackers.scenes import frames_by_track, scene_of, walker
from vmtune import BotSort, DeepSort, InputError, Sort, tune
from vmtune.kernels.sketches import PLAIN_PASSES
from vmtune.scene.profile import Profile
from vmtune.search.space import Space
from vmtune.trackers.core.engine import bare_clip

EAGER = Sort(min_hits=0, max_age=0)


def test_filters_that_are_off_do_no_work(scene):
    clip = bare_clip(scene)
    assert Sort().filtered_clip(clip) is clip


def test_filters_equal_plain_suppression(scene):
    found, expected = scene.detections, []
    for rows in map(found.rows_of, range(scene.length)):
        kept = []
        for row in rows.start + np.argsort(-found.scores[rows], kind="stable"):
            box, others = found.boxes[row], found.boxes[kept]
            sides = np.minimum(box[:2] + box[2:], others[:, :2] + others[:, 2:]) - np.maximum(
                box[:2], others[:, :2]
            )
            if box[3] >= 95 and (sides.clip(0).prod(axis=1) <= 0.3 * box[2] * box[3]).all():
                kept.append(row)
        expected += sorted(kept)
    scores = Sort(min_height=95, max_overlap=0.3).filtered_clip(bare_clip(scene)).scores
    assert np.flatnonzero(~np.isnan(scores)).tolist() == expected
    assert 0 < len(expected) < (found.boxes[:, 3] >= 95).sum() < len(found)


def test_filters_leave_the_scene_and_its_memo_in_use():
    scene = scene_of(walker(range(9)) + walker(range(9), left=104, score=0.5), appearance=[0, 1] * 9)
    *_, tracks = (DeepSort(max_overlap=0.5).track(scene) for _ in range(PLAIN_PASSES + 1))
    assert set(scene.detections.scores[tracks.source]) == {0.9}
    assert scene.appearance.memo.any()


def test_short_tracks_are_dropped():
    scene = scene_of(walker(range(2)) + walker(range(1, 4), left=400))
    assert frames_by_track(EAGER.changed(min_length=3).track(scene)) == [[1, 2, 3]]


def test_gaps_up_to_the_limit_are_filled_with_straight_lines():
    scene = scene_of(walker([0, 1, 2, 5, 6, 10]))
    tracks = EAGER.changed(max_age=9, max_gap=2).track(scene)
    assert frames_by_track(tracks) == [[0, 1, 2, 3, 4, 5, 6, 10]]
    np.testing.assert_allclose(tracks.boxes[:, 0], 100 + 2 * tracks.frames, atol=0.01)
    assert tracks.source.tolist() == [0, 1, 2, -1, -1, 3, 4, 5]


@pytest.mark.parametrize(
    ("later", "appearance", "classes", "tracks"),
    [
        (walker([5, 6]), [0, 0, 0, 0], None, 1),
        (walker([5, 9]), [0, 0, 0, 0], None, 1),
        (walker([5, 6]), [0, 0, 1, 1], None, 2),
        (walker([5, 6]), [0, 0, 0, 0], [1, 1, 2, 2], 2),
        (walker([5, 6], left=900), [0, 0, 0, 0], None, 2),
        (walker([55, 56]), [0, 0, 0, 0], None, 2),
        (walker([1, 2], left=150), [0, 0, 0, 0], None, 2),
    ],
    ids=["alike", "a chain", "unlike", "another class", "too far", "too late", "at the same time"],
)
def test_tracks_merge_only_where_they_can_be_one_object(later, appearance, classes, tracks):
    scene = scene_of(walker([0, 1]) + later, appearance=appearance, classes=classes)
    assert len(EAGER.changed(merge_distance=0.3).track(scene).ids) == tracks


def test_offline_steps_are_searched_only_when_asked_for(scene):
    def searched(scene, **options):
        return tune(scene, tracker="sort", trials=1, split="none", **options).ranges.keys()

    bare = replace(scene, detections=replace(scene.detections, embeddings=None))
    assert searched(bare, offline=True) - searched(bare) == {"min_length", "max_gap"}
    assert "merge_distance" in searched(scene, offline=True)


def test_a_live_tracker_cannot_look_ahead():
    with pytest.raises(InputError, match="max_gap"):
        Sort(max_gap=3).live()


def test_the_least_height_is_searched_on_the_scenes_own_scale():
    steps = Space.around(Sort(), Profile.of(scene_of([(0, 5, 5, 4, 10, 0.9)]))).axes["min_height"].steps()
    assert (steps[0], steps[-1]) == (0.5, 8)


def test_a_box_beside_a_track_does_not_join_it_by_looks_alone():
    boxes = [(frame, 100.1 if frame < 4 else 120.6, 100, 20, 50, 0.9) for frame in range(8)]
    tracks = BotSort(close_iou=0, max_cosine=0.5).track(scene_of(boxes, appearance=[0] * 8))
    assert len(frames_by_track(tracks)) == 2
