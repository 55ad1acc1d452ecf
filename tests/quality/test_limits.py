import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import vmtune
from studies import variants
from studies.linking.simulated import simulated_scene
from tests.trackers.scenes import scene_of, walker
from vmtune.quality import Reference, assess
from vmtune.quality.limits import diagnose_tracks
from vmtune.runs import remedies
from vmtune.scene import Labels, Tracks, number_ids


@pytest.fixture(scope="module")
def square():
    return variants.boxes_only(vmtune.simulate(seed=3, seconds=40, people=7))


def shaken(scene):
    shake = np.pad(np.random.default_rng(0).normal(0, 12, (scene.length, 2)), ((0, 0), (0, 2)))
    labels, found = (
        replace(own, boxes=own.boxes + shake[own.frames]) for own in (scene.labels, scene.detections)
    )
    return replace(scene, labels=labels, detections=found)


@pytest.mark.parametrize("has_labels", [True, False])
@pytest.mark.parametrize(
    ("cause", "fault", "tracker"),
    [
        ("missed objects", lambda scene: variants.stricter_detector(scene, 0.6), vmtune.ByteTrack()),
        (
            "false boxes",
            lambda scene: variants.false_boxes(scene, np.random.default_rng(0), 1, weakest=1),
            vmtune.Sort(min_hits=0),
        ),
        ("frame rate", lambda scene: variants.fewer_frames(scene, 10), vmtune.ByteTrack()),
        ("camera motion", shaken, vmtune.ByteTrack()),
        ("settings", lambda scene: scene, vmtune.Sort(min_iou=0.85)),
    ],
)
def test_a_fault_is_named(square, has_labels, cause, fault, tracker):
    scene = fault(square) if has_labels else replace(fault(square), labels=None)
    assert vmtune.diagnose(scene, tracker.track(scene), measures="identity").limits[0].cause == cause


def test_a_break_is_placed_and_priced():
    scene = scene_of(walker(range(100)))
    found = scene.detections
    truth, broken = (
        Tracks(start=found.start, boxes=found.boxes, **number_ids(ids))
        for ids in (np.zeros(100, int), np.repeat([1, 2], [70, 30]))
    )
    [limit], [place] = diagnose_tracks(scene, Labels.of(truth), broken)
    assert (limit.cause, limit.gain) == ("settings", 30)
    assert [place.x, place.y] == pytest.approx(found.boxes[70, :2] + found.boxes[70, 2:] / 2, abs=0.5)
    assert place.seconds == 30 / scene.fps


def test_a_detector_that_finds_less_gets_a_lower_estimate_whose_range_mostly_holds():
    estimates, holds = [], []
    for seed in range(10):
        whole = simulated_scene("walkers", np.random.default_rng(100 + seed))
        for scene in (whole, variants.stricter_detector(whole, 0.5)):
            tracks = vmtune.track(scene)
            found, true = (
                assess(scene, Reference.of(scene), tracks).estimates,
                vmtune.evaluate(scene, tracks)["IDF1"],
            )
            estimates.append(found["est-IDF1"])
            holds.append(found["est-IDF1-low"] < true < found["est-IDF1-high"])
    assert np.mean(estimates[1::2]) < np.mean(estimates[::2]) - 10
    assert np.mean(holds) >= 0.8


def test_eval_tune_and_the_report_say_what_limits_a_camera(cli, folder):
    Path("bad.yaml").write_text("tracker: sort\nparameters: {min_iou: 0.85}")
    assert "Limited most by settings" in cli("eval", folder, "--config", "bad.yaml")
    assert (
        json.loads(cli("eval", folder, "--config", "bad.yaml", "--json"))["limits"][0]["cause"] == "settings"
    )
    printed = cli(
        "tune", folder, "--baseline", "bad.yaml", "--trials", 1, "--objective", "est-idf1", "--out", "run"
    )
    assert "limited most by settings" in printed
    page = Path("run/report.html").read_text()
    assert "What limits this camera" in page
    assert "Where tracks break" in page


def test_the_limits_of_a_long_scene_are_those_of_its_opening(monkeypatch):
    monkeypatch.setattr(remedies, "MOST_BOXES", 2000)
    scene = vmtune.simulate(seed=3, seconds=30, people=20)
    result, opening = vmtune.tune(scene, trials=4, split="none"), scene.opening(2000)
    expected = diagnose_tracks(opening, opening.labels, result.best.track(opening)).limits
    assert opening.length < scene.length / 2
    assert result.limits[scene.name] == expected != []
