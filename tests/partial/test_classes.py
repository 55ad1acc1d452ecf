"""Several classes as one, classes that flicker, and the main classes of a detector that knows many."""

import numpy as np
import pytest

import vmtune
from tests.helpers import frames_of

NAMES = {0: "person", 1: "bicycle", 2: "car", 7: "truck", 26: "handbag", 56: "chair"}


def street(*objects, named=True, **options):
    """Each object gives its class and box in a frame."""
    rows = np.array([(frame + 1, *own(frame)) for frame in range(150) for own in objects])
    columns = dict(zip(("frame", "class_id", "left", "top", "width", "height"), rows.T))
    columns["score"] = 0.8 + 0.1 * np.sin(np.arange(len(rows)))
    names = {"class_name": [NAMES[number] for number in columns["class_id"]]} if named else {}
    return vmtune.make_scene(columns | names, fps=15, size=(1280, 720), **options)


def van(frame):
    return 7 if frame % 9 < 3 else 2, 50 + 6 * frame, 400, 160, 90


def walker(frame):
    return 0, 900 - 4 * frame, 100, 50, 130


def bag(frame):
    return 26, 910 - 4 * frame, 160, 20, 25


def bicycle(frame):
    return 1, 898 - 4 * frame, 112, 54, 125


def chair(frame):
    return 56, 1100, 600, 60, 70


def test_classes_that_flicker_are_one_track_of_the_commoner_class(caplog):
    tracks = vmtune.ByteTrack().track(street(van, walker))
    assert "called car and truck in turn" in caplog.text
    assert (len(tracks.ids), {*tracks.classes.tolist()}) == (2, {0, 2})
    assert len(vmtune.ByteTrack().track(street(van, walker, merge_classes=False)).ids) > 2


def test_a_rider_and_a_bicycle_stay_apart():
    assert street(walker, bicycle).merged_classes == ()


def test_listed_classes_are_one_and_live_gives_the_same_tracks(tmp_path):
    def changing(frame):
        return 7 if frame > 60 else 2, *van(frame)[1:]

    scene, every = street(changing, walker, object_class="car, truck"), street(changing, walker)
    vmtune.tune(scene, tracker="bytetrack", trials=2, split="none", out=tmp_path / "run", report=False)
    best = vmtune.read_config(tmp_path / "run/best.yaml")
    for tracks in map(best.track, (scene, every)):
        assert (tracks.ids.tolist(), {*tracks.classes.tolist()}) == ([1], {7})
    live, found = best.live(), every.detections
    shown = [
        live.update(boxes, scores, classes=found.classes[found.rows_of(frame)])
        for frame, (boxes, scores, _) in enumerate(frames_of(every))
    ]
    assert np.concatenate([own.ids for own in shown]).tolist() == [1] * len(tracks)


def test_a_misspelt_class_in_a_list_is_named(caplog):
    street(van, object_class="car,truk")
    assert "no box has the class 'truk'" in caplog.text


@pytest.mark.parametrize("named", [True, False])
def test_tuning_keeps_the_main_moving_classes(caplog, named):
    scene = street(van, walker, bag, chair, named=named)
    best = vmtune.tune(scene, tracker="sort", trials=2, split="none").best
    assert best.tuned_for.class_numbers == (0, 2, 7)
    assert f"and not for {'handbag' if named else 26} (150), {'chair' if named else 56} (150)" in caplog.text
    assert {*best.track(scene).classes.tolist()} == {0, 2}

    every = street(van, walker, bag, chair, named=named, object_class="all")
    assert {*best.track(every).classes.tolist()} == {0, 2, 26, 56}
    assert not vmtune.tune(every, tracker="sort", trials=2, split="none").best.tuned_for.kept_numbers


def test_labels_say_which_classes_matter():
    labels = np.array([(frame + 1, 1, *chair(frame)[1:]) for frame in range(150)])
    result = vmtune.tune(street(van, walker, chair, labels=labels), tracker="sort", trials=2, split="none")
    assert result.best.tuned_for.main_classes == ("chair",)
    assert result.baseline.score > 95
