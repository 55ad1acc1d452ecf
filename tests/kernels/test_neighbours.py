import numpy as np
import pytest
from plain_sort import overlaps

from vmtune.kernels.geometry import core, iou, touch
from vmtune.kernels.neighbours import Contacts


def test_contacts_are_the_pairs_with_any_overlap():
    random = np.random.default_rng(0)
    sides = []
    for counts in ([3, 0, 70, 9, 0], [64, 5, 130, 0, 0]):
        sides += [np.cumsum([0, *counts]), random.integers(1, 12, (sum(counts), 4)) * [4.0, 4, 1, 1]]
    same_frame = np.equal.outer(*(np.repeat(range(5), np.diff(start)) for start in sides[::2]))
    expected = overlaps(sides[1], sides[3]) * same_frame
    contacts = Contacts.between(*sides)
    np.testing.assert_array_equal(contacts[:2], np.nonzero(expected))
    np.testing.assert_allclose(contacts.iou, expected[expected > 0])


@pytest.mark.parametrize("least", [0.0, 0.2, 0.5, 0.85])
def test_a_box_that_overlaps_enough_touches_the_core(least):
    random = np.random.default_rng(0)
    low = random.integers(0, 4, (30_000, 2, 2))
    pairs = np.dstack([low, low + random.integers(1, 7, low.shape)]).astype(float).tolist()
    enough = [(a, b) for a, b in pairs if touch(a, b) and iou(a, b) >= least]
    assert len(enough) > 10
    assert all(touch(core(a, least), b) for a, b in enough)
