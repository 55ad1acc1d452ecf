import numpy as np
import pytest

from vmtune.linking.effort import FULL, SPARING
from vmtune.linking.reach import SEARCH, share_of_reach


@pytest.mark.parametrize("effort", [FULL, SPARING])
def test_searches_narrow_only_while_they_find_too_many(effort):
    search, shares = np.zeros(1, SEARCH).view(np.recarray)[0], []
    for found in [effort.most_near] * 5 + [50 * effort.most_near] * 10 + [3] * 10:
        search.searches, search.found = 200, 200 * found
        shares.append(share_of_reach(search, effort))
    assert (shares[4], shares[14], shares[24]) == (1, effort.least_share, 1)
