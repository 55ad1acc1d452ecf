from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import vmtune
from studies import forecast as study
from vmtune.scene.profile import Profile
from vmtune.search.starts import fitted_starts
from vmtune.validation.forecast import FITTED, FREEDOM, WORTH_THE_RISK, Evidence, Forecast


def test_the_interval_and_the_chance_are_those_of_students_t():
    evidence = Evidence(6, 2, 1.5, 200)
    forecast, law = Forecast.of(evidence), stats.t(FREEDOM, *FITTED.gain_and_spread(evidence))
    assert (forecast.gain, *forecast.interval, forecast.chance) == pytest.approx(
        (law.mean(), *law.interval(0.9), law.sf(0))
    )


def test_at_the_least_chance_that_ships_the_gains_are_a_third_more_than_the_losses():
    law = stats.t(FREEDOM, stats.t.ppf(WORTH_THE_RISK, FREEDOM))
    assert law.expect(lb=0) / -law.expect(ub=0) == pytest.approx(4 / 3, abs=0.04)


def test_long_footage_outweighs_the_record_and_narrows_the_interval():
    short, long = (Forecast.of(Evidence(-2, -2, 8, seconds)) for seconds in (10, 100_000))
    assert long.gain < 0 < short.gain
    assert np.ptp(long.interval) < np.ptp(short.interval)


def test_the_footage_that_is_asked_for_is_the_least_that_settles_it():
    cases = [Evidence(gain, gain, 0, 50) for gain in np.arange(-12, 12, 0.5)]
    asking = [(own, times) for own in cases if (times := Forecast.of(own).more_footage)]
    assert len(asking) > 10
    for evidence, times in asking:
        gain, spread = FITTED.gain_and_spread(evidence)
        fewer, enough = stats.t.cdf(abs(gain) / spread * np.sqrt([times - 1, times]), FREEDOM)
        assert fewer < 0.8 <= enough


def test_the_fit_recovers_a_forecast_from_runs_that_follow_it():
    random, runs = np.random.default_rng(0), []
    for number in range(2000):
        evidence = Evidence(*random.normal([6, 3, 3], 4), random.uniform(10, 900))
        gain = stats.t.rvs(FREEDOM, *FITTED.gain_and_spread(evidence), random_state=random)
        runs.append(study.Run("", str(number), str(number % 2), True, evidence, True, False, False, gain, 0))
    forecasts = study.held_out_forecasts(runs)
    assert (
        0.88
        < np.mean([own.interval[0] < run.forward < own.interval[1] for run, own in forecasts.items()])
        < 0.92
    )


def test_only_untouched_defaults_have_a_record(scene):
    starts, profile, tuned = fitted_starts(), Profile.of(scene), vmtune.Sort(max_age=30)
    assert starts.record(tuned, vmtune.Sort(max_age=1), profile) > 5
    assert starts.record(tuned, vmtune.Sort(max_age=2), profile) == 0


def test_other_measures_are_forecast_from_the_held_out_parts_alone(scene):
    result = vmtune.tune(scene, tracker="sort", objective="idsw", trials=20)
    assert not result.forecast.is_calibrated
    assert result.forecast.gain == result.held_out.gain
    assert result.forecast.interval[0] < result.held_out.interval[0] + np.ptp(result.held_out.interval) / 2


def test_auto_is_not_led_away_from_a_better_record_by_a_short_clip(scene):
    clip = replace(scene, detections=replace(scene.detections, embeddings=None)).clip(0, 60)
    result = vmtune.tune(clip, tracker="auto", trials=40, split="none")
    assert result.ranking[0].tracker != result.best.name == "adaptive"
    assert [row.tracker for row in result.ranking if row.expected_lead > 0] == ["adaptive"]
