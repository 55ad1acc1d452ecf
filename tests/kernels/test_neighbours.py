import numpy as np
from plain_sort import overlaps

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
