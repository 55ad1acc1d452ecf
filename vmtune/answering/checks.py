"""People slip, so an answer that changed much and came as a surprise is asked for again, of other boxes."""

from collections.abc import Iterator

import numpy as np

from vmtune.answering.belief import Belief
from vmtune.answering.candidates import Candidate, question_on
from vmtune.answering.realness import OBJECT_SECONDS, reach_of
from vmtune.answering.verdicts import SETTLED
from vmtune.arrays import NONE
from vmtune.quality.reference import SHOWN_CHANCE

CHECK_WORTH = 2.0
"""A wrong answer also misleads later questions, and an undone one costs none."""
USUAL_JOIN = 0.25
"""The share of joins that are confirmed."""
NEIGHBOURS, NEIGHBOUR_RISK, NEIGHBOUR_CLARITY = 3, 0.02, 0.85


def checks(belief: Belief) -> Iterator[Candidate]:
    prior, chains, slip_rate = belief.prior, belief.chains, belief.verdicts.slip_rate
    before, after = chains.sums(belief.sizes)
    flipped = prior.summed((belief.weights >= SHOWN_CHANCE) != prior.reference.shown)
    flipped = chains.around(flipped, reach_of(prior.tracklets, chains, OBJECT_SECONDS))
    for ballot in (own for own in belief.verdicts.ballots if own.standing and len(own.votes) < SETTLED):
        _, rows, value = ballot.standing[-1]
        nodes, lead = prior.tracklets.of_row[[*rows]].tolist(), ballot.lead
        if not rows or NONE in nodes:
            continue
        if len(nodes) == 1:
            chance = prior.weights[nodes[0]] if value else 1 - prior.weights[nodes[0]]
            stake = flipped[nodes[0]] / 2 * (chance < 0.5)
            lead += sum(other != nodes[0] for other in _neighbours(belief, rows[0]) if other in belief.real)
        else:
            was_same = prior.tracklets.track[nodes[0]] == prior.tracklets.track[nodes[1]]
            chance = USUAL_JOIN if value else -np.expm1(-prior.risk_between(*nodes))
            stake = min(before[nodes[0]], after[nodes[1]]) * (was_same != value)
        if stake:
            odds = slip_rate**lead * (1 - chance) / (chance + 1e-3)
            shown = (_stand_in(belief, row) for row in rows)
            yield Candidate(CHECK_WORTH * stake * odds / (1 + odds), question_on(belief, *shown))


def _neighbours(belief: Belief, row: int) -> list[int]:
    prior, rows, tracklet = belief.prior, belief.prior.tracklets.clearest, belief.prior.tracklets.of_row[row]
    return [
        other
        for other in range(max(tracklet - NEIGHBOURS, 0), min(tracklet + NEIGHBOURS + 1, len(rows)))
        if prior.risk_between(other, tracklet) < NEIGHBOUR_RISK and prior.are_alike((row,), (rows[other],))
    ]


def _stand_in(belief: Belief, row: int) -> int:
    """The clearest tracklet near a box that has not been judged, or else the box's own."""
    tracklets, tracklet = belief.prior.tracklets, int(belief.prior.tracklets.of_row[row])
    others = [
        other
        for other in _neighbours(belief, row)
        if other != tracklet
        and other not in belief.real
        and tracklets.clarity[other] > NEIGHBOUR_CLARITY * tracklets.clarity[tracklet]
        and tracklets.clearest[other] not in belief.verdicts.unclear
    ]
    return max(others, key=tracklets.clarity.__getitem__, default=tracklet)
