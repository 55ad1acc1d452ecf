import numpy as np

from vmtune.linking.reach import LEAST_SHARE, MOST_NEAR, SEARCH, share_of_reach


def test_searches_narrow_only_while_they_find_too_many():
    search, shares = np.zeros(1, SEARCH).view(np.recarray)[0], []
    for found in [MOST_NEAR] * 5 + [50 * MOST_NEAR] * 10 + [3] * 10:
        search.searches, search.found = 200, 200 * found
        shares.append(share_of_reach(search))
    assert (shares[4], shares[14], shares[24]) == (1, LEAST_SHARE, 1)
