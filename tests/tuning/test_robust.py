from dataclasses import replace
from typing import Annotated

import numpy as np
import pytest

import vmtune
from studies.starts import KINDS
from tests.trackers.scenes import scene_of, walker
from vmtune.objectives.goal import Trial
from vmtune.scene import Labels, Tracks, number_ids
from vmtune.scene.measurements import Measurements, longest_absence, measure
from vmtune.scene.profile import Profile
from vmtune.search.robust import RobustSampler
from vmtune.search.space import Space
from vmtune.search.starts import fitted_starts, key_of
from vmtune.trackers.ranges import Scores, Search


class Dial(vmtune.Tracker):
    name = "dial"
    x: Annotated[float, Search(0, 1)] = 0.5
    y: Annotated[float, Search(0, 1)] = 0.5


def searched(scene, score, *, object_seconds=1000, seed=0, start=None, others=()):
    """The pick and the best trial, where `score` is a function of the dial."""
    space = Space.around(Dial(), replace(Profile.of(scene), object_seconds=object_seconds))
    space = space.starting_from(start, Profile.of(scene)) if start else space
    sampler, trials, trackers = RobustSampler(space, seed), [], space.first_trials
    while trackers:
        trials += (batch := [Trial(own, score(own)) for own in trackers])
        sampler.tell(batch)
        left = 130 - len(trials)
        asked = sampler.ask(left) if left > 1 else sampler.ask_mean(others) if left else []
        trackers = [Dial(**values) for values in asked]
    return sampler.pick(trials).tracker, max(trials, key=lambda trial: trial.score).tracker


def hill(dial):
    return -60 * ((dial.x - 0.8) ** 2 + (dial.y - 0.2) ** 2)


def test_on_a_noisy_hill_the_pick_is_nearer_the_top_than_the_best_trial(scene):
    random = np.random.default_rng(0)
    runs = [searched(scene, lambda dial: hill(dial) + random.normal(0, 1), seed=seed) for seed in range(10)]
    pick, best = np.mean([[*map(hill, run)] for run in runs], axis=0)
    assert pick > best / 2


def test_short_footage_moves_less_and_least_from_an_earlier_result(scene):
    long, short = (searched(scene, hill, object_seconds=seconds)[0].x for seconds in (1000, 10))
    adapted = searched(scene, hill, object_seconds=10, start=Dial(x=0.51))[0].x
    assert 0.51 < adapted < 0.56 < short < 0.7 < long


def test_the_picks_of_the_folds_count_as_much_as_the_search_on_everything(scene):
    alone = searched(scene, hill)[0]
    together = searched(scene, hill, others=[Dial(x=0.7, y=0.2), Dial(x=0.75, y=0.35)])[0]
    assert (together.x, together.y) == pytest.approx(((alone.x + 1.45) / 3, (alone.y + 0.55) / 3), abs=1e-3)


def test_a_run_ends_on_a_trial_that_follows_its_folds(scene, monkeypatch):
    given, ask_mean = [], RobustSampler.ask_mean
    monkeypatch.setattr(
        RobustSampler, "ask_mean", lambda sampler, others: given.append(others) or ask_mean(sampler, others)
    )
    result = vmtune.tune(scene, tracker="sort", trials=40, folds=3)
    assert (len(result.trials), given) == (40, [[], [], [], [fold.picked.tracker for fold in result.folds]])


def test_an_earlier_result_that_fails_here_is_left(scene):
    assert searched(scene, hill, start=Dial(x=0.05, y=0.95), object_seconds=50)[0].x > 0.7


def test_where_the_mean_falls_in_a_ditch_the_best_trial_is_picked(scene):
    ring = lambda dial: 30.0 * (0.02 < (dial.x - 0.5) ** 2 + (dial.y - 0.5) ** 2 < 0.4)  # noqa: E731
    assert all(ring(searched(scene, ring, seed=seed)[0]) == 30 for seed in range(5))


def test_a_steady_walker_is_measured():
    scene = scene_of([(frame, 3.0 * frame, 0, 30, 60, 0.9) for frame in range(101)])
    found = measure(scene, (0, 1))
    assert np.exp([found.log_speed, found.log_swerve, found.log_aspect]) == pytest.approx([0.055, 0.005, 0.5])
    assert (found.crowding, found.weak) == (0, 0)


@pytest.mark.parametrize("kind", KINDS)
def test_every_tracker_has_a_start_even_where_nothing_can_be_measured(kind):
    starts, profile = fitted_starts(), Profile.for_search(scene_of(walker([0, 5])))
    shares = starts.shares(kind(), profile.measurements)
    assert (
        Space.around(kind(), replace(profile, lowest_score=0)).axes.keys()
        <= shares.keys()
        <= kind.marks().keys()
    )
    assert all(0 <= share <= 1 for share in shares.values())
    assert len(starts.mean) == len(Measurements._fields)
    assert key_of(kind()) in starts.merits["embeddings"]


def test_a_lifetime_reaches_as_far_as_an_object_stands_hidden():
    fps = scene_of(walker([0])).fps
    frames = np.r_[: 10 * fps, 50 * fps : 60 * fps].astype(int)
    scene = scene_of([(frame, 100, 100, 80, 40, 0.9) for frame in frames])
    found = scene.detections
    truth = Tracks(start=found.start, boxes=found.boxes, **number_ids(np.zeros(len(found), int)))
    assert longest_absence(scene) == 41
    result = vmtune.tune(
        replace(scene, labels=Labels.of(truth)), tracker="bytetrack", trials=40, split="none"
    )
    assert result.best.max_age > 40 * fps
    assert result.tuned.score > 95


@pytest.mark.parametrize("scale", [1, 0.3, 100])
def test_a_thresholds_range_spans_the_scores_on_any_scale(scene, scale):
    scores = scale * scene.detections.scores
    knots = Scores().knots(Profile.of(replace(scene, detections=replace(scene.detections, scores=scores))))
    assert (np.diff(knots) >= 0).all()
    assert knots[0] <= scores.min() < np.median(scores) < knots[-1]


@pytest.mark.parametrize(
    ("objective", "judged"),
    [
        ("sqe-fixed", {"max_cosine"}),
        (
            "sqe",
            {
                "max_cosine",
                "budget",
                "gate",
                "motion_weight",
                "min_iou",
                "max_age",
                "motion_noise",
                "box_noise",
            },
        ),
    ],
)
def test_sqe_searches_only_what_it_can_judge(scene, objective, judged):
    assert (
        vmtune.tune(scene, tracker="deepsort", objective=objective, trials=5, split="none").ranges.keys()
        == judged
    )


def test_a_camera_starts_from_settings_that_the_others_share(fleet, tmp_path):
    shared = vmtune.tune(fleet, tracker="sort", trials=20, per_scene=True, out=tmp_path / "run", report=False)
    for fold in shared.folds:
        own = vmtune.Tuning.read(tmp_path / "run" / fold.test[0].scene)
        assert own.settings.borrowed == fold.picked.tracker
        assert own.trials[1].tracker.max_age == fold.picked.tracker.max_age
