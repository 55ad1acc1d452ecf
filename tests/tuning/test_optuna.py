"""Samplers, storages and objectives that the user brings."""

import copy
from importlib.util import find_spec
from pathlib import Path

import optuna
import pytest
from optuna.distributions import CategoricalDistribution, IntDistribution

import vmtune
from vmtune.quality import Reference
from vmtune.runs.provenance import Provenance

QUICK = {"tracker": "sort", "trials": 13, "split": "none"}


def stop_after(trials):
    def stop(done, total):
        if done > trials:
            raise KeyboardInterrupt

    return stop


def few_tracks(scene, tracks):
    return -abs(len(tracks.ids) - len(scene.labels.ids))


def test_a_sampler_sees_named_distributions_and_only_its_own_fold(scene):
    seen, histories = {}, []

    class Watching(optuna.samplers.RandomSampler):
        def sample_independent(self, study, trial, name, distribution):
            seen[name] = distribution
            histories.append(len(study.get_trials(deepcopy=False)))
            return super().sample_independent(study, trial, name, distribution)

    result = vmtune.tune(scene, tracker="bytetrack", sampler=Watching(0), trials=9, folds=2)
    assert seen.keys() == result.ranges.keys()
    assert (seen["fuse_score"], seen["min_hits"]) == (
        CategoricalDistribution([False, True]),
        IntDistribution(2, 6),
    )
    assert max(histories) == 9
    assert (result.settings.sampler, len(result.folds)) == ("Watching", 2)


def test_a_sampler_gets_both_objectives_and_the_constraints(scene):
    told = []

    class Watching(optuna.samplers.NSGAIISampler):
        def after_trial(self, study, trial, state, values):
            told.append((values, trial.constraints["violation"]))

    result = vmtune.tune(
        scene, **QUICK, sampler=Watching(seed=0), objective=["idf1", "idsw"], constraints="mota>60"
    )
    assert told == [([t.score, t.second], t.constraint_violation) for t in result.trials[1:9]]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["NSGAII", "NSGAIII", "CmaEs", "QMC", "TPE", "Random"])
def test_each_of_optunas_samplers_runs_with_folds_and_cameras(cameras, name):
    sampler = getattr(optuna.samplers, f"{name}Sampler")(seed=0)
    result = vmtune.tune(
        cameras[3:5], tracker="bytetrack", sampler=sampler, trials=12, folds=2, per_scene=True
    )
    assert len({trial.tracker for trial in result.trials}) == 12
    assert all(camera.own for camera in result.cameras)


def test_a_grid_ends_when_it_runs_out_and_a_misfit_is_named(scene):
    fix = {name: value for name, value in vmtune.Sort().model_dump().items() if name != "max_age"}
    sampler = optuna.samplers.GridSampler({"max_age": [2, 5, 9]})
    result = vmtune.tune(scene, **QUICK, fix=fix, sampler=copy.deepcopy(sampler))
    assert sorted(trial.tracker.max_age for trial in result.trials) == [1, 2, 5, 9]
    with pytest.raises(vmtune.InputError, match="GridSampler cannot run this search"):
        vmtune.tune(scene, **QUICK, sampler=sampler)


def test_gp_runs_or_names_what_it_lacks(cli, refused, folder):
    command = ("tune", folder, "--tracker", "sort", "--sampler", "gp", "--trials", 14, "--split", "none")
    assert "Verdict" in cli(*command) if find_spec("torch") else "pip install torch" in refused(*command)


def test_a_sampler_without_a_seed_resumes_with_the_trials_that_were_scored(scene, tmp_path):
    url, options = (
        f"sqlite:///{tmp_path}/a.db",
        QUICK | {"sampler": optuna.samplers.TPESampler(), "out": tmp_path / "run"},
    )
    with pytest.raises(KeyboardInterrupt):
        vmtune.tune(scene, **options, storage=url, progress=stop_after(6))
    assert len(optuna.load_study(study_name=None, storage=url).trials) == 9
    result = vmtune.tune(scene, **options, storage=url)
    stored = optuna.load_study(study_name=None, storage=url).trials
    assert [(t.value, t.params["min_iou"]) for t in stored] == [
        (t.score, t.tracker.min_iou) for t in result.trials
    ]
    assert result.tuned.score == vmtune.evaluate(scene, result.best)["IDF1"]


