"""The clock here is made up: it advances only as trackers run, by the length of their clips."""

import pytest

import vmtune
from vmtune import InputError, Sort
from vmtune.trackers import Tracker

OPTIONS = {"tracker": "sort", "split": "holdout", "jobs": 1, "report": False}


class Clock:
    def __init__(self):
        self.now, self.cost = 0.0, lambda tracker: 1.0


@pytest.fixture
def clock(monkeypatch):
    """A run on 180 frames, which the simulated scene has, takes `cost` seconds."""
    clock, track = Clock(), Tracker.track

    def timed(tracker, scene):
        clock.now += clock.cost(tracker) * scene.length / 180
        return track(tracker, scene)

    monkeypatch.setattr(Tracker, "track", timed)
    monkeypatch.setattr("vmtune.search.deadline.monotonic", lambda: clock.now)
    return clock


@pytest.mark.parametrize("sampler", ["cmaes", "sobol"])
def test_a_run_ends_near_its_time_with_the_result_of_so_many_trials(scene, clock, sampler):
    timed = vmtune.tune(scene, timeout="2min", sampler=sampler, **OPTIONS)
    assert 105 < clock.now <= 120
    assert 45 < len(timed.trials) < 60
    counted = vmtune.tune(scene, trials=len(timed.trials), sampler=sampler, **OPTIONS)
    assert (timed.trials, timed.best, timed.held_out) == (counted.trials, counted.best, counted.held_out)


@pytest.mark.parametrize(("others", "trials"), [(8.0, range(12, 18)), (0.5, range(280, 300))])
def test_the_plan_is_corrected_where_other_settings_cost_more_or_less(scene, clock, others, trials):
    clock.cost = lambda tracker: 1.0 if tracker == Sort() else others
    result = vmtune.tune(scene, timeout=260, sampler="random", **OPTIONS)
    assert len(result.trials) in trials
    assert 0.75 * 260 < clock.now < 1.05 * 260


def test_the_baseline_is_scored_however_short_the_time(cli, folder, clock):
    printed = cli("tune", folder, "--tracker", "sort", "--timeout", 1, "--no-report", "--out", "run")
    assert "time limit of 1 s, each search tried only the baseline" in printed
    result = vmtune.Tuning.read("run")
    assert (result.verdict, result.best) == ("keep", Sort())
    assert result.baseline.score == vmtune.evaluate(folder, Sort())["IDF1"]


@pytest.mark.parametrize("options", [{"tracker": "auto"}, {"per_scene": True}])
def test_candidates_and_cameras_share_the_time(cameras, clock, options):
    result = vmtune.tune(cameras[3:5], timeout=300, **OPTIONS | options)
    assert 240 < clock.now <= 300
    assert len(result.ranking) == 8 or all(camera.own for camera in result.cameras)


def test_a_usual_timeout_holds_only_where_the_user_gives_no_limit(scene, clock, monkeypatch):
    monkeypatch.setattr(Sort, "usual_timeout", 30.0)

    def limits(**given):
        result = vmtune.tune(scene, **OPTIONS | given)
        return result.settings.timeout, result.settings.trials, len(result.trials)

    assert limits() == (30, 300, 10)
    assert limits(trials=20) == (None, 20, 20)
    assert limits(trials=5, timeout=500) == (500, 5, 5)


@pytest.mark.parametrize("options", [{"sampler": "cmaes-peak"}, {"per_scene": True}])
def test_a_stopped_run_goes_on_with_its_steps_and_the_time_that_it_had_left(fleet, tmp_path, clock, options):
    options = OPTIONS | {"timeout": 300} | options
    vmtune.tune(fleet, out=tmp_path / "whole", **options)

    def stop(done, total):
        if clock.now > 200:
            raise KeyboardInterrupt

    clock.now = 0
    with pytest.raises(KeyboardInterrupt):
        vmtune.tune(fleet, out=tmp_path / "run", progress=stop, **options)
    recorded = (tmp_path / "run/journal.log").read_text().count('"params"')
    with pytest.raises(InputError, match=r"timeout was 300\.0 and is now 60\.0"):
        vmtune.tune(fleet, out=tmp_path / "run", **options | {"timeout": "1:00"})
    clock.now = 0
    resumed = vmtune.tune(fleet, out=tmp_path / "run", **options)
    assert 60 < clock.now < 140
    assert recorded > 10
    assert resumed.trials[:recorded] == vmtune.Tuning.read(tmp_path / "whole").trials[:recorded]


@pytest.mark.parametrize("timeout", ["soon", "300f", 0, -5, float("inf")])
def test_a_timeout_must_be_a_time(scene, timeout):
    with pytest.raises(InputError, match=r"timeout: .* is not a time above 0"):
        vmtune.tune(scene, timeout=timeout)
