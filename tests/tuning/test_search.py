import optuna
import pytest
from optuna.storages.journal import JournalFileBackend, JournalStorage

import vmtune
from vmtune.tuning.samplers import SAMPLERS


@pytest.mark.parametrize("sampler", SAMPLERS)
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
    assert study.best_params == result.best.model_dump()


def test_an_objective_drops_into_an_optuna_study(scene):
    objective = vmtune.Objective(scene, "deepsort", "hota")
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.RandomSampler(0))
    study.enqueue_trial(objective.baseline_params)
    study.optimize(objective, n_trials=15)
    assert study.trials[0].value == objective.score(vmtune.DeepSort())
    assert study.best_value == objective.score(objective.baseline.changed(**study.best_params))
