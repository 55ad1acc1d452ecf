from dataclasses import replace
from itertools import chain, product

import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold

import vmtune
from vmtune.events.rules import Rules
from vmtune.events.scenes import EventScene
from vmtune.loading import find_scenes, load_scene
from vmtune.objectives.registry import MEASURES, find_measure
from vmtune.scene.gaps import LONGEST_EMPTY, with_short_gaps
from vmtune.search.clips import Clip, prepare, track_and_count
from vmtune.validation.inputs import summarise
from vmtune.validation.splits import make_folds, shared_blocks
from vmtune.validation.videos import group_videos, strata

SPLITS = ["holdout", "kfold", "bootstrap"]


def surveyed(scenes, labels=True):
    return [
        summarise(place, f"camera-{place}", scene, scene, labels=labels) for place, scene in enumerate(scenes)
    ]


def grouping(scenes, groups=(), labels=True):
    return [
        [scene.whole.scene for scene in video] for video in group_videos(surveyed(scenes, labels), groups)
    ]


def other_detector(scene, seed=0):
    random = np.random.default_rng(seed)
    kept = scene.detections.where(random.random(len(scene.detections)) < 0.8)
    return replace(scene, detections=replace(kept, boxes=kept.boxes + random.normal(0, 1, kept.boxes.shape)))


def spoiled(scene, spans):
    """With other labels and other detections in those frames."""

    def moved(rows, by):
        inside = sum((rows.frames >= span.first - 1) & (rows.frames < span.last) for span in spans) > 0
        return replace(rows, boxes=rows.boxes + inside[:, None] * by)

    return replace(
        scene, labels=moved(scene.labels, [9, 9, 0, 0]), detections=moved(scene.detections, [0, 0, 3, 3])
    )


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("count", [1, 3])
def test_changing_a_folds_test_part_does_not_change_what_it_picks(cameras, split, count):
    scenes = [replace(camera, name=str(place)) for place, camera in enumerate(cameras[4 : 4 + count])]
    options = {"tracker": "sort", "split": split, "trials": 40, "folds": None if split == "holdout" else 3}
    first = vmtune.tune(scenes, **options)
    for place, fold in enumerate(first.folds):
        tested = {span.scene for span in fold.test}
        changed = [
            spoiled(scene, [span for span in fold.test if span.scene == scene.name])
            if scene.name in tested
            else scene
            for scene in scenes
        ]
        second = vmtune.tune(changed, **options)
        assert second.folds[place].test == fold.test
        assert second.folds[place].picked == fold.picked
        assert second.folds[place].held_out != fold.held_out
        assert [trial.score for trial in second.trials] != [trial.score for trial in first.trials]


@pytest.mark.parametrize("split", SPLITS)
def test_blocks_of_time_have_a_gap_between_training_and_test(scene, split):
    random = np.random.default_rng(0)
    for seed in range(20):
        clip = scene.clip(0, int(random.integers(80, scene.length)))
        folds = make_folds([surveyed([clip])], split, None, seed)
        for fold in folds:
            for train, (test,) in product(fold.train, fold.test):
                assert 0 <= train.first < train.stop <= clip.length
                assert max(test.first - train.stop, train.first - test.stop) >= 3
        if split == "kfold":
            tested = [
                frame for fold in folds for (test,) in fold.test for frame in range(test.first, test.stop)
            ]
            assert tested == list(range(clip.length))


@pytest.mark.parametrize("split", SPLITS)
def test_scenes_of_one_video_never_straddle_a_split(cameras, split):
    videos = group_videos(surveyed([*cameras[3:], *map(other_detector, cameras[3:])]), [])
    for seed in range(10):
        for fold in make_folds(videos, split, None, seed):
            train = {clip.scene % 5 for clip in fold.train}
            test = {clip.scene % 5 for unit in fold.test for clip in unit}
            assert train and test == set(range(5)) - train
            assert split != "bootstrap" or len(fold.train) == 10


def test_videos_are_known_by_labels_by_what_they_show_and_by_name(cameras):
    a, b, c = cameras[5:]
    assert grouping([a, b, replace(c, labels=a.labels)]) == [[0, 2], [1]]
    assert grouping([a, b, other_detector(a), c], labels=False) == [[0, 2], [1], [3]]
    assert (
        grouping([a, b, c], ["camera-[12]"]) == grouping([a, b, c], ["camera-1, camera-2"]) == [[0], [1, 2]]
    )


def test_real_videos_are_told_apart_without_labels(shared):
    found = find_scenes([shared / "scenes"])
    scenes = [
        summarise(
            at, f.name, replace(f, footage=None), load_scene(f, labels=False, analyse=False), labels=False
        )
        for at, f in enumerate(found)
    ]
    videos = [{scene.input.name.rsplit("-", 1)[0] for scene in video} for video in group_videos(scenes, [])]
    assert len(videos) == 12
    assert [video for video in videos if len(video) > 1] == [{"MOT17-02", "Venice-2"}]


