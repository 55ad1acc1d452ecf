import numpy as np
import optuna
import pytest
from optuna.storages.journal import JournalFileBackend, JournalStorage

import vmtune
from vmtune.search import samplers
from vmtune.search.samplers import SAMPLERS
from vmtune.search.strategies import CmaEs, PolishedCmaEs


@pytest.mark.parametrize("sampler", [name for name in SAMPLERS if name != "gp"])
def test_each_sampler_starts_at_the_baseline_gains_and_repeats_itself(scene, sampler):
    first, second = (
        vmtune.tune(scene, tracker="sort", sampler=sampler, trials=70, split="none") for _ in "12"
    )
    assert first.trials[0].tracker == vmtune.Sort()
    assert first.tuned.score > first.baseline.score + 5
    assert len(first.trials) == (65 if sampler == "grid" else 70)
    assert first.trials == second.trials


@pytest.mark.parametrize("objective", ["idf1", "mota", "hota"])
def test_the_reported_score_is_the_evaluated_one(scene, objective):
    result = vmtune.tune(scene, objective=objective, trials=20, split="none")
    assert vmtune.evaluate(scene, result.best.track(scene))[objective.upper()] == result.tuned.score


def test_optuna_opens_the_journal(scene, tmp_path):
    result = vmtune.tune(scene, tracker="sort", trials=40, split="none", out=tmp_path)
    study = optuna.load_study(
        study_name=None, storage=JournalStorage(JournalFileBackend(str(tmp_path / "journal.log")))
    )
    assert [trial.value for trial in study.trials] == [trial.score for trial in result.trials]
    assert study.best_params == max(result.trials, key=lambda trial: trial.score).tracker.model_dump()
    assert [(trial.params, trial.value) for trial in result.study.trials] == [
        (trial.params, trial.value) for trial in study.trials
    ]


def test_an_objective_drops_into_an_optuna_study(scene):
    objective = vmtune.Objective(scene, "deepsort", "hota")
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.RandomSampler(0))
    study.enqueue_trial(objective.baseline_params)
    study.optimize(objective, n_trials=15)
    assert study.trials[0].value == objective.score(vmtune.DeepSort())
    assert study.best_value == objective.score(objective.baseline.changed(**study.best_params))


def closeness(points):
    return -np.abs(points - 0.3).sum(axis=1)


def tried(strategy, trials):
    batches = []
    while sum(map(len, batches)) < trials:
        batches.append(strategy.ask())
        strategy.tell(closeness(batches[-1]))
    return np.concatenate(batches)


def test_the_second_half_of_a_search_changes_few_parameters_of_the_best():
    points = tried(PolishedCmaEs(np.zeros(15), 320, 0), 320)
    np.testing.assert_array_equal(points[:160], tried(CmaEs(np.zeros(15), 320, 0), 160))
    best = points[closeness(points[:-16]).argmax()]
    assert 1 <= (points[-16:] != best).sum(axis=1).mean() < 4
    assert closeness(points).max() > closeness(points[:160]).max()


def test_tpe_keeps_what_it_has_learned_when_it_forgets(scene, monkeypatch):
    monkeypatch.setattr(samplers, "TPE_MEMORY", 48)
    result = vmtune.tune(scene, tracker="sort", sampler="tpe", trials=65, split="none")
    scores = np.array([trial.score for trial in result.trials])
    assert scores[49:].mean() > scores[:16].mean() + 5


def test_sqe_leaves_bridging_alone(scene):
    assert (
        "max_coast"
        in vmtune.tune(scene, tracker="deepsort", objective="est-idf1", trials=2, split="none").ranges
    )
    assert (
        "max_coast"
        not in vmtune.tune(scene, tracker="deepsort", objective="sqe", trials=2, split="none").ranges
    )
