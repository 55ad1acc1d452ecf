from dataclasses import replace

import numpy as np
import pytest

import vmtune
from studies import variants
from vmtune.api.strides import thinned_by
from vmtune.loading import make_scene
from vmtune.quality import Reference
from vmtune.quality.level import Signs, signs_of
from vmtune.quality.offline import DISPUTED, merged, offline_reference, passes_over
from vmtune.scene import Labels, Tracks, number_ids

FRAMES = 40


def walkers(*speeds):
    rows = [
        [frame, -1, 100 + speed * frame, 100 + 200 * lane, 40, 90, 0.9]
        for frame in range(1, FRAMES + 1)
        for lane, speed in enumerate(speeds)
    ]
    return make_scene(np.array(rows), fps=10)


def pass_with(scene, ids, chance=1.0, shift=0.0):
    found = scene.detections
    tracks = Tracks(
        start=found.start, boxes=found.boxes + shift, source=np.arange(len(found)), **number_ids(ids)
    )
    return Reference(
        Labels.of(tracks, np.full(len(found), chance)), np.ones(len(found), bool), np.zeros(len(found))
    )


def test_each_pass_mends_the_break_of_the_other():
    scene, frames = walkers(3), np.arange(FRAMES)
    both = merged(scene, [pass_with(scene, frames // 30), pass_with(scene, frames > 9)])
    assert (len(both.tracks.ids), len(both.tracks)) == (1, FRAMES)
    assert both.doubt.tolist() == [DISPUTED * (frame in (9, 29)) for frame in frames]


def test_a_swap_in_one_pass_never_puts_an_object_in_two_places():
    scene = walkers(3, -2)
    lanes = np.tile([0, 1], FRAMES)
    swapped = np.where(scene.detections.frames < 25, lanes, 1 - lanes)
    tracks = merged(scene, [pass_with(scene, lanes), pass_with(scene, swapped)]).tracks
    assert np.bincount(tracks.identity).tolist() == [FRAMES, FRAMES]


def test_boxes_and_chances_are_averaged():
    scene, ids = walkers(3), np.zeros(FRAMES, int)
    both = merged(scene, [pass_with(scene, ids, 0.9), pass_with(scene, ids, 0.3, 4.0)]).likeliest
    assert both.weights == pytest.approx(0.6)
    assert both.boxes == pytest.approx(scene.detections.boxes + 1)


def test_a_box_that_one_pass_lacks_has_half_its_chance():
    scene, ids = walkers(3), np.zeros(FRAMES, int)
    whole = pass_with(scene, ids, 0.8)
    short = replace(whole.opening(30), likeliest=whole.likeliest.where(np.arange(FRAMES) < 30))
    assert merged(scene, [whole, short]).likeliest.weights == pytest.approx([0.8] * 30 + [0.4] * 10)


@pytest.mark.parametrize("seed", range(6))
def test_merged_tracks_are_sound_and_keep_every_frame_of_the_passes(seed):
    scene = variants.noisy(vmtune.simulate(seed=seed, seconds=8, people=12), np.random.default_rng(seed))
    scene = thinned_by(variants.boxes_only(scene), 1 + seed % 3, 0)
    passes = passes_over(scene)
    both = merged(scene, passes)
    boxes = both.likeliest
    assert len({*zip(boxes.frames, boxes.identity)}) == len(boxes)
    assert (scene.detections.frames[boxes.source] == boxes.frames)[both.detected].all()
    assert len({*boxes.source[both.detected]}) == both.detected.sum()
    assert boxes.weights.sum() == pytest.approx(
        np.mean([own.likeliest.weights.sum() for own in passes]), 0.02
    )


@pytest.mark.parametrize("rows", [np.empty((0, 7)), np.array([[2, -1, 5, 5, 9, 9, 0.01]])])
def test_a_scene_without_objects_has_no_tracks(rows):
    assert len(offline_reference(make_scene(rows, fps=10, length=5)).tracks) == 0


def test_only_objects_that_never_move_count_as_standing():
    scene = walkers(0, 3, 4, 0.1)
    assert Signs(*signs_of(scene, Reference.of(scene))).standing == pytest.approx(0.5, abs=0.02)
