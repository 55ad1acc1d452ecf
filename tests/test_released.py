"""What release 0.1.0 stored still opens. `released/site` was written by that release, from simulated scenes."""

import json
import shutil
from pathlib import Path

import optuna
import pytest
import yaml
from optuna.storages.journal import JournalFileBackend, JournalStorage

import vmtune

RUNS = ["front", "fleet", "fleet/north", "user", "library"]


@pytest.fixture(autouse=True)
def site(cli, tmp_path):
    shutil.copytree(Path(__file__).with_name("released") / "site", tmp_path, dirs_exist_ok=True)
    for path in (*tmp_path.rglob("*.json"), *tmp_path.rglob("*.yaml")):
        path.write_text(path.read_text().replace("/data/site", tmp_path.as_posix()))


def missing(stored, opened, place=""):
    """List where the stored values are not found again."""
    if isinstance(stored, dict) and isinstance(opened, dict):
        return [own for key in stored for own in missing(stored[key], opened.get(key, "?"), f"{place}/{key}")]
    if isinstance(stored, list) and isinstance(opened, list) and len(stored) == len(opened):
        return [own for pair in zip(stored, opened) for own in missing(*pair, place)]
    return [] if stored == opened else [place]


@pytest.mark.parametrize("run", RUNS)
def test_a_run_opens_whole_and_gets_a_report(cli, run):
    stored, result = json.loads(Path(run, "result.json").read_text()), vmtune.Tuning.read(run)
    assert missing(stored, json.loads(result.model_dump_json())) == ["/settings/objective"]
    assert result.settings.objectives == stored["settings"]["objective"].split(",")
    assert [trial.values[0] for trial in result.study.trials] == [
        trial["score"] for trial in stored["trials"]
    ]
    cli("report", run)
    assert "Identity switches" in Path(run, "report.html").read_text()


@pytest.mark.parametrize("run", ["front", "user", "library"])
def test_a_config_gives_the_score_that_was_stored(run):
    tracker = vmtune.read_config(f"{run}/best.yaml", allow_code=True)
    assert not missing(yaml.safe_load(Path(run, "best.yaml").read_text())["parameters"], tracker.model_dump())
    result = vmtune.Tuning.read(run)
    expected = result.baseline if result.verdict == "keep" else result.tuned
    assert vmtune.evaluate("scenes/north", tracker)["IDF1"] == expected.score
    journal = JournalStorage(JournalFileBackend(f"{run}/journal.log"))
    assert len(optuna.load_study(study_name=None, storage=journal).trials) == len(result.trials)


@pytest.mark.parametrize("run", ["front", "fleet", "user", "library"])
def test_the_same_command_shows_a_finished_run_again(cli, run):
    before = Path(run, "result.json").read_text()
    upgrade = ["--tracker", "bytetrack"] if run == "library" else []  # the changelog's step for that target
    assert "Verdict" in cli(*json.loads(before)["provenance"]["command"][1:], *upgrade)
    assert Path(run, "result.json").read_text() == before


def test_runs_are_still_exported_started_from_and_finished(cli):
    cli("export", "library", "--out", "tracker.yaml")
    assert yaml.safe_load(Path("tracker.yaml").read_text())["tracker_type"] == "bytetrack"
    assert vmtune.tune("scenes/south", start="front", trials=1).best == vmtune.Tuning.read("front").best
    options = {"tracker": "sort", "trials": 20, "split": "none"}
    assert vmtune.tune("scenes/north", out="unfinished", **options) == vmtune.tune("scenes/north", **options)


def test_a_study_opens_and_gives_the_rows_that_were_stored(cli):
    stored = json.loads(Path("study/table.json").read_text())
    cli("report", "study")
    assert not missing(stored, vmtune.study("study.yaml", out="study").model_dump())
    anew = vmtune.study("study.yaml").rows
    assert [row.baseline for row in anew] == [row["baseline"] for row in stored["rows"]]
    assert "±" in Path("study/table.md").read_text()
