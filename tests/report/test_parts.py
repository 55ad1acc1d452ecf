import json
import re
from dataclasses import replace
from importlib.resources import files

import numpy as np

import vmtune
from vmtune.footage import frames
from vmtune.metrics.comparison import Comparison
from vmtune.objectives.goal import Trial
from vmtune.outputs import claim
from vmtune.quality.limits import CAUSES
from vmtune.report.identities import Identities
from vmtune.report.parameters import edge_of, importances, parameters_of
from vmtune.report.video import BLANK, render
from vmtune.scene import Labels, Tracks, number_ids


def standing(ids):
    """One box that stays in place, with an id for each frame."""
    boxes = np.tile([100.0, 100, 40, 80], (len(ids), 1))
    return Tracks.from_rows(np.arange(len(ids)), len(ids), boxes=boxes, **number_ids(np.array(ids)))


def test_a_switch_is_fixed_only_where_the_tuned_id_holds():
    sides = standing([1] * 10 + [2] * 30 + [3] * 20), standing([5] * 40 + [6] * 20)
    both = Identities(*(Comparison(Labels.of(standing([9] * 60)), tracks, 2.0) for tracks in sides))
    (lane,) = both.lanes()
    assert (lane.baseline, lane.tuned) == ([(0, 10, 1), (10, 40, 2), (40, 60, 3)], [(0, 40, 5), (40, 60, 6)])
    found = [(switch.fixed, switch.rows.tolist()) for switch in both.worst_switches(3)]
    assert found == [(True, [*range(7, 13)]), (False, [*range(37, 43)])]


def test_the_parameter_that_sets_the_score_matters_most(scene):
    result = vmtune.tune(scene, tracker="sort", trials=200, sampler="random", split="none")
    trials = [Trial(trial.tracker, -abs(trial.tracker.min_iou - 0.4)) for trial in result.trials]
    name, share = next(iter(importances(result.model_copy(update={"trials": trials})).items()))
    assert (name, share > 0.6) == ("min_iou", True)
    assert not importances(result.model_copy(update={"trials": trials[:5]}))


def test_only_a_value_at_the_end_of_its_range_is_warned_of(scene):
    result = vmtune.tune(scene, tracker="sort", trials=1, split="none")
    overlap = next(own for own in parameters_of(result) if own.name == "min_iou")
    edges = []
    for value in overlap.steps[::10]:
        tuned = replace(result.tuned, tracker=result.tuned.tracker.changed(min_iou=value))
        edges.append(edge_of(overlap, result.model_copy(update={"tuned": tuned})))
    assert edges == ["low", None, "high"]


def test_a_result_is_a_table_in_a_notebook(scene):
    result = vmtune.tune(scene, tracker="sort", trials=10, split="none")
    assert f"<td>{result.baseline.score:.2f}</td><td>{result.tuned.score:.2f}</td>" in result._repr_html_()


def test_a_report_that_fails_loses_no_result(scene, tmp_path, caplog):
    (tmp_path / "report.html").mkdir()
    result = vmtune.tune(scene, tracker="sort", trials=2, split="none", out=tmp_path)
    assert vmtune.Tuning.read(tmp_path).tuned.score == result.tuned.score
    assert "no report was written" in caplog.text


def test_a_box_is_drawn_where_it_is(scene, tmp_path):
    render(
        replace(scene.clip(0, 2), size=(1280, 720)),
        {"": standing([7, 7])},
        claim(tmp_path / "a.mp4", "video"),
    )
    _, image = frames(tmp_path / "a.mp4")
    down, across = np.nonzero(image.max(axis=2) > BLANK + 60)
    assert np.allclose([across.min(), across.max(), down.min(), down.max()], [100, 141, 86, 181], atol=2)


def test_the_map_has_a_colour_for_every_cause():
    template = (files("vmtune.report") / "templates/scene.html").read_text()
    tones = json.loads(re.search(r"set tones = (\{.*\}) %", template)[1])
    assert tones.keys() == set(CAUSES)
    assert len(set(tones.values())) == len(CAUSES)
