import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from tests.trackers.scenes import scene_of, walker
from vmtune import Sort, Tuning, evaluate, make_tracker, track, tune
from vmtune.targets.agreement import Agreement, agreement_of
from vmtune.targets.libraries.base import Library


@pytest.fixture
def run_of(tmp_path, folder):
    def write(tracker, inside=""):
        run = tmp_path / "run"
        tune(folder, tracker=tracker, trials=1, split="none", per_scene=bool(inside), report=False, out=run)
        return run / inside

    return write


@pytest.mark.parametrize("inside", ["", "square"])
def test_an_export_is_replayed_and_its_lines_load_it(cli, run_of, inside):
    run = run_of(make_tracker("bytetrack", "trackers").changed(minimum_iou_threshold=0.25), inside)
    printed, names = cli("export", run, "--out", "it's.json"), {}
    assert "100.00" in printed
    assert "Verified" in printed
    exec(printed.split("\n\n")[1], names)
    assert names["tracker"].minimum_iou_threshold == 0.25


def test_a_library_that_behaves_otherwise_fails_the_export(refused, run_of, monkeypatch, capsys):
    real, stricter = Library.load, {"minimum_consecutive_frames": 4}
    monkeypatch.setattr(Library, "load", lambda *given: real(*given) | stricter)
    assert "does not give" in refused("export", run_of(make_tracker("sort", "trackers")), "--out", "cam.json")
    assert next(line for line in capsys.readouterr().out.splitlines() if "square" in line).split()[-1] == "3"


def test_without_the_library_the_config_is_complete_but_unverified(cli, run_of, monkeypatch):
    monkeypatch.setattr(Library, "installed_version", lambda self: None)
    run = run_of(make_tracker("botsort", "ultralytics").changed(gmc_method="orb"))
    printed = cli("export", run, "--out", "cam.yaml")
    assert "Unverified" in printed
    assert "conf=0.1)" in printed
    assert yaml.safe_load(Path("cam.yaml").read_text()) == {
        "tracker_type": "botsort",
        "track_high_thresh": 0.25,
        "track_low_thresh": 0.1,
        "new_track_thresh": 0.25,
        "track_buffer": 30,
        "match_thresh": 0.8,
        "fuse_score": True,
        "gmc_method": "orb",
        "with_reid": False,
        "model": "auto",
        "proximity_thresh": 0.5,
        "appearance_thresh": 0.8,
    }


def test_values_that_no_library_takes_are_refused_by_name(refused, run_of):
    assert "box_noise" in refused("export", run_of(Sort(box_noise=2)), "--out", "cam.json")
    assert not Path("cam.json").exists()


def test_an_export_overwrites_nothing_of_the_run_or_the_scene(refused, run_of, folder):
    run = run_of(make_tracker("sort", "trackers"))
    for out in (run / "best.yaml", run / "result.json", folder / "det/det.txt"):
        assert "never replaced" in refused("export", run, "--out", out)


def test_rows_are_compared_by_box_and_by_track_but_not_by_id():
    tracks = Sort(min_hits=0).track(scene_of(walker(range(4)) + walker(range(4), left=400)))
    swapped = tracks.identity ^ (tracks.frames == 3)
    assert agreement_of(tracks, replace(tracks, identity=1 - tracks.identity)) == Agreement(8, 8, None)
    assert agreement_of(tracks, replace(tracks, identity=swapped)) == Agreement(6, 8, 4)
    assert agreement_of(tracks, replace(tracks, boxes=tracks.boxes + 1)) == Agreement(0, 8, 1)
    assert agreement_of(tracks.where(tracks.frames != 1), tracks) == Agreement(6, 8, 2)


def test_no_library_is_needed_and_roboflows_is_not_shadowed():
    check = (
        "import sys, vmtune.api.export, vmtune.targets\n"
        "assert not {name.replace('-', '_') for name in vmtune.targets.LIBRARIES} & sys.modules.keys()\n"
        "import importlib.util; assert importlib.util.find_spec('trackers').origin.endswith('__init__.py')"
    )
    subprocess.run([sys.executable, "-c", check], cwd=Path(__file__).parents[2], check=True)


def test_after_keep_the_export_and_the_report_say_that_nothing_changes(cli, folder):
    tune(
        folder, target="trackers", tracker="sort", trials=40, split="none", constraints="idf1>100", out="run"
    )
    assert "this is the baseline, unchanged" in cli("export", "run", "--out", "a.json")
    assert "Write the baseline, unchanged," in Path("run/report.html").read_text()
    assert "unchanged" not in cli("export", "run/tuned.yaml", "--out", "a.json")


def test_a_replay_in_which_nothing_is_tracked_verifies_nothing(cli, run_of):
    run = run_of(make_tracker("sort", "trackers").changed(track_activation_threshold=5))
    assert "Unverified: these settings track nothing" in cli("export", run, "--out", "a.json")


def test_a_run_says_what_adaptive_would_gain_and_gives_the_line(cli, folder, scene):
    printed = cli("tune", folder, "--target", "trackers", "--tracker", "sort", "--trials", 40, "--out", "run")
    result = Tuning.read("run")
    adaptive = evaluate(folder, track(folder, "adaptive"))["IDF1"]
    assert result.verdict == "ship"
    assert result.switch_gain == pytest.approx(
        adaptive - result.baseline.score - result.forecast.gain, abs=0.01
    )
    assert f"would gain {result.switch_gain:+.1f} IDF1" in printed
    assert f"vmtune.Adaptive().live(fps={scene.fps:g})" in Path("run/report.html").read_text()
    assert tune(scene, tracker="sort", trials=1, split="none").switch_gain is None
