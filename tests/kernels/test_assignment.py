from itertools import permutations

import lap
import numpy as np

from vmtune.kernels.assignment import COLUMN, EDGE, choose_best
from vmtune.kernels.jit import kernel


@kernel
def compiled(edges, columns):
    return choose_best(edges, columns)


def solve(gains):
    rows, columns = np.nonzero(gains)
    edges = np.zeros(len(rows), EDGE)
    edges["row"], edges["column"], edges["gain"] = rows, columns, gains[rows, columns]
    tied = compiled(edges, np.empty(gains.shape[1], COLUMN))
    return edges[edges["chosen"]], tied


def test_the_total_gain_is_laps():
    random = np.random.default_rng(0)
    for _ in range(2000):
        shape = random.integers(1, 25, 2)
        gains = random.random(shape).round(random.choice([1, 15])) * (random.random(shape) < random.random())
        chosen, _ = solve(gains)
        assert len(set(chosen["row"])) == len(set(chosen["column"])) == len(chosen)
        assert abs(chosen["gain"].sum() + lap.lapjv(-gains, extend_cost=True)[0]) < 1e-9


def test_a_tie_is_reported_whenever_two_matchings_are_best():
    random = np.random.default_rng(1)
    for _ in range(1500):
        gains = random.integers(0, 6, (4, 4)) * (random.random((4, 4)) < 0.6) / 7
        matchings = {
            frozenset((r, c) for r, c in enumerate(p) if gains[r, c]) for p in permutations(range(4))
        }
        totals = np.array([sum(gains[pair] for pair in matching) for matching in matchings])
        assert solve(gains)[1] or (totals > totals.max() - 1e-9).sum() == 1


def test_unrelated_gains_report_no_tie():
    random = np.random.default_rng(2)
    assert not any(solve(random.random((12, 12)))[1] for _ in range(200))
