import errno
import json
import subprocess
import sys
from pathlib import Path

import pytest

import vmtune
from vmtune.runs import folder as run_folder
from vmtune.search.objective import Objective

OPTIONS = {"tracker": "sort", "trials": 50}
FLAGS = ("--tracker", "sort", "--trials", 50)
PAUSING_RUN = """
import sys, vmtune
def pause(done, total):
    if done > total / 2:
        print("halfway", flush=True)
        sys.stdin.read()
vmtune.tune(sys.argv[1], tracker="sort", trials=50, out=sys.argv[2], progress=pause)
"""


def outcome(run):
    files = {path.relative_to(run): path.read_text() for path in run.rglob("best.yaml")}
    for path in run.rglob("result.json"):
        files[path.relative_to(run)] = json.loads(path.read_text()) | {"provenance": None}
    for path in run.rglob("journal.log"):
        entries = map(json.loads, path.read_text().splitlines())
        files[path.relative_to(run)] = [(entry.get("params"), entry.get("value")) for entry in entries]
    return files


def interrupted(scenes, run, share=0.6, **options):
    def stop(done, total):
        if done > share * total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        vmtune.tune(scenes, out=run, progress=stop, **OPTIONS | options)


@pytest.mark.parametrize("sampler", ["cmaes", "tpe", "nsga2"])
def test_a_stopped_run_goes_on_without_repeating_its_trials(folder, tmp_path, monkeypatch, sampler):
    options = OPTIONS | {"sampler": sampler, "split": "holdout"}
    vmtune.tune(folder, out=tmp_path / "whole", **options)
    interrupted(folder, tmp_path / "run", **options)
    tried, submit = [], Objective.submit

    def counting(self, trackers):
        tried.extend(trackers)
        return submit(self, trackers)

    monkeypatch.setattr(Objective, "submit", counting)
    vmtune.tune(folder, out=tmp_path / "run", **options)
    assert outcome(tmp_path / "run") == outcome(tmp_path / "whole")
    assert 0 < len(tried) <= 41


def test_a_fleet_goes_on_from_the_camera_it_was_at(fleet, tmp_path):
    options = OPTIONS | {"per_scene": True, "trials": 20}
    vmtune.tune(fleet, out=tmp_path / "whole", **options)
    interrupted(fleet, tmp_path / "run", 0.8, **options)
    assert len([*(tmp_path / "run").glob("*/result.json")]) == 1
    vmtune.tune(fleet, out=tmp_path / "run", **options)
    assert outcome(tmp_path / "run") == outcome(tmp_path / "whole")


def test_a_second_process_is_refused_and_a_killed_one_is_resumed(cli, refused, folder, tmp_path):
    cli("tune", folder, *FLAGS, "--out", "whole")
    command, root = (
        [sys.executable, "-c", PAUSING_RUN, folder, tmp_path / "run"],
        Path(vmtune.__file__).parents[1],
    )
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=root) as first:
        try:
            assert first.stdout.readline().strip() == b"halfway"
            assert "another process" in refused("tune", folder, *FLAGS, "--out", "run")
        finally:
            first.kill()
    cli("tune", folder, *FLAGS, "--out", "run")
    assert outcome(tmp_path / "run") == outcome(tmp_path / "whole")


@pytest.mark.parametrize("writes", [1, 2, 9, 20])
def test_a_full_disk_tears_a_line_and_loses_nothing(cli, refused, folder, tmp_path, monkeypatch, writes):
    cli("tune", folder, *FLAGS, "--out", "whole")
    room, real_open = iter(range(writes)), Path.open

    def filling(path, mode="r", *others, **options):
        if mode == "ab" and next(room, None) is None:
            with real_open(path, mode) as file:
                file.write(b'["0.0", [41.')
            raise OSError(errno.ENOSPC, "No space left on device")
        return real_open(path, mode, *others, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", filling)
        assert "No space left" in refused("tune", folder, *FLAGS, "--out", "run")
    cli("tune", folder, *FLAGS, "--out", "run")
    assert outcome(tmp_path / "run") == outcome(tmp_path / "whole")


def test_changed_data_or_settings_are_refused_by_name(refused, folder, tmp_path):
    interrupted(folder, tmp_path / "run")
    assert "seed was 0 and is now 1" in refused("tune", folder, *FLAGS, "--seed", 1, "--out", "run")
    assert "tracker" in refused("tune", folder, "--tracker", "deepsort", "--trials", 50, "--out", "run")
    assert "fps of square" in refused("tune", folder, *FLAGS, "--fps", 16, "--out", "run")
    labels = folder / "gt/gt.txt"
    labels.write_text(labels.read_text().split("\n", 1)[1])
    assert "labels of square changed" in refused("tune", folder, *FLAGS, "--out", "run")


def test_a_finished_run_is_shown_again_and_never_overwritten(cli, refused, folder, tmp_path):
    printed = cli("tune", folder, *FLAGS, "--out", "run")
    written = (tmp_path / "run/result.json").stat().st_mtime_ns
    assert cli("tune", folder, *FLAGS, "--jobs", 1, "--out", "run") == printed
    assert "a finished run" in refused("tune", folder, *FLAGS, "--seed", 1, "--out", "run")
    (tmp_path / "run" / run_folder.HEADER).unlink()
    assert "already holds" in refused("tune", folder, *FLAGS, "--out", "run")
    assert (tmp_path / "run/result.json").stat().st_mtime_ns == written


def test_without_out_the_same_command_finds_its_unfinished_run(cli, folder, tmp_path):
    interrupted(folder, tmp_path / "runs/square")
    assert str(Path("runs/square/best.yaml")) in cli("tune", folder, *FLAGS)
    assert str(Path("runs/square-2/best.yaml")) in cli("tune", folder, *FLAGS)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_file_that_cannot_be_hashed_is_named(folder, monkeypatch, jobs):
    def refuse(path):
        raise PermissionError(errno.EACCES, "Permission denied", path)

    monkeypatch.setattr("vmtune.validation.inputs.content_hash", refuse)
    with pytest.raises(vmtune.InputError, match=r"det\.txt: Permission denied"):
        vmtune.tune(folder, jobs=jobs, **OPTIONS)
