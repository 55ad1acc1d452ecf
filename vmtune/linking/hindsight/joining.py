"""Each tracklet's predecessor is chosen again, once some of its future is known."""

import numpy as np

from vmtune.arrays import NONE, Floats, Record, Vectors
from vmtune.kernels.assignment import choose_best, set_edge
from vmtune.kernels.jit import inline, inner
from vmtune.kernels.neighbours import place
from vmtune.linking.effort import Effort, effort_for
from vmtune.linking.hindsight.history import (
    History,
    box_of,
    first_row_of,
    is_free,
    is_further_back,
    join,
    latest_frame,
    link_of,
)
from vmtune.linking.hindsight.join_features import describe_join
from vmtune.linking.hindsight.runs import EARLIER, LATER, MIDDLE, fit_side, gather_looks
from vmtune.linking.measures import keep_cheapest, keep_offer, length, resize, shape_at
from vmtune.linking.motion import leeway
from vmtune.linking.network import Network, log_odds
from vmtune.linking.reach import around, find_predecessors, share_of_reach
from vmtune.linking.relinking import link_reach
from vmtune.linking.state import OFFERS
from vmtune.linking.tracklets import class_odds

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
    effort = effort_for(_sightings_among(history, first, stop))
    _lay_out_reaches(history, frame, effort)
    for row in range(first, stop):
        head = box_of(history, row)
        if head.is_head and not is_further_back(history, head.online, row, lags.reach):
            _weigh(history, network, hidden, row, effort.joins)
    _choose(history, first_row_of(history, lags.now - lags.closing), stop)


@inline
def _sightings_among(history: History, first: int, stop: int) -> int:
    """Faint boxes have rows too."""
    count = 0
    for row in range(first, stop):
        count += box_of(history, row).slot != NONE
    return count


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
def _weigh(history: History, network: Network, hidden: Vectors, row: int, most: int) -> None:
    lags, head, link, joins = history.lags[0], box_of(history, row), link_of(history, row), history.joins
    fit_side(history, LATER, row)
    first, head.is_weighed = lags.joins, True
    _list_candidates(history, row, most)
    if lags.joins > first:
        gather_looks(history, LATER, row)
    for index in range(first, lags.joins):
        pair = joins.rows[index]
        pair.earlier_row, pair.later_row = pair.earlier, row
        _take_up_tail(history, pair.earlier)
        describe_join(history, joins.named[index], pair.earlier, row)
        pair.odds = log_odds(network, joins.matrix[index], hidden)
        odds = pair.odds + BONUS - lags.link_odds
        odds += class_odds(latest_frame(history), box_of(history, pair.earlier).kind, head.kind)
        keep_offer(link, odds, pair.earlier)


@inline
def _take_up_tail(history: History, row: int) -> None:
    """In a crowd many heads weigh one tail, so its past is summed once."""
    slot = box_of(history, row).slot
    looks, kept = history.run_looks[EARLIER], history.tail_looks[slot]
    if history.tail_runs[slot].boxes and history.tail_runs[slot].row == row:
        history.runs[EARLIER] = history.tail_runs[slot]
        looks, kept = kept, looks
    else:
        fit_side(history, EARLIER, row)
        gather_looks(history, EARLIER, row)
        history.tail_runs[slot] = history.runs[EARLIER]
    for i in range(looks.shape[1]):
        kept[0, i], kept[1, i] = looks[0, i], looks[1, i]


@inner
def _lay_out_reaches(history: History, frame: int, effort: Effort) -> None:
    scene = latest_frame(history)
    reach = link_reach(scene) * share_of_reach(history.areas.search[0], effort)
    for index in range(history.lags[0].tails):
        tail = box_of(history, history.tails[index])
        gap, last = frame - tail.frame, shape_at(tail.shape)
        x, y = _carried(scene, gap) * tail.velocity[0], _carried(scene, gap) * tail.velocity[1]
        radius = reach * (0.5 + tail.worth) * leeway(scene, tail.unit, gap)
        place(history.areas.sides, index, around(last, (last[0] + x, last[1] + y, 0.0, 0.0), radius))


