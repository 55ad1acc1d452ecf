import numpy as np
import pytest
from plain_sort import overlaps

from vmtune.kernels.geometry import core, iou, touch
from vmtune.kernels.jit import uncached_kernel
from vmtune.kernels.neighbours import Contacts, about_touching, empty_sides, place, touching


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


@uncached_kernel
def touching_each(sides, laid, count, asked):
    for index, box in enumerate(laid):
        place(sides, index, (box[0], box[1], box[2], box[3]))
    is_near, near = np.zeros((2, len(asked), count), np.bool_), np.empty(count, np.int64)
    for row, own in enumerate(asked):
        for index in near[: touching(sides, count, (own[0], own[1], own[2], own[3]), near)]:
            is_near[0, row, index] = True
        for index in near[: about_touching(sides, count, (own[0], own[1], own[2], own[3]), near)]:
            is_near[1, row, index] = True
    return is_near


@pytest.mark.parametrize("scale", [0.001, 1, 1000])
@pytest.mark.parametrize("count", [0, 1, 63, 64, 65, 300])
def test_the_near_boxes_are_those_that_touch_at_any_scale(count, scale):
    random = np.random.default_rng(count)
    centres, reach = random.normal(0, 500, (400, 2)), random.lognormal(3, 1.5, (400, 2))
    boxes = scale * np.hstack([centres - reach, centres + reach])
    boxes[5::50, 0], boxes[7::50] = np.nan, [-np.inf, -np.inf, np.inf, np.inf]
    laid, asked = boxes[:300], boxes[300:]
    expected = (asked[:, None, :2] < laid[:count, 2:]) & (laid[:count, :2] < asked[:, None, 2:])
    exact, rough = touching_each(empty_sides(300), laid, count, asked)
    np.testing.assert_array_equal(exact, expected.all(axis=2))
    assert rough[exact].all()
    assert scale != 1 or (rough & ~exact).sum() <= 0.02 * rough.size
