"""Each tracklet's predecessor is chosen again, once some of its future is known."""

import numpy as np

from vmtune.arrays import NONE, Floats, Vectors
from vmtune.kernels.assignment import choose_best, set_edge
from vmtune.kernels.jit import inner
from vmtune.linking.hindsight.history import (
    History,
    box_of,
    first_row_of,
    is_free,
    join,
    latest_frame,
    link_of,
)
from vmtune.linking.hindsight.join_features import describe_join
from vmtune.linking.hindsight.runs import EARLIER, LATER, MIDDLE, fit_side, gather_looks
from vmtune.linking.measures import keep_cheapest, length, resize, shape_at
from vmtune.linking.motion import expected_distance
from vmtune.linking.network import Network, log_odds
from vmtune.linking.state import OFFERS
from vmtune.linking.tracklets import class_odds

CANDIDATES = 8
BONUS = 0.9
"""Log odds. Where links are in doubt, tracks are broken anyway, so a wrong one costs less than a missed one."""


@inner
def rejoin(history: History, network: Network, hidden: Vectors) -> None:
    lags = history.lags[0]
    frame, lags.joins = lags.now - lags.weighing, 0
    first, stop = first_row_of(history, frame), first_row_of(history, frame + 1)
    if not lags.weighing or first == stop:
        return
    _update_tails(history, first)
    for row in range(first, stop):
        head = box_of(history, row)
        is_far = head.online != NONE and (
            head.online < lags.oldest or frame - box_of(history, head.online).frame > lags.reach
        )
        if head.is_head and not is_far:
            _weigh(history, network, hidden, row)
    _choose(history, first_row_of(history, lags.now - lags.closing), stop)


@inner
def _update_tails(history: History, stop_row: int) -> None:
    lags, tails, kept = history.lags[0], history.tails, 0
    for row in tails[: lags.tails]:
        if row >= lags.oldest and is_free(history, row):
            tail = box_of(history, row)
            if lags.now - lags.weighing - tail.frame <= min(lags.reach, (1 + 6 * tail.worth) * lags.fps):
                tails[kept], kept = row, kept + 1
    for row in range(max(lags.listed, lags.oldest), stop_row):
        tail, run = box_of(history, row), history.runs[EARLIER]
        if tail.is_tail:
            fit_side(history, EARLIER, row)
            tail.velocity[0], tail.velocity[1] = run.rate[MIDDLE, 0], run.rate[MIDDLE, 1]
            tail.worth = run.realness / max(run.boxes, 4)
            tails[kept], kept = row, kept + 1
    lags.tails, lags.listed = kept, stop_row


@inner
def _weigh(history: History, network: Network, hidden: Vectors, row: int) -> None:
    lags, head, link, joins = history.lags[0], box_of(history, row), link_of(history, row), history.joins
    fit_side(history, LATER, row)
    first, head.is_weighed = lags.joins, True
    _list_candidates(history, row)
    if lags.joins > first:
        gather_looks(history, LATER, row)
    for index in range(first, lags.joins):
        pair = joins.rows[index]
        pair.earlier_row, pair.later_row = pair.earlier, row
        fit_side(history, EARLIER, pair.earlier)
        gather_looks(history, EARLIER, pair.earlier)
        describe_join(history, joins.named[index], pair.earlier, row)
        pair.odds = log_odds(network, joins.matrix[index], hidden)
        odds = pair.odds + BONUS - lags.link_odds
        odds += class_odds(latest_frame(history), box_of(history, pair.earlier).kind, head.kind)
        weakest = 0
        for offer in range(OFFERS):
            if link.offer_odds[offer] < link.offer_odds[weakest]:
                weakest = offer
        if odds > link.offer_odds[weakest]:
            link.offer_odds[weakest], link.offer_row[weakest] = odds, pair.earlier


@inner
def _list_candidates(history: History, row: int) -> None:
    lags, head, run, scene = history.lags[0], box_of(history, row), history.runs[LATER], latest_frame(history)
    first, patience = lags.joins, (0.2 + 0.8 * run.realness / run.boxes) * lags.fps
    for earlier in history.tails[: lags.tails]:
        tail = box_of(history, earlier)
        gap, cost = head.frame - tail.frame, -1.0
        if earlier != head.online:
            if abs(tail.shape[3] - head.shape[3]) > 1.3 or gap > 1 + (1 + 6 * tail.worth) * patience:
                continue
            x, y, carried = (
                head.shape[0] - tail.shape[0],
                head.shape[1] - tail.shape[1],
                gap / (1 + (gap - 1) / (3 * lags.fps)),
            )
            apart = min(
                length(x - carried * tail.velocity[0], y - carried * tail.velocity[1]),
                length(x - carried * run.rate[MIDDLE, 0], y - carried * run.rate[MIDDLE, 1]),
                length(x, y) + 0.2 * tail.unit,
            )
            cost = apart / tail.unit / (1 + 2 * expected_distance(scene, gap))
            cost += resize(shape_at(tail.shape), shape_at(head.shape))
        if cost < (2.2 + 2.5 * scene.stride) * (0.5 + tail.worth):
            rival = link_of(history, earlier).next
            cost += 0.5 * (rival != NONE and box_of(history, rival).frame < head.frame) - tail.worth
            lags.joins = keep_cheapest(history.joins.rows, first, lags.joins, CANDIDATES, earlier, cost)


@inner
def _choose(history: History, first: int, stop: int) -> None:
    """Match all open heads at once. Later ones, which have not been weighed, keep the tails that are left."""
    count, mask, oldest = 0, len(history.boxes) - 1, history.lags[0].oldest
    for row in range(first, stop):
        if box_of(history, row).is_weighed:
            link = link_of(history, row)
            for offer in range(OFFERS):
                if link.offer_odds[offer] > 0 and is_free(history, link.offer_row[offer]):
                    set_edge(
                        history.edges[count],
                        row - oldest,
                        link.offer_row[offer] & mask,
                        link.offer_odds[offer],
                    )
                    count += 1
            join(history, NONE, row)
    choose_best(history.edges[:count], history.columns)
    for edge in history.edges[:count]:
        if edge.chosen:
            join(history, oldest + ((edge.column - oldest) & mask), oldest + edge.row)
            link_of(history, oldest + edge.row).odds = edge.gain
    for row in range(stop, first_row_of(history, history.lags[0].now + 1)):
        head = box_of(history, row)
        tail = head.online
        is_near = tail >= oldest and head.frame - box_of(history, tail).frame <= history.lags[0].parting
        if is_near and link_of(history, row).previous == NONE and link_of(history, tail).next == NONE:
            join(history, tail, row)


def link_doubts(history: History) -> Floats:
    """For each row of a clip whose links were all kept, the chance that its predecessor is wrong."""
    links = history.links[: history.frames["stop_row"].max()]
    heads, offers = np.nonzero(links["offer_row"] != NONE)
    tails = links["offer_row"][heads, offers]
    odds = np.exp((links["offer_odds"][heads, offers] - BONUS + history.lags["link_odds"]).clip(None, 30))
    rivals = np.bincount(heads, odds)[heads] + np.bincount(tails, odds)[tails] - 2 * odds
    is_chosen = links["previous"][heads] == tails
    return np.bincount(heads, is_chosen * (1 + rivals) / (1 + rivals + odds), len(links)).astype(float)
