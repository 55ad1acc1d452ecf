import json
from dataclasses import replace
from typing import Annotated

import numpy as np
import optuna
import pytest
from optuna.storages.journal import JournalFileBackend, JournalStorage
from scipy import stats

import vmtune
from vmtune.configs import config_text
from vmtune.metrics import IdentityCounts
from vmtune.objectives.registry import find_measure
from vmtune.trackers.core.tracker import TrackerFailure
from vmtune.trackers.ranges import Search
from vmtune.validation.gain import Gain, Pair


class Lottery(vmtune.Tracker):
    """Drops boxes by a draw that its one parameter seeds, so that no setting is better than another."""

    name = "lottery"
    ticket: Annotated[int, Search(0, 10_000)] = 0

    def track(self, scene):
        tracks = vmtune.Sort(max_age=10, min_hits=0).track(scene)
        return tracks.where(np.random.default_rng([self.ticket, scene.length]).random(len(tracks)) < 0.6)


class Brittle(vmtune.Sort):
    def track(self, scene):
        if self.min_iou < 0.2:
            raise TrackerFailure("min_iou is too low")
        return vmtune.Sort(**self.model_dump()).track(scene)


def test_on_a_few_equal_parts_the_interval_is_a_paired_t_interval():
    before, after = np.array([50, 60, 40, 70]), np.array([56, 61, 49, 68])
    pairs = [Pair(*(IdentityCounts(matched, 100, 100) for matched in both)) for both in zip(before, after)]
    gain = Gain.of(pairs, find_measure("idf1"))
    assert gain.gain == pytest.approx(3.5)
    assert gain.interval == pytest.approx(tuple(stats.ttest_rel(after, before).confidence_interval(0.95)))
    assert not gain.is_clear


@pytest.mark.parametrize("parts", [3, 5, 12])
def test_the_interval_covers_the_true_gain_and_noise_is_seldom_clear(parts):
    noise = np.random.default_rng(0).normal(0, 5, (1000, parts))
    pairs = (
        [Pair(IdentityCounts(50, 100, 100), IdentityCounts(50 + one, 100, 100)) for one in row]
        for row in noise
    )
    gains = [Gain.of(own, find_measure("idf1")) for own in pairs]
    assert 0.9 <= np.mean([gain.interval[0] < 0 < gain.interval[1] for gain in gains]) <= 0.97
    assert np.mean([gain.is_clear for gain in gains]) <= 0.05


def test_a_real_gain_ships_and_the_result_reloads(cli, folder, tmp_path):
    printed = cli("tune", folder, "--tracker", "sort", "--trials", 60, "--out", "run")
    result = vmtune.Tuning.read(tmp_path / "run")
    assert (result.verdict, result.split, len(result.folds), len(result.trials)) == ("ship", "kfold", 5, 60)
    assert 0 < result.held_out.interval[0] < result.held_out.gain < result.held_out.interval[1]
    assert f"Held-out gain: {result.held_out.gain:+.2f} IDF1" in printed
    assert vmtune.read_config(tmp_path / "run/best.yaml") == result.tuned.tracker
    stored = json.loads((tmp_path / "run/result.json").read_text())
    assert json.loads(result.model_dump_json()) == stored
    assert stored["inputs"][0]["files"]["detections"] == str(folder / "det/det.txt")


def test_strictly_a_gain_that_is_only_luck_keeps_the_baseline(scene):
    result = vmtune.tune(scene, tracker=Lottery(), trials=50, sampler="cmaes-peak", strict=True)
    assert result.tuned.score > result.baseline.score + 1
    assert (result.verdict, result.best) == ("keep", Lottery())


def test_a_likely_gain_ships_although_it_is_not_significant():
    scene, options = vmtune.simulate(seed=6, seconds=6, people=4), {"tracker": "botsort", "trials": 34}
    usual, strict = (vmtune.tune(scene, strict=own, **options) for own in (False, True))
    assert usual.held_out == strict.held_out
    assert usual.held_out.interval[0] < 0 < usual.forecast.gain
    assert (usual.verdict, strict.verdict) == ("ship", "keep")


