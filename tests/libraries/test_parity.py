"""The twins against the libraries that are installed. `studies/parity.py` does the same at full length."""

from dataclasses import replace

import pytest

import vmtune
from studies.parity import TOLERANCE, both_ways, settings_to_try, variants_of
from vmtune.targets.twins import TWINS

VARIANTS = {
    f"{kind.target}-{kind.name}-{switch}": tracker
    for kind in TWINS
    for switch, tracker in variants_of(kind).items()
}


@pytest.fixture(params=VARIANTS)
def tracker(request):
    if (tracker := VARIANTS[request.param]).library.installed_version() is None:
        pytest.skip(f"needs {tracker.target}")
    return tracker


def test_rows_are_identical_through_empty_frames_tied_scores_and_warps(tracker, rough):
    for setting in settings_to_try(tracker, rough, 3):
        agreement = both_ways(setting, rough)[1]
        assert agreement.first_difference is None
        assert agreement.rows > 0


@pytest.mark.parametrize("name", ["TUD-Stadtmitte-FRCNN", "PETS09-S2L1-FRCNN", "MOT17-09-YOLOX"])
def test_the_rows_or_at_least_idf1_are_the_librarys_on_real_footage(tracker, shared, name):
    scene = replace(vmtune.load_scene(shared / "scenes" / name, analyse=False).clip(0, 30), footage=None)
    for setting in settings_to_try(tracker, scene, 10):
        gap, agreement = both_ways(setting, scene)
        assert agreement.first_difference is None or gap <= TOLERANCE
