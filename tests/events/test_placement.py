import pytest

from vmtune.errors import InputError
from vmtune.events.placement import check_placement
from vmtune.events.rules import Rules


def check(rule):
    check_placement(Rules(events={"gate": rule}), (1280, 720), "events.yaml")


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (
            {"cross": [[0, 900], [1920, 900]]},
            "line of 'gate' lies off the 1280x720 image, as if drawn on 1920x1080",
        ),
        ({"cross": [[960, 0], [960, 1080]]}, r"reaches off .* multiply x by 0\.6667"),
        ({"cross": [[100, 900], [600, 900]]}, "x and y swapped"),
        ({"cross": [[1200, -200], [1500, 50]]}, "lies off"),
        ({"cross": [[0, 0.5], [1.05, 0.5]]}, "shares"),
        ({"enter": [[1300, 10], [1400, 10], [1400, 90]]}, "zone of 'gate' lies off"),
        ({"against": "up", "zone": [[-90, 10], [-10, 10], [-10, 90]]}, "zone of 'gate' lies off"),
    ],
)
def test_a_rule_off_the_image_is_refused(rule, cause):
    with pytest.raises(InputError, match=cause):
        check(rule)


@pytest.mark.parametrize(
    ("rule", "doubt"),
    [
        ({"cross": [[-20, 720], [1300, 720]]}, ""),
        ({"enter": [[-10, -10], [1290, -10], [1290, 730], [-10, 730]]}, ""),
        ({"against": "up"}, ""),
        ({"cross": [[-500, 400], [5000, 400]]}, "far off"),
        ({"cross": [[0, 50], [100, 50]]}, "percent"),
    ],
)
def test_a_rule_may_overhang_the_image(rule, doubt, caplog):
    check(rule)
    assert doubt in caplog.text if doubt else not caplog.text
