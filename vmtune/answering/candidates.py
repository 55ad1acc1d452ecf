"""The questions that could be asked, each with the seconds of boxes that its answer is expected to mend."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from vmtune.answering.belief import Belief
from vmtune.answering.detected import EARLIER, LATER
from vmtune.answering.joins import possible_joins, ranks_within
from vmtune.answering.realness import OBJECT_SECONDS, reach_of
from vmtune.arrays import NONE, Floats, Ints
from vmtune.linking.network import log_odds_of_rows
from vmtune.quality.reference import SHOWN_CHANCE
from vmtune.scene.answers import Question

CUT_WORTH, FALSE_WORTH, HIDDEN_WORTH = 0.5, 0.4, 0.3
"""What cutting off a box, removing a false one and showing a hidden one gain, beside giving one its right id."""
UNCAUGHT = 0.4
"""The share of wrong answers that no check will catch."""
LEAST_DOUBT = 0.015
UNCLEAR = 0.1
"""A question on a box that left the person unsure is worth so much less."""
RISK_COST, SECOND_COST = 0.6, 0.02
"""The clarity that a box must gain to be shown in place of one nearer to the doubtful link."""


class Candidate(NamedTuple):
    worth: float
    question: Question
    concerns: frozenset[tuple[str, int]] = frozenset()
    """Two questions with a concern in common would tell much the same."""


def question_on(belief: Belief, *tracklets: int) -> Question:
    boxes, rows = belief.prior.reference.likeliest, np.sort(belief.prior.tracklets.clearest[[*tracklets]])
    shown = tuple(map(tuple, boxes.boxes[rows].round(1).clip([-np.inf, -np.inf, 0.1, 0.1]).tolist()))
    return Question("same" if tracklets[1:] else "real", tuple(boxes.frames[rows].tolist()), shown)


def joins(belief: Belief, count: int) -> Iterator[Candidate]:
    """Does an object go on under another id?"""
    found = possible_joins(belief.prior.tracklets, belief.chains, belief.sizes, belief.same)
    chances = scipy.special.expit(log_odds_of_rows(belief.prior.judges.join, found.features))
    worth = chances * found.stakes - UNCAUGHT * belief.verdicts.slip_rate * (1 - chances) * found.harms
    for row in _best(worth, count):
        yield _across(belief, worth[row], [found.earlier[row]], [found.later[row]])


def switches(belief: Belief, count: int) -> Iterator[Candidate]:
    """Does a track change its object? One question also covers the safer links that a cut here would help."""
    chains, sizes = belief.chains, belief.sizes
    before, after = chains.sums(sizes)
    stakes = np.where(chains.following == NONE, 0, np.minimum(before, after[chains.following]))
    for link in _best(chains.risk * stakes, count):
        worth, total, links = chains.risk[link] * stakes[link], chains.risk[link], [link]
        for side, neighbours in ((EARLIER, chains.preceding), (LATER, chains.following)):
            other, apart = neighbours[link], 0.0
            while other != NONE and chains.risk[other] <= chains.risk[link]:
                apart += sizes[other if side == LATER else chains.following[other]]
                if apart >= stakes[other] / 2:
                    break
                worth += chains.risk[other] * (stakes[other] - apart) * np.exp(-total)
                total += chains.risk[other]
                links = [*links, other] if side == LATER else [other, *links]
                other = neighbours[other]
        worth -= UNCAUGHT * belief.verdicts.slip_rate * np.exp(-total) * stakes[link]
        yield _across(belief, CUT_WORTH * worth, links, chains.following[links].tolist())


def doubtful_objects(belief: Belief, count: int) -> Iterator[Candidate]:
    """Is a shown track false, or a hidden one real? An answer carries over only to boxes that are no surer."""
    prior, chains, is_shown = belief.prior, belief.chains, belief.weights >= SHOWN_CHANCE
    own, reach = (
        belief.weights[prior.tracklets.clearest],
        reach_of(prior.tracklets, chains, OBJECT_SECONDS / 4),
    )
    doubt, worth = (np.minimum(own, 1 - own) + LEAST_DOUBT) * (1 - belief.settled), np.zeros(len(own))
    for side, at_stake, kept in (
        (own >= SHOWN_CHANCE, FALSE_WORTH * is_shown, reach),
        (own < SHOWN_CHANCE, HIDDEN_WORTH * (~is_shown & prior.reference.detected), reach**2),
    ):
        stakes = prior.summed(at_stake) * side
        worth += side * np.minimum(doubt * chains.around(stakes, kept), chains.around(stakes * doubt, kept))
    worth *= 1 - UNCAUGHT / 2 * belief.verdicts.slip_rate / (doubt + 1e-9)
    worth[np.isin(prior.tracklets.clearest, [*belief.verdicts.unclear])] *= UNCLEAR
    order = np.argsort(-worth * np.exp(prior.tracklets.clarity - prior.weights))
    # Where many questions are asked at once, an object's second box is the only check on its first.
    best = order[ranks_within(chains.objects[order]) < 2]
    worths = np.where(
        np.isin(best, order[ranks_within(chains.objects[order]) == 0]), worth[best], 0.9 * worth[best]
    )
    for row in _best(worths, count):
        concerns = frozenset({("object", chains.objects[best[row]])})
        yield Candidate(worths[row], question_on(belief, best[row]), concerns)


def _best(worth: Floats, count: int) -> Ints:
    rows = np.argsort(-worth)[:count]
    return rows[worth[rows] > 0]


def _across(belief: Belief, worth: float, tails: list[int], heads: list[int]) -> Candidate:
    """Ask about a box before the first of these tails and one after the last of these heads."""
    tracklets = belief.prior.tracklets
    shown = [_clearest(belief, tails[0], EARLIER), _clearest(belief, heads[-1], LATER)]
    unclear = sum(row in belief.verdicts.unclear for row in tracklets.clearest[shown])
    concerns = frozenset({*(("tail", own) for own in tails), *(("head", own) for own in heads)})
    return Candidate(
        worth * tracklets.clarity[shown].prod() ** 2 * UNCLEAR**unclear, question_on(belief, *shown), concerns
    )


def _clearest(belief: Belief, tracklet: int, side: int) -> int:
    """Near a crossing nobody can tell the objects apart, so a box a little further along the chain is shown."""
    chains, tracklets = belief.chains, belief.prior.tracklets
    neighbours, risks = (
        (chains.following, chains.risk) if side == LATER else (chains.preceding, chains.head_risk)
    )
    best, most, cost = tracklet, -np.inf, 0.0
    while tracklet != NONE and 1 - cost > most:
        merit = tracklets.clarity[tracklet] - cost - (tracklets.clearest[tracklet] in belief.verdicts.unclear)
        best, most = (tracklet, merit) if merit > most else (best, most)
        cost += RISK_COST * risks[tracklet] + SECOND_COST * belief.prior.seconds[tracklet]
        tracklet = neighbours[tracklet]
    return int(best)