def test_a_storage_follows_the_run_and_keeps_other_studies(scene):
    storage, sizes = optuna.storages.InMemoryStorage(), []
    optuna.create_study(storage=storage, study_name=scene.name).optimize(lambda trial: 7.0, n_trials=1)

    def look(done, total):
        sizes.append(len(optuna.load_study(study_name=f"{scene.name}-2", storage=storage).trials))

    result = vmtune.tune(scene, **QUICK | {"trials": 40}, storage=storage, progress=look)
    assert sizes == [2, 18, 34, 39, 40]
    assert optuna.load_study(study_name=scene.name, storage=storage).best_value == 7
    assert result == vmtune.tune(scene, **QUICK | {"trials": 40})


def test_a_finished_run_fills_a_new_storage_once(cli, folder):
    command = ("tune", folder, "--trials", 3, "--split", "none", "--out", "run")
    for storage in ((), *[("--storage", "sqlite:///a.db")] * 2):
        cli(*command, *storage)
    assert len(optuna.load_study(study_name=None, storage="sqlite:///a.db").trials) == 3


def test_a_bad_storage_is_named_and_its_password_is_never_kept(refused, folder, monkeypatch):
    assert "not a URL" in refused("tune", folder, "--storage", "a.db")
    assert "secret" not in refused("tune", folder, "--storage", "nodriver://me:secret@localhost/db")
    monkeypatch.setattr("sys.argv", ["vmtune", "--storage=mysql://me:se@cret@localhost/db"])
    assert Provenance.now().command[1] == "--storage=mysql://me:***@localhost/db"


def test_a_function_is_an_objective_and_its_run_opens_without_it(cli, scene, folder):
    result = vmtune.tune(folder, tracker="sort", objective=few_tracks, trials=40, watch="idf1", out="run")
    assert result.tuned.score == few_tracks(scene, result.tuned.tracker.track(scene)) > result.baseline.score
    assert len(result.folds) == 5
    Path("run/report.html").unlink()
    cli("report", "run")
    assert "few_tracks(), held out" in Path("run/report.html").read_text()


def test_another_function_of_the_same_name_is_another_run(scene, tmp_path):
    def objective(weight):
        return lambda scene, tracks: weight * len(tracks)

    first = vmtune.tune(scene, **QUICK, objective=objective(1), out=tmp_path, report=False)
    assert vmtune.tune(scene, **QUICK, objective=objective(1), out=tmp_path, report=False) == first
    with pytest.raises(vmtune.InputError, match="function changed"):
        vmtune.tune(scene, **QUICK, objective=objective(-1), out=tmp_path)


def test_a_function_that_gives_no_number(scene):
    with pytest.raises(vmtune.InputError, match="must return one number, not NoneType"):
        vmtune.tune(scene, **QUICK, objective=lambda scene, tracks: None)


def test_an_objective_takes_a_path_and_scores_as_tune_does(folder):
    objective = vmtune.Objective(folder, "sort", "est-idf1")
    for trial in vmtune.tune(folder, **QUICK, objective="est-idf1").trials:
        assert objective.score(trial.tracker) == trial.score


def test_each_scenes_reference_is_built_once(fleet, tmp_path, monkeypatch):
    built, build = [], Reference.of
    monkeypatch.setattr(Reference, "of", lambda scene: built.append(scene.name) or build(scene))
    vmtune.tune(
        fleet,
        objective="est-idf1",
        watch="sqe,est-hota",
        per_scene=True,
        trials=2,
        split="none",
        out=tmp_path / "run",
    )
    assert sorted(built) == ["gate-0", "gate-1", "gate-2"]
    assert "Identities over time" in (tmp_path / "run/gate-0/report.html").read_text()
