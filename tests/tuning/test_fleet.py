import shutil
from dataclasses import replace

import numpy as np
import pytest

import vmtune
from tests.helpers import write_scene
from vmtune.linking.engine import Linker
from vmtune.runs.layout import folder_name
from vmtune.search import scoring
from vmtune.search.spill import DiskSpill

QUICK = {"tracker": "sort", "trials": 33}


def test_each_camera_gets_the_settings_that_it_is_told_to_use(cli, fleet, tmp_path):
    shutil.rmtree(fleet / "gate-2/gt")
    printed = cli("tune", fleet, "--tracker", "sort", "--trials", 20, "--per-scene", "--out", "run")
    result = vmtune.Tuning.read(tmp_path / "run")
    assert result.estimated
    assert {c.name: c.objective == "idf1" for c in result.cameras} == {
        "gate-0": True,
        "gate-1": True,
        "gate-2": False,
    }
    assert [c.score for c in result.cameras] == sorted(c.score for c in result.cameras)
    places = [printed.index(camera.name) for camera in result.cameras]
    assert places == sorted(places)
    for camera in result.cameras:
        own = vmtune.Tuning.read(tmp_path / "run" / camera.name)
        expected = {
            "own": own.tuned.tracker,
            "shared": result.tuned.tracker,
            "baseline": own.baseline.tracker,
        }
        assert vmtune.read_config(tmp_path / "run" / camera.name / "best.yaml") == expected[camera.use]


def test_a_camera_unlike_the_others_gets_its_own_settings(cameras):
    odd = cameras[7]
    odd = replace(odd, name="odd", detections=replace(odd.detections, scores=odd.detections.scores / 2.2))
    result = vmtune.tune([*cameras[4:7], odd], per_scene=True, tracker="sort", trials=65)
    camera = next(camera for camera in result.cameras if camera.name == "odd")
    assert (camera.use, camera.held_out) == ("own", True)
    assert camera.own.tuned > camera.shared.tuned + 10
    assert camera.own.baseline == camera.shared.baseline


@pytest.mark.parametrize("fault", ["det/det.txt", "gt/gt.txt", "text"])
def test_a_broken_scene_does_not_cost_the_others_their_results(fleet, fault):
    if fault == "text":
        (fleet / "gate-0/det/det.txt").write_text("not,a,box\n1,2")
    else:
        (fleet / "gate-0" / fault).unlink()
    result = vmtune.tune(fleet, objective="idf1", **QUICK)
    healthy = vmtune.tune([fleet / "gate-1", fleet / "gate-2"], **QUICK)
    assert list(result.broken) == ["gate-0"]
    assert (result.best, result.held_out, result.cameras) == (healthy.best, healthy.held_out, healthy.cameras)


def test_scenes_that_wait_on_disk_give_the_same_result(cameras, monkeypatch):
    in_memory = vmtune.tune(cameras[3:6], trials=20, split="holdout")
    monkeypatch.setattr(scoring, "RESIDENT_SCENES", 1)
    monkeypatch.setattr(scoring, "SPARE_BYTES", 0)
    assert vmtune.tune(cameras[3:6], trials=20, split="holdout") == in_memory


@pytest.mark.parametrize(("tracker", "is_spilled"), [("adaptive", False), ("deepsort", True)])
def test_small_scenes_all_stay_in_memory_unless_the_tracker_keeps_memos(
    cameras, monkeypatch, tracker, is_spilled
):
    put, places = DiskSpill.put, set()

    def watched(spill, value, *, resident):
        places.add(resident)
        return put(spill, value, resident=resident)

    monkeypatch.setattr(DiskSpill, "put", watched)
    monkeypatch.setattr(scoring, "RESIDENT_SCENES", 1)
    vmtune.tune(cameras[3:6], tracker=tracker, trials=2, split="none")
    assert (False in places) == is_spilled


def test_more_trials_of_adaptive_cost_a_labelled_fleet_no_more_passes(cameras, monkeypatch):
    link_clip, passes = Linker.link_clip, []

    def counted(linker, *arguments, **options):
        passes[-1] += 1
        return link_clip(linker, *arguments, **options)

    monkeypatch.setattr(Linker, "link_clip", counted)
    for trials in (18, 66):
        passes.append(0)
        vmtune.tune([*map(replace, cameras[:5])], trials=trials, jobs=1)
    # Each camera has the baseline, one pass to learn from, and one for each of its four folds, its test and the whole.
    assert passes[0] == passes[1] <= 5 * 8


@pytest.mark.parametrize("name", ["..", "a/b", "best.yaml", "NUL", ""])
def test_a_scenes_name_cannot_leave_the_run_or_replace_its_files(name):
    assert folder_name(name) not in (name, ".", "..")
    assert "/" not in folder_name(name)


def test_a_search_from_an_earlier_run_stays_near_it_and_must_beat_it(cameras):
    earlier = vmtune.tune(cameras[5], split="none", **QUICK)
    result = vmtune.tune(
        replace(cameras[6], labels=None), start=earlier, trials=33, sampler="sobol", split="none"
    )
    assert result.estimated
    assert result.trials[0].tracker == earlier.best
    assert result.trials[1].tracker.model_dump() == vmtune.Sort().model_dump()
    assert np.abs([trial.tracker.min_iou - earlier.best.min_iou for trial in result.trials[2:]]).max() < 0.18


def test_drift_is_named_and_other_footage_of_the_same_camera_is_not_drift(cli, tmp_path):
    monday, tuesday = (vmtune.simulate(seed=seed, seconds=30, features=8) for seed in (0, 1))
    zoomed = replace(
        tuesday,
        detections=replace(tuesday.detections, boxes=1.5 * tuesday.detections.boxes),
        labels=replace(tuesday.labels, boxes=1.5 * tuesday.labels.boxes),
    )
    quick = ("--trials", 3, "--split", "none")
    cli("tune", write_scene(monday, tmp_path / "1/gate"), "--out", "monday", *quick)
    assert "has not drifted" in cli(
        "tune", write_scene(tuesday, tmp_path / "2/gate"), "--from", "monday", *quick
    )
    printed = cli("tune", write_scene(zoomed, tmp_path / "3/gate"), "--from", "monday", *quick)
    assert "gate has drifted since the earlier run: box height" in printed


def test_one_cameras_conventions_stay_with_its_view_and_a_fleets_go_anywhere(tmp_path):
    monday, tuesday = (vmtune.simulate(seed=seed, seconds=30, features=8) for seed in (0, 1))
    same = replace(tuesday, labels=None)
    other = replace(same, detections=replace(same.detections, boxes=same.detections.boxes / 2))
    quick = {"trials": 3, "split": "none"}
    one, fleet = vmtune.tune(monday, out=tmp_path / "one", **quick), vmtune.tune([monday, tuesday], **quick)
    assert one.best.conventions.places
    assert fleet.best.conventions
    assert vmtune.tune(same, start=one, **quick).best.conventions == one.best.conventions
    assert vmtune.tune(other, start=one, **quick).best.conventions is None
    assert not vmtune.tune([same, other], start=one, **quick).best.learned_values()
    insisted = vmtune.tune(other, start=one, baseline=tmp_path / "one/best.yaml", **quick)
    assert insisted.best.conventions == one.best.conventions
    assert vmtune.tune(other, start=fleet, **quick).best.conventions == fleet.best.conventions


def test_a_start_that_has_seen_the_test_footage_cannot_beat_another_baseline(cli, refused, folder):
    cli("tune", folder, "--trials", 3, "--out", "first")
    assert "none of it is unseen" in refused(
        "tune", folder, "--from", "first", "--baseline", "first/best.yaml"
    )
