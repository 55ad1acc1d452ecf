"""The one pass over the boxes that every metric shares: which labels and tracks overlap, and how much."""

from typing import NamedTuple

import numpy as np

from vmtune.arrays import NONE, Flags, Floats, Indices, Ints, Record, Records
from vmtune.kernels.assignment import COLUMN, EDGE, choose_best, set_edge
from vmtune.kernels.geometry import EPS, area, box_at, core, corners, intersection, iou
from vmtune.kernels.jit import inline, inner, kernel, routine
from vmtune.kernels.neighbours import Sides, about_touching, empty_sides, lay_out, placed, widest_frame
from vmtune.metrics.matching import MATCH, break_preprocessing_tie
from vmtune.scene import Labels, Role, Tracks

PAIR = np.dtype([("label", "u4"), ("track", "u4"), ("link", "u4"), ("iou", "f8")], align=True)
LINK = np.dtype([("label", "i4"), ("track", "i4"), ("next", "i4"), ("successor", "i4")])
SCORED, DISTRACTOR, REGION = int(Role.SCORED), int(Role.DISTRACTOR), int(Role.REGION)


class Side(NamedTuple):
    """The labels or the tracks."""

    start: Ints
    identity: Ints
    weight: Floats  # of each row; 0 where preprocessing leaves it out
    size: Floats  # total weight of each identity


class Overlaps(NamedTuple):
    labels: Side
    tracks: Side
    start: Ints  # frame f owns pairs[start[f]:start[f + 1]]
    pairs: Records  # a label row and a track row that both count, grouped by the track row
    links: Records  # each label identity and track identity that some pair joins
    last_link: Ints  # of each track identity; its other links follow by `next`
    widest: int  # most rows of either side in one frame


def find_overlaps(labels: Labels, tracks: Tracks, least_iou: float = 0.0) -> Overlaps:
    """Apply the benchmarks' preprocessing and list the pairs. CLEAR and Identity need none under 0.5."""
    if labels.length != tracks.length:
        raise ValueError(f"labels of {labels.length} frames cannot score tracks of {tracks.length}")
    truth = (labels.start, labels.boxes, labels.roles, float(labels.min_height))
    label_side = Side(labels.start, labels.identity, labels.scored_weights, labels.scored_sizes)
    track_side = Side(tracks.start, tracks.identity, np.empty(len(tracks)), np.zeros(len(tracks.ids)))
    return Overlaps(
        label_side, track_side, *_find(truth, label_side, track_side, tracks.boxes, least_iou - EPS)
    )


def side_of(rows: Tracks, weight: Floats) -> Side:
    return Side(rows.start, rows.identity, weight, rows.sums(weight))


@kernel
def _find(
    truth: Record, labels: Side, tracks: Side, boxes: Floats, least: float
) -> tuple[Ints, Records, Records, Ints, int]:
    """It also fills in the tracks' weights and sizes. Each call into NumPy would make a trial wait for the GIL."""
    widest = max(widest_frame(labels.start), widest_frame(tracks.start))
    pair_start, pairs, counted = _pair_boxes(truth, tracks.start, boxes, least, widest)
    for row in range(len(boxes)):
        tracks.weight[row] = counted[row]
        tracks.size[tracks.identity[row]] += counted[row]
    links, last_link = _link_identities(pairs, labels.identity, tracks.identity, len(tracks.size))
    return pair_start, pairs, links, last_link, widest


@routine
def _pair_boxes(
    truth: Record, start: Ints, boxes: Floats, least: float, widest: int
) -> tuple[Ints, Records, Flags]:
    label_start, _, roles, _ = truth
    pair_start, counted = np.zeros(len(start), np.int64), np.ones(len(boxes), np.bool_)
    pairs, count = np.empty((2 if least > 0 else 6) * len(boxes) + widest**2, PAIR), 0
    edges, columns, near = np.empty(widest**2, EDGE), np.empty(widest, COLUMN), np.empty(widest, np.uint32)
    sides = empty_sides(widest)
    for frame in range(len(start) - 1):
        if count + widest**2 > len(pairs):
            pairs = _doubled(pairs)
        labels, rows = (label_start[frame], label_start[frame + 1]), (start[frame], start[frame + 1])
        found, doubtful = _pair_frame(truth, labels, boxes, rows, least, pairs[count:], counted, sides, near)
        here = pairs[count : count + found]
        if doubtful:
            _drop_ignored(here, roles, labels, rows, counted, edges, columns)
        count += _keep_counted(here, roles, counted)
        pair_start[frame + 1] = count
    return pair_start, pairs[:count], counted


