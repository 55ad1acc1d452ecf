import numpy as np
import pytest

from vmtune.kernels.jit import uncached_kernel
from vmtune.linking.reach import (
    FEW,
    LEAST_SHARE,
    MOST_NEAR,
    SEARCH,
    Areas,
    find_near,
    share_of_reach,
    sort_into_strips,
)


@uncached_kernel
def near_each(areas, count, asked):
    sort_into_strips(areas, areas.sides.shape[1])
    is_near = np.zeros((len(asked), count), np.bool_)
    for row, own in enumerate(asked):
        is_near[row][areas.near[: find_near(areas, count, (own[0], own[1], own[2], own[3]))]] = True
    return is_near


@pytest.mark.parametrize("count", [FEW, FEW + 1, 256, 700])
def test_the_near_rectangles_are_those_that_touch(count):
    random, areas = np.random.default_rng(count), Areas.empty(700)
    centres, reach = random.normal(0, 500, (800, 2)), random.lognormal(3, 1.5, (800, 2))
    corners = np.hstack([centres - reach, centres + reach])
    laid, asked = corners[:700], corners[700:]
    areas.sides[:] = laid.T
    touch = (asked[:, None, :2] < laid[:count, 2:]) & (laid[:count, :2] < asked[:, None, 2:])
    np.testing.assert_array_equal(near_each(areas, count, asked), touch.all(axis=2))


def test_searches_narrow_only_while_they_find_too_many():
    search, shares = np.zeros(1, SEARCH).view(np.recarray)[0], []
    for found in [MOST_NEAR] * 5 + [50 * MOST_NEAR] * 10 + [3] * 10:
        search.searches, search.found = 200, 200 * found
        shares.append(share_of_reach(search))
    assert (shares[4], shares[14], shares[24]) == (1, LEAST_SHARE, 1)
