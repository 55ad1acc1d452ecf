import csv
from dataclasses import replace
from pathlib import Path

import numpy as np

import vmtune
from tests.helpers import write_scene
from tests.walkthroughs import walk_through


def camera(seed, seconds, *, people=6, found=1.0):
    scene = vmtune.simulate(seed=seed, seconds=seconds, people=people)
    kept = np.random.default_rng(seed).random(len(scene.detections)) < found
    return replace(scene, detections=replace(scene.detections, embeddings=None).where(kept))


def test_a_fleet_to_each_cameras_remedy(cli):
    for seed, (name, found) in enumerate({"gate": 1, "lobby": 1, "yard": 0.5}.items()):
        write_scene(replace(camera(seed, 15, found=found), labels=None), Path("cameras", name))
    printed, _ = walk_through("fleet", cli)
    result = vmtune.Tuning.read("fleet")
    assert result.cameras[0].name == "yard"
    assert result.limits["yard"][0].cause == "missed objects"
    assert "missed objects" in printed
    assert vmtune.evaluate(camera(0, 15), "gate.txt")["IDF1"] > 85


def test_a_counting_line_with_a_tally(cli):
    scene = camera(0, 60, people=12)
    write_scene(replace(scene, labels=None), Path("door"))
    printed, _ = walk_through("counting line", cli)
    vmtune.write_tracks(scene.labels, "truth.txt")
    assert vmtune.evaluate_events("door", tracks="truth.txt").figures()["event_count_error"] == 0
    assert vmtune.evaluate_events("door", tracks="tracks.txt").figures()["event_count_error"] < 15
    assert vmtune.Tuning.read("counting").figures["event-count-error"].tuned < 15
    assert "event_count_error" in printed
    assert len(Path("crossings.csv").read_text().splitlines()) > 10


def test_a_cross_validated_table(cli):
    for seed, name in enumerate(("north", "south")):
        write_scene(camera(seed, 15), Path("labelled", name))
    walk_through("table", cli)
    with Path("paper/table.csv").open() as file:
        assert len([*csv.DictReader(file)]) == 8
    assert "±" in Path("paper/table.md").read_text()
    assert "tabular" in Path("paper/table.tex").read_text()