def test_each_fold_tests_a_sparse_and_a_dense_video(cameras):
    scenes = surveyed(cameras)
    sparse = set(np.argsort([np.median(scene.input.traits["boxes a frame"]) for scene in scenes])[:4])
    fixed = [
        replace(s, input=s.input.model_copy(update={"traits": s.input.traits | {"camera motion": [0]}}))
        for s in scenes
    ]
    for seed in range(5):
        for fold in make_folds([[scene] for scene in fixed], "kfold", 4, seed):
            assert sorted(unit[0].scene in sparse for unit in fold.test) == [False, True]


@pytest.mark.parametrize(("videos", "count"), [(2, 2), (5, 3), (7, 2), (8, 3), (8, 5)])
def test_folds_share_out_the_strata_as_scikit_learn_does(cameras, videos, count):
    fleet = [[scene] for scene in surveyed(cameras[:videos])]
    kinds, splits = np.array(strata(fleet, count)), set()
    expected = [sorted(kinds[test]) for _, test in StratifiedKFold(count).split(kinds, kinds)]
    for seed in range(8):
        tests = [[unit[0].scene for unit in fold.test] for fold in make_folds(fleet, "kfold", count, seed)]
        assert [sorted(kinds[test]) for test in tests] == expected
        assert sorted(chain(*tests)) == [*range(videos)]
        splits.add(str(tests))
    assert len(splits) > 1


def test_a_test_block_is_scored_with_the_tracker_already_warm(scene):
    tracker, measure, clip = vmtune.Sort(min_hits=5), find_measure("idf1"), Clip(0, 60, 90, warmup_frames=60)
    cut = clip.cut_from(scene)
    [warm] = track_and_count(
        [tracker], [measure], False, 30, cut, Clip(0, 60, cut.length, 60), prepare(measure, cut, 60, None)
    )
    expected = vmtune.evaluate(scene.clip(60, 90), tracker.track(scene).clip(60, 90))["IDF1"]
    assert measure.score(warm.of(measure)) == expected


def test_a_short_clip_says_so(scene, caplog):
    assert vmtune.tune(scene.clip(0, 40), tracker="sort", trials=5).verdict == "unvalidated"
    assert "too short for kfold" in caplog.text
    with pytest.raises(vmtune.InputError, match="too short for holdout"):
        vmtune.tune(scene.clip(0, 40), tracker="sort", trials=5, split="holdout")


def test_long_blocks_are_shared_by_the_folds_and_kept_from_their_tests(scene):
    [camera] = surveyed([replace(scene, fps=0.25)])
    folds = make_folds([[camera]], "kfold", None, 0)
    assert len({clip for fold in folds for clip in fold.train}) == 5
    for fold in folds:
        [[tested]] = fold.test
        assert len(fold.train) == 4
        assert not any(clip.overlaps(tested) for clip in fold.train)
    assert shared_blocks(camera, folds) == [fold.test[0][0] for fold in folds]
    [short] = surveyed([scene])
    assert shared_blocks(short, make_folds([[short]], "kfold", None, 0)) == [short.whole]


def delayed(scene, at, frames):
    """With so many empty frames put in before this one."""

    def moved(rows):
        return replace(rows, start=np.insert(rows.start, at, np.full(frames, rows.start[at])))

    return replace(scene, detections=moved(scene.detections), labels=moved(scene.labels))


@pytest.mark.parametrize("split", SPLITS)
def test_empty_frames_before_a_clip_change_nothing(scene, split):
    plain, late = (
        vmtune.tune(own, tracker="deepsort", trials=20, split=split, constraints="idsw<9")
        for own in (scene, delayed(scene, 0, 30_000))
    )
    assert (late.held_out, late.figures) == (plain.held_out, plain.figures)
    assert late.held_out.gain != 0


def test_every_part_that_counts_as_evidence_has_objects(scene):
    random = np.random.default_rng(0)
    for split in SPLITS * 5:
        gappy = delayed(delayed(scene, random.integers(scene.length), 5000), 0, random.integers(2000))
        folds = make_folds([surveyed([gappy])], split, None, 0)
        parts = {clip for fold in folds for (clip,) in fold.evidence()}
        assert len(parts) >= 5
        assert all(len(gappy.labels.clip(clip.first, clip.stop)) for clip in parts)


def test_a_trial_does_not_step_through_a_long_empty_stretch(scene):
    gappy = delayed(scene, 90, 100_000)
    assert with_short_gaps(gappy, 0).length == scene.length + LONGEST_EMPTY
    gappy = EventScene.of(gappy, Rules(events={"east": {"cross": [[480, 0], [480, 540]]}}))
    names = [name for name, measure in MEASURES.items() if measure.needs_labels]
    result = vmtune.tune(gappy, tracker="sort", trials=1, split="none", watch=names)
    expected = vmtune.evaluate(gappy, result.best.track(gappy), measures="all")
    for name in names:
        assert result.figures[name].tuned == pytest.approx(expected[MEASURES[name].title]), name


def test_a_function_sees_the_real_frames_around_a_long_empty_stretch(scene):
    gappy = delayed(delayed(scene, 90, 100_000), 0, 50_000)

    def mean_frame(own, tracks):
        assert own.length == tracks.length == gappy.length
        return np.repeat(np.arange(tracks.length), np.diff(tracks.start)).mean()

    result = vmtune.tune(gappy, tracker="sort", trials=1, split="none", objective=mean_frame)
    assert result.baseline.score == result.best.track(gappy).frames.mean()
