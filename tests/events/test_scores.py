from math import sqrt

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from vmtune.events.matching import EventMatch
from vmtune.events.rules import Rules
from vmtune.events.scores import EventCounts, RankingCounts
from vmtune.events.timeline import Events

# Two hits, 0.5 s and 0 s off; an `out` taken for an `in`; a false `in`; a missed `in`. 5 of 10 windows are quiet.
TRUE = Events.of(["in", "out", "out", "in"], [1, 5, 9, 17])
REPORTED = Events.of(["in", "out", "in", "in"], [1.5, 5, 9.2, 13], [0.9, 0.6, 0.7, 0.2])


def test_a_case_on_paper():
    match = EventMatch(TRUE, REPORTED, Rules(), 20)
    counts, ranking = EventCounts.of(match), RankingCounts.of(match)
    assert counts.matrix() == (["in", "out", "none"], [[1, 0, 1], [1, 1, 0], [1, 0, 5]])
    assert counts.figures() | ranking.figures() == pytest.approx(
        {
            "event_f1": 50,
            "event_precision": 50,
            "event_recall": 50,
            "event_macro_f1": 100 * (2 / 5 + 2 / 3) / 2,
            "event_accuracy": 70,
            "event_count_error": 100 * (1 + 1) / 4,
            "event_time_error": 25,
            "event_tp": 2,
            "event_fp": 2,
            "event_fn": 2,
            "event_tn": 5,
            "event_mcc": 100 * (7 * 10 - (2 * 3 + 2 * 1 + 6 * 6)) / sqrt((100 - 46) * (100 - 44)),
            "event_pr_auc": 100 * (1 + 2 / 3) / 4,
            "event_roc_auc": 100 * (7 + 6 + 2 * 5 / 2) / (4 * 7),
        }
    )
    assert ranking.curves()["PR"].x == [0, 25, 25, 50, 50]


def test_weights_and_the_time_cap():
    rules = Rules(events={"out": {"against": "up", "weight": 3}}, time_cap=0.25)
    figures = EventCounts.of(EventMatch(TRUE, REPORTED, rules, 20)).figures()
    assert figures["event_precision"] == pytest.approx(100 * (1 + 3) / (3 + 3))
    assert figures["event_recall"] == pytest.approx(100 * (1 + 3) / (2 + 6))
    assert figures["event_time_error"] == pytest.approx(100 * 1 / (1 + 3))


def test_matching_finds_the_most_pairs_and_then_the_nearest():
    random = np.random.default_rng(0)
    for _ in range(100):
        true, reported = (
            Events.of(random.choice(["a", "b"], n), random.uniform(0, 8, n))
            for n in random.integers(0, 12, 2)
        )
        apart = np.abs(true.times[:, None] - reported.times)
        allowed = (apart <= 1) & (true.types[:, None] == reported.types)
        best = linear_sum_assignment(allowed * (100 - apart), maximize=True)
        counts = EventCounts.of(EventMatch(true, reported, Rules(), 8))
        assert (counts.hits, counts.lateness) == pytest.approx(
            (allowed[best].sum(), (apart * allowed)[best].sum())
        )


def test_of_two_reports_the_surer_is_the_hit_on_a_curve():
    match = EventMatch(Events.of(["a"], [5]), Events.of(["a", "a"], [5, 5.5], [0.1, 0.9]), Rules(), 10)
    assert RankingCounts.of(match).figures()["event_pr_auc"] == 100


@pytest.mark.parametrize(("true", "reported", "hits"), [(4.9, 5.1, 0), (5.1, 4.9, 1)])
def test_a_match_across_the_start_of_a_block_is_no_error(true, reported, hits):
    counts = EventCounts.of(
        EventMatch(Events.of(["a"], [true]), Events.of(["a"], [reported]), Rules(), 10, 5)
    )
    assert (counts.hits, counts.true, counts.reported) == (hits, hits, hits)


def test_nothing_reported_or_nothing_true():
    nothing = Events.of([], [])
    assert RankingCounts.of(EventMatch(TRUE, nothing, Rules(), 20)).figures()["event_pr_auc"] == 0
    assert EventCounts.of(EventMatch(nothing, REPORTED, Rules(), 20)).figures()["event_fp"] == 4
    assert RankingCounts.of(EventMatch(nothing, nothing, Rules(), 20)).curves() == {}