@routine
def _doubled(pairs: Records) -> Records:
    larger = np.empty(2 * len(pairs), PAIR)
    for i in range(len(pairs)):
        larger[i] = pairs[i]
    return larger


@inner
def _pair_frame(
    truth: Record,
    labels: tuple[int, int],
    boxes: Floats,
    rows: tuple[int, int],
    least: float,
    pairs: Records,
    counted: Flags,
    sides: Sides,
    near: Indices,
) -> tuple[int, bool]:
    """List one frame's pairs. A track that counts only if it is matched is left uncounted for now."""
    _, label_boxes, roles, min_height = truth
    found, doubtful, roles = 0, False, roles[labels[0] : labels[1]]
    lay_out(sides, label_boxes[labels[0] : labels[1]])
    for row in range(rows[0], rows[1]):
        own = corners(box_at(boxes, row))
        counted[row] = not own[3] - own[1] <= min_height + EPS
        for k in range(about_touching(sides, len(roles), core(own, min(least, MATCH)), near)):
            role, other = roles[near[k]], placed(sides, near[k])
            overlap = iou(other, own)
            if role == REGION:
                if area(own) > EPS and intersection(own, other) / area(own) > 0.5 + EPS:
                    counted[row] = False
            elif overlap >= least and overlap > 0:
                pair = pairs[np.uint64(found)]
                pair.label, pair.track, pair.iou = labels[0] + near[k], row, overlap
                found += 1
                doubtful |= (role == DISTRACTOR) & (overlap >= MATCH)
        doubtful |= not counted[row]
    return found, doubtful


@routine
def _drop_ignored(
    pairs: Records,
    roles: Ints,
    labels: tuple[int, int],
    rows: tuple[int, int],
    counted: Flags,
    edges: Records,
    columns: Records,
) -> None:
    """Match against labels of every role: a track counts if its match is no distractor."""
    count = 0
    for pair in pairs:
        if pair.iou >= MATCH:
            set_edge(edges[count], pair.track - rows[0], pair.label - labels[0], pair.iou)
            count += 1
    if choose_best(edges[:count], columns):
        break_preprocessing_tie(edges[:count], roles[labels[0] : labels[1]], rows[1] - rows[0])
    for edge in edges[:count]:
        if edge.chosen:
            counted[rows[0] + edge.row] = roles[labels[0] + edge.column] != DISTRACTOR


@inline
def _keep_counted(pairs: Records, roles: Ints, counted: Flags) -> int:
    kept = 0
    for pair in pairs:
        if roles[pair.label] == SCORED and counted[pair.track]:
            pairs[kept] = pair
            kept += 1
    return kept


@routine
def _link_identities(
    pairs: Records, label_identity: Ints, track_identity: Ints, tracks: int
) -> tuple[Records, Ints]:
    """Number the pairs of identities that meet. A table of all of them would be quadratic in the footage."""
    links, last_link, count = np.empty(len(pairs), LINK), np.full(tracks, NONE), 0
    link = NONE
    for pair in pairs:
        label, track, before = label_identity[pair.label], track_identity[pair.track], link
        # Pairs mostly come in the order of the frame before, which spares the search.
        link = NONE if before == NONE else links[before].successor
        if link == NONE or links[link].label != label or links[link].track != track:
            link = last_link[track]
            while link != NONE and links[link].label != label:
                link = links[link].next
            if link == NONE:
                new = links[count]
                new.label, new.track, new.next, new.successor = label, track, last_link[track], NONE
                last_link[track] = link = count
                count += 1
            if before != NONE:
                links[before].successor = link
        pair.link = link
    return links[:count], last_link
