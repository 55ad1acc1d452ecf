"""Each measure on a case that is small enough to work out on paper. Boxes are 10 by 10 unless stated."""

from math import isnan, sqrt
from pathlib import Path

import pytest

import vmtune
from tests.metrics.cases import standing, tracks_of
from vmtune.events.scores import EVENT_FAMILIES
from vmtune.metrics.comparison import Comparison, Criteria
from vmtune.metrics.families import FAMILIES
from vmtune.scene import Labels


def counts(family, labels, tracks, length=10, **criteria):
    both = Comparison(
        Labels.of(tracks_of(length, labels)), tracks_of(length, tracks), 2.0, Criteria(**criteria)
    )
    return FAMILIES[family].count(both)


def test_detection():
    labels = [(0, 1, 0), (0, 2, 100), (1, 1, 0)]
    tracks = [(0, 1, 0, 0, 10, 8), (0, 2, 200, 0, 20, 10), (1, 1, 0), (2, 3, 0)]
    assert counts("detection", labels, tracks, 3).figures() == pytest.approx(
        {
            "detection_rate": 100 * 2 / 3,
            "detection_precision": 100 * 2 / 4,
            "detection_f": 100 * 4 / 7,
            "pixel_rate": 100 * 180 / 300,
            "pixel_precision": 100 * 180 / 480,
            "pixel_f": 100 * 360 / 780,
            "miss_rate": 100 / 3,
            "false_alarm_rate": 50,
            "false_alarms_per_frame": 2 / 3,
            "split": 100,
            "merge": 100,
            "N_MODA": 0,
            "N_MODP": (80 + 100) / 2,
        }
    )
    costed = counts("detection", labels, tracks, 3, miss_cost=2, false_cost=0.25).figures()
    assert costed["N_MODA"] == pytest.approx(100 * (1 - 2.5 / 3))


def test_a_label_in_two_halves_and_three_labels_in_one_box():
    labels = [(0, 1, 0), (1, 1, 0), (1, 2, 10), (1, 3, 20)]
    figures = counts("detection", labels, [(0, 1, 0, 0, 5), (0, 2, 5, 0, 5), (1, 1, 0, 0, 30)]).figures()
    assert (figures["split"], figures["merge"]) == pytest.approx(((50 + 100) / 2, (100 + 100 / 3) / 2))


def test_a_tiny_label_matches_by_its_centre():
    labels, tracks = [(0, 1, 4, 4, 2, 2), (1, 1, 9.5, 4, 2, 2)], standing(1, 0, [0, 1])
    assert counts("detection", labels, tracks).matched == 0
    assert counts("detection", labels, tracks, match="centre").matched == 1


def test_continuity():
    """Track 1 follows the first label and then the second; 2 takes over the first; 3 is false."""
    labels = standing(1, 0, range(10)) + standing(2, 100, range(10)) + standing(3, 200, range(5))
    tracks = standing(1, 0, range(2, 6)) + standing(1, 100, range(6, 10))
    tracks += standing(2, 0, [6, 7]) + standing(3, 300, [0, 1])
    assert counts("continuity", labels, tracks).figures() == pytest.approx(
        {
            "track_detection_rate": (60 + 40 + 0) / 3,
            "fragmentation": (2 + 1) / 2,
            "tracking_success_rate": 100 / 3,
            "detection_lag": (1.0 + 3.0) / 2,
            "incompleteness": 100 * (2 + 2) / (8 + 8),
            "link_recall": 100 * 7 / 22,
            "link_precision": 100 * 7 / 9,
            "link_f": 100 * 14 / 31,
            "tracking_time": (40 + 40 + 0) / 3,
            "id_persistence": (50 + 100) / 2,
            "id_confusion": (50 + 100) / 2,
            "id_changes": 1,
            "correct_tracks": 2,
            "false_alarm_tracks": 1,
            "failed_tracks": 1,
        }
    )


def test_an_id_change_is_not_counted_where_a_box_lies_on_two_labels():
    labels = standing(1, 0, [0, 1, 3]) + standing(2, 1, [1, 2])
    assert counts("continuity", labels, standing(1, 0, [0, 1, 3])).changes == 0
    assert counts("continuity", labels, standing(1, 0, range(4))).changes == 2


@pytest.mark.parametrize(("later_ids", "rate"), [((1, 2), 100), ((1, 3), 50), ((2, 1), 0)])
def test_two_objects_pass_each_other(later_ids, rate):
    places = [
        (frame, which, left) for frame in range(5) for which, left in enumerate((20 * frame, 82 - 20 * frame))
    ]
    parked = standing(9, 22, range(5))  # it does not move, so passing it is no occlusion
    tracks = [(frame, (later_ids if frame > 2 else (1, 2))[which], left) for frame, which, left in places]
    found = counts("occlusion", places + parked, tracks)
    assert (found.occlusions, found.figures()["occlusion_success_rate"]) == (2, rate)


def test_trajectory_error_over_two_clips():
    labels = [(frame, 1, 0, 0, 50, 50) for frame in range(2)]
    first = counts("trajectory", labels, [(0, 1, 3, 4, 50, 50), (1, 1, -5, 0, 60, 50)])
    figures = (first + counts("trajectory", labels, [(0, 1, 1, 0, 50, 50)])).figures()
    pixels = {"mean": 2, "median": 1, "deviation": sqrt((9 + 4 + 1) / 3), "least": 0, "greatest": 5}
    expected = {f"centre_error_{name}": value for name, value in pixels.items()}
    expected |= {f"relative_error_{name}": 100 * value / 50 for name, value in pixels.items()}
    assert figures == pytest.approx(expected | {"area_error": 20 / 3})


def test_one_object():
    """The box is exact, a third overlapped, 30 pixels off, and absent."""
    found = counts("single", standing(1, 0, range(4)), [(0, 1, 0), (1, 1, 5), (2, 1, 30)])
    assert found.figures() == pytest.approx(
        {
            "precision_20px": 50,
            "success_auc": 100 * (20 + 7) / 21 / 4,
            "GIoU": 100 * (1 + 1 / 3 - 0.5 - 1) / 4,
        }
    )
    assert [found.curves()["precision"].y[pixels] for pixels in (4, 5, 30)] == [25, 50, 75]
    assert [found.curves()["success"].y[step] for step in (0, 7, 20)] == [50, 25, 0]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("labels", "tracks"), [([], []), ([(0, 1, 0)], []), ([], [(0, 1, 0)])])
def test_an_empty_side(family, labels, tracks):
    assert list(counts(family, labels, tracks).figures()) == FAMILIES[family].names


def test_finding_nothing_is_no_perfect_lag():
    assert isnan(counts("continuity", [(0, 1, 0)], []).figures()["detection_lag"])


def test_labels_as_tracks_are_best_in_the_direction_that_each_figure_declares(scene):
    perfect = vmtune.evaluate(scene, scene.labels, measures="all")
    real = vmtune.evaluate(scene, vmtune.track(scene, "sort"), measures="all")
    for family in FAMILIES.values():
        for name in set(family.names) - {"split", "merge"}:  # labels that overlap also cover each other
            assert (perfect[name] - real[name]) * (-1 if name.startswith(family.lower) else 1) >= -1e-9, name


def test_the_docs_define_every_figure():
    docs = Path(__file__).parents[2] / "docs"
    text = (docs / "measures.md").read_text() + (docs / "events.md").read_text()
    names = [name for family in (FAMILIES | EVENT_FAMILIES).values() for name in family.names]
    assert [name for name in names if f"`{name}`" not in text] == []
