"""Trackers that the library itself runs."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import vmtune
from tests.helpers import frames_of, write_scene
from vmtune.targets import LIBRARIES
from vmtune.targets.agreement import Agreement, agreement_of
from vmtune.targets.libraries.base import Library
from vmtune.targets.twins import base, roboflow
from vmtune.trackers.ranges import Choice, Lifetime, Search


def installed(name, target):
    try:
        return vmtune.make_tracker(name, target)
    except vmtune.InputError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize(
    ("target", "name"), [(own.name, name) for own in LIBRARIES.values() for name in own.direct]
)
def test_each_is_tuned_exported_and_replayed(cli, scene, tmp_path, target, name):
    tracker, folder = installed(name, target), write_scene(scene.clip(0, 30), tmp_path / "square")
    result = vmtune.tune(
        folder, target=target, tracker=name, trials=4, split="none", jobs=1, report=False, out="run"
    )
    assert result.baseline.score > 30
    assert len({trial.tracker for trial in result.trials}) == 4
    assert pickle.loads(pickle.dumps(result.best)) == result.best
    out, names = f"cam{tracker.library.suffixes[0]}", {}
    printed = cli("export", "run", "--out", out)
    assert "Verified" in printed
    assert vmtune.read_config(out, target=target, name=name).track(scene.clip(0, 30)).boxes.tolist() == (
        result.best.track(scene.clip(0, 30)).boxes.tolist()
    )
    if target != "ultralytics":  # whose lines need weights
        exec(printed.split("\n\n")[1], names)
        assert type(names["tracker"]).__module__.startswith(target)


def test_ranges_are_the_librarys_but_lifetimes_follow_the_scene():
    searched = installed("cbiou", "trackers").searched()
    assert (searched["buffer_ratio_first"], searched["lost_track_buffer"]) == (
        Search(0, 0.7),
        Lifetime(0.1, 8),
    )


def test_boxmots_schema_gives_ranges_and_what_depends_on_a_switch():
    tracker = installed("occluboost", "boxmot")
    searched = tracker.searched()
    assert (searched["confirm_hits"], searched["use_vt"]) == (Search(1, 7), Choice())
    assert not searched.keys() & {"use_cmc", "cmc_method", "use_embeddings", "obb_max_age"}
    assert "feat_alpha" in searched.keys() - tracker.changed(use_embeddings=False).searched()
    with pytest.raises(vmtune.InputError, match="needs a mask"):
        vmtune.make_tracker("sam2mot", "boxmot")


def test_live_gives_the_rows_of_the_whole_clip(scene):
    tracker, clip = installed("cbiou", "trackers"), scene.clip(0, 30)
    live = tracker.live()
    boxes = np.vstack([live.update(*frame[:2]).boxes for frame in frames_of(clip)])
    np.testing.assert_allclose(boxes, tracker.track(clip).boxes)


def test_a_run_opens_and_exports_where_its_library_is_missing(cli, refused, folder, monkeypatch):
    tuned = vmtune.tune(
        folder, target="trackers", tracker="cbiou", trials=2, split="none", report=False, out="run"
    )
    monkeypatch.setattr(Library, "installed_version", lambda self: None)
    assert vmtune.Tuning.read("run").changes == tuned.changes
    assert "Unverified" in cli("export", "run", "--out", "cam.json")
    assert json.loads(Path("cam.json").read_text()) == tuned.best.model_dump()
    assert "not installed" in refused("track", folder, "--config", "run/best.yaml", "--out", "t.txt")
    assert "not installed" in refused("tune", folder, "--target", "trackers", "--tracker", "cbiou")


@pytest.mark.parametrize("has_changed", [False, True])
def test_another_release_runs_itself_if_it_no_longer_behaves_as_its_twin(
    scene, monkeypatch, caplog, has_changed
):
    twin, clip = installed("sort", "trackers"), replace(scene.clip(0, 40), labels=None)
    tracks = twin.track(clip)
    monkeypatch.setattr(type(twin.library), "version", "0.1")
    if has_changed:
        real = roboflow.Sort.kernel_values
        monkeypatch.setattr(roboflow.Sort, "kernel_values", lambda self: real(self) | {"min_hits": 5})
    monkeypatch.setattr(base, "_differs", base._differs.__wrapped__)
    assert twin.runs_in_library == has_changed == ("the library itself is run" in caplog.text)
    assert agreement_of(tracks, twin.track(clip)) == Agreement(len(tracks), len(tracks), None)
