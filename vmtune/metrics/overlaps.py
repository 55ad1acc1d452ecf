"""The one pass over the boxes that every metric shares: which labels and tracks overlap, and how much."""

from typing import NamedTuple

import numpy as np

from vmtune.arrays import NONE, Flags, Floats, Ints, Record, Records
from vmtune.kernels.assignment import COLUMN, EDGE, choose_best, set_edge
from vmtune.kernels.geometry import EPS, area, box_at, core, corners, intersection, iou
from vmtune.kernels.jit import inline, inner, kernel, routine
from vmtune.kernels.neighbours import Sides, about_touching, empty_sides, lay_out, placed, widest_frame
from vmtune.metrics.matching import MATCH, break_preprocessing_tie
from vmtune.scene import Labels, Role, Tracks

PAIR = np.dtype([("label", "u4"), ("track", "u4"), ("link", "u4"), ("iou", "f8")], align=True)
LINK = np.dtype([("label", "i4"), ("track", "i4"), ("next", "i4")])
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
    links, last_link = _link_identities(pairs, labels.identity, tracks.identity, len(tracks.size), widest)
    return pair_start, pairs, links, last_link, widest


@routine
def _pair_boxes(
    truth: Record, start: Ints, boxes: Floats, least: float, widest: int
) -> tuple[Ints, Records, Flags]:
    label_start, _, roles, _ = truth
    pair_start, counted = np.zeros(len(start), np.int64), np.ones(len(boxes), np.bool_)
    pairs, count = np.empty((2 if least > 0 else 6) * len(boxes) + widest**2, PAIR), 0
    edges, columns, near = np.empty(widest**2, EDGE), np.empty(widest, COLUMN), np.empty(widest, np.int64)
    sides = empty_sides(widest)
    for frame in range(len(start) - 1):
        if count + widest**2 > len(pairs):
            pairs = _doubled(pairs)
        labels, rows = (label_start[frame], label_start[frame + 1]), (start[frame], start[frame + 1])
        found, matches, doubtful = _pair_frame(
            truth, labels, boxes, rows, least, pairs[count:], edges, counted, sides, near
        )
        if doubtful:
            _drop_ignored(edges[:matches], columns, roles[labels[0] : labels[1]], counted[rows[0] : rows[1]])
            found = _keep_counted(pairs[count : count + found], counted)
        count += found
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
    edges: Records,
    counted: Flags,
    sides: Sides,
    near: Ints,
) -> tuple[int, int, bool]:
    """List a frame's pairs with scored labels, and in `edges` its possible matches with labels of every role.

    A track that counts only if it is matched is left uncounted for now.
    """
    _, label_boxes, roles, min_height = truth
    found, matches, doubtful, roles = 0, 0, False, roles[labels[0] : labels[1]]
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
            else:  # both are written and then perhaps kept, since a branch could not be predicted
                pair = pairs[found]
                pair.label, pair.track, pair.iou = labels[0] + near[k], row, overlap
                found += (role == SCORED) & (overlap >= least) & (overlap > 0)
                set_edge(edges[matches], row - rows[0], near[k], overlap)
                matches += overlap >= MATCH
                doubtful |= (role == DISTRACTOR) & (overlap >= MATCH)
        doubtful |= not counted[row]
    return found, matches, doubtful


@routine
def _drop_ignored(edges: Records, columns: Records, roles: Ints, counted: Flags) -> None:
    """A track that is matched counts if its label is no distractor."""
    if choose_best(edges, columns):
        break_preprocessing_tie(edges, roles, len(counted))
    for edge in edges:
        if edge.chosen:
            counted[edge.row] = roles[edge.column] != DISTRACTOR


@inline
def _keep_counted(pairs: Records, counted: Flags) -> int:
    kept = 0
    for pair in pairs:
        if counted[pair.track]:
            pairs[kept] = pair
            kept += 1
    return kept


@routine
def _link_identities(
    pairs: Records, label_identity: Ints, track_identity: Ints, tracks: int, widest: int
) -> tuple[Records, Ints]:
    """Number the pairs of identities that meet. A table of all of them would be quadratic in the footage."""
    links, last_link, count = np.empty(len(pairs), LINK), np.full(tracks, NONE), 0
    # The links last met, by a hash of their identities, mostly spare the search. Their number is a power of 2.
    recent = np.full(128 << int(np.log2(widest + 1)), NONE, np.int32)
    for pair in pairs:
        label, track = label_identity[pair.label], track_identity[pair.track]
        cell = (label + 67 * track) & (len(recent) - 1)
        link = recent[cell]
        if link == NONE or links[link].label != label or links[link].track != track:
            link = last_link[track]
            while link != NONE and links[link].label != label:
                link = links[link].next
            if link == NONE:
                links[count].label, links[count].track, links[count].next = label, track, last_link[track]
                last_link[track] = link = count
                count += 1
            recent[cell] = link
        pair.link = link
    return links[:count], last_link