@inline
def _carried(scene: Record, gap: int) -> float:
    """The frames for which a rough velocity is taken to hold."""
    return gap / (1 + (gap - 1) / (3 * scene.fps))


@inner
def _list_candidates(history: History, row: int, most: int) -> None:
    """The online choice is always among them."""
    lags, head, run, scene = history.lags[0], box_of(history, row), history.runs[LATER], latest_frame(history)
    first, patience = lags.joins, (0.2 + 0.8 * run.realness / run.boxes) * lags.fps
    if head.online != NONE and is_free(history, head.online):
        lags.joins = keep_cheapest(history.joins.rows, first, first, most, head.online, -np.inf)
    shape, back = shape_at(head.shape), -_carried(scene, lags.reach) * (1 - history.areas.search[0].narrowed)
    origin = shape[0] + back * run.rate[MIDDLE, 0], shape[1] + back * run.rate[MIDDLE, 1], 0.0, 0.0
    found = find_predecessors(history.areas, lags.tails, around(shape, origin, 0.0))
    for index in history.areas.near[:found]:
        earlier = history.tails[index]
        tail = box_of(history, earlier)
        gap = head.frame - tail.frame
        is_late = gap > 1 + (1 + 6 * tail.worth) * patience
        if earlier == head.online or is_late or abs(tail.shape[3] - shape[3]) > 1.3:
            continue
        x, y, carried = shape[0] - tail.shape[0], shape[1] - tail.shape[1], _carried(scene, gap)
        apart = min(
            length(x - carried * tail.velocity[0], y - carried * tail.velocity[1]),
            length(x - carried * run.rate[MIDDLE, 0], y - carried * run.rate[MIDDLE, 1]),
            length(x, y) + 0.2 * tail.unit,
        )
        cost = apart / leeway(scene, tail.unit, gap) + resize(shape_at(tail.shape), shape)
        if cost < link_reach(scene) * (0.5 + tail.worth):
            rival = link_of(history, earlier).next
            cost += 0.5 * (rival != NONE and box_of(history, rival).frame < head.frame) - tail.worth
            lags.joins = keep_cheapest(history.joins.rows, first, lags.joins, most, earlier, cost)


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
    for row in range(first, stop):
        _forget_sums_if_relinked(history, row)
    for row in range(stop, first_row_of(history, history.lags[0].now + 1)):
        tail = box_of(history, row).online
        is_near = tail != NONE and not is_further_back(history, tail, row, history.lags[0].parting)
        if is_near and link_of(history, row).previous == NONE and link_of(history, tail).next == NONE:
            join(history, tail, row)


@inline
def _forget_sums_if_relinked(history: History, row: int) -> None:
    """A head's new predecessor changes the past of each tail that follows it."""
    head = box_of(history, row)
    if head.is_weighed and head.joined != link_of(history, row).previous:
        head.joined = link_of(history, row).previous
        while row != NONE and box_of(history, row).frame < history.lags[0].now - history.lags[0].weighing:
            history.tail_runs[box_of(history, row).slot].boxes = 0
            row = link_of(history, row).next


def link_doubts(history: History) -> Floats:
    """For each row of a clip whose links were all kept, the chance that its predecessor is wrong."""
    links = history.links[: history.frames["stop_row"].max()]
    heads, offers = np.nonzero(links["offer_row"] != NONE)
    tails = links["offer_row"][heads, offers]
    odds = np.exp((links["offer_odds"][heads, offers] - BONUS + history.lags["link_odds"]).clip(None, 30))
    rivals = np.bincount(heads, odds)[heads] + np.bincount(tails, odds)[tails] - 2 * odds
    is_chosen = links["previous"][heads] == tails
    return np.bincount(heads, is_chosen * (1 + rivals) / (1 + rivals + odds), len(links)).astype(float)