@pytest.mark.parametrize("split", ["kfold", "none"])
@pytest.mark.parametrize(("features", "usual"), [(True, "deepsort"), (False, "bytetrack")])
def test_where_nothing_is_named_the_gain_is_over_the_usual_defaults(scene, split, features, usual):
    scene = scene if features else replace(scene, detections=replace(scene.detections, embeddings=None))
    result = vmtune.tune(scene, trials=3, split=split, strict=True)
    assert (result.best.name, result.baseline.tracker.name) == ("adaptive", usual)
    assert result.verdict == ("ship" if result.held_out else "unvalidated")
    assert result.baseline.score == vmtune.evaluate(scene, vmtune.track(scene, usual))["IDF1"]
    assert f"over {usual}'s defaults: {result.forecast.gain:+.1f} IDF1" in result._repr_html_().replace(
        "&#x27;", "'"
    )


def test_on_keep_best_yaml_is_the_production_config(cli, scene, folder, tmp_path):
    production = vmtune.tune(scene, tracker="sort", split="none").best
    (tmp_path / "production.yaml").write_text(config_text(production))
    assert "Verdict: keep" in cli(
        "tune", folder, "--baseline", "production.yaml", "--trials", 40, "--out", "run"
    )
    assert vmtune.read_config(tmp_path / "run/best.yaml") == production


def test_a_label_free_run_never_opens_the_labels_and_is_marked(cli, fleet):
    for labels in fleet.glob("*/gt/gt.txt"):
        labels.unlink()
        labels.mkdir()  # opening it is an error
    printed = cli("tune", fleet, "--objective", "sqe", "--trials", 5, "--per-scene", "--out", "run")
    assert "(an estimate)" in printed
    assert "Problem" not in printed


def test_auto_ranks_the_trackers_held_out(scene):
    auto, alone = (vmtune.tune(scene, tracker=name, trials=17, folds=2) for name in ("auto", "sort"))
    row = next(row for row in auto.ranking if row.tracker == "sort")
    assert (row.default, row.tuned) == (alone.held_out.baseline, alone.held_out.tuned)
    assert auto.tuned.score >= alone.tuned.score
    assert [row.tuned for row in auto.ranking] == sorted((row.tuned for row in auto.ranking), reverse=True)


@pytest.mark.parametrize("sampler", ["cmaes", "tpe"])
def test_a_failing_trial_is_recorded_and_the_search_goes_on(scene, tmp_path, sampler):
    result = vmtune.tune(
        replace(scene), tracker=Brittle(), trials=40, sampler=sampler, split="holdout", out=tmp_path
    )
    study = optuna.load_study(
        study_name=None, storage=JournalStorage(JournalFileBackend(str(tmp_path / "journal.log")))
    )
    failed = [trial.state == optuna.trial.TrialState.FAIL for trial in study.trials]
    assert any(failed)
    assert failed == [trial.tracker.min_iou < 0.2 for trial in result.trials]
    assert result.tuned.score > result.baseline.score
    assert [trial.score for trial in vmtune.Tuning.read(tmp_path).trials] == [
        trial.score for trial in result.trials
    ]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--split", "kfolds"], "did you mean 'kfold'"),
        (["--folds", 1], "folds is 1"),
        (["--jobs", 0], "jobs is 0"),
        (["--group", "north*"], "matches no scene"),
        (["--from", "."], "no finished run"),
    ],
)
def test_bad_options(refused, folder, tmp_path, options, words):
    assert words in refused("tune", folder, *options)
    assert not (tmp_path / "runs").exists()


def test_on_keep_the_unproven_settings_are_not_lost(scene, tmp_path):
    result = vmtune.tune(
        scene, tracker="sort", trials=20, constraints=["idf1>100"], out=tmp_path, report=False
    )
    assert result.verdict == "keep"
    assert vmtune.read_config(tmp_path / "tuned.yaml") == result.tuned.tracker != result.best
