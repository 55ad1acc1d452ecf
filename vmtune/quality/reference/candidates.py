"""Pairs of pieces that might continue each other, and what speaks for each."""

from dataclasses import dataclass, field, replace

import numpy as np

from vmtune.arrays import NONE, Floats, Ints, Vectors
from vmtune.kernels.jit import kernel
from vmtune.quality.reference.calibration import Calibration
from vmtune.quality.reference.looks import likeness_of, unit, weighted_sums
from vmtune.quality.reference.motion import beliefs, disagreement, scale_of
from vmtune.quality.reference.network import Features
from vmtune.quality.reference.pieces import Pieces

NEAREST = 6
LEAVING_SECONDS = 0.5


@dataclass(frozen=True, eq=False)
class Candidates:
    pieces: Pieces
    earlier: Ints
    later: Ints
    first: Ints
    """Each piece's first frame."""
    last: Ints
    motion: Features = field(default_factory=dict)
    looks: Features | None = None

    def rival_odds(self, odds: Floats) -> tuple[Floats, Floats]:
        """For each pair, the odds of the others that want its earlier piece's end, and its later one's start."""
        a, b, first, last = self.earlier, self.later, self.first, self.last
        return _rival_odds(a, odds, first[b], last[b]), _rival_odds(b, odds, -last[a], -first[a])

    def leads(self, name: str, log_odds: Floats) -> Features:
        """How far a sign puts each pair ahead of its rivals."""
        rivals = self.rival_odds(np.exp(log_odds))
        return _both(f"{name}_lead", *(np.tanh((log_odds - np.log(odds + 1e-5)) / 6) for odds in rivals))


def _rival_odds(end: Ints, odds: Floats, begins: Ints, finishes: Ints) -> Floats:
    """The odds of the other pieces that want the same end. One that could come afterwards is no rival."""
    span = 2 * (np.abs(begins).max(initial=0) + np.abs(finishes).max(initial=0) + 1)
    order = np.argsort(end * span + begins)
    keys, running = (end * span + begins)[order], np.concatenate([[0], np.cumsum(odds[order])])
    low, high = (
        np.searchsorted(keys, end * span - span // 2),
        np.searchsorted(keys, end * span + finishes, "right"),
    )
    return np.maximum(running[high] - running[low] - odds, 0)


def find_candidates(known: Calibration, pieces: Pieces, max_gap: int) -> Candidates:
    first, last = known.evidence.frames[pieces.heads], known.evidence.frames[pieces.tails]
    ends, by_first = (known.shape[pieces.tails], known.shape[pieces.heads]), np.argsort(first, kind="stable")
    nearest = _nearest_heads(*ends, first, last, pieces.sizes, by_first, max_gap, float(known.evidence.fps))
    a, place = np.nonzero(nearest != NONE)
    b, classes = nearest[a, place], known.evidence.classes[pieces.heads]
    a, b = np.compress(classes[a] == classes[b], [a, b], axis=1)
    pairs = Candidates(pieces, a, b, first, last)
    motion, looks = _motion_features(known, pieces, a, b), _look_features(known, pieces, a, b)
    fit = -1.5 * (motion["across"] + motion["down"]) - motion["height"] - motion["pace"] - motion["spread"]
    motion |= pairs.leads("motion", fit - motion["missed"] / 2 + motion["least_boxes"].clip(max=3) / 2)
    if looks:
        looks |= pairs.leads("look", 10 * looks["whole"])
    return replace(pairs, motion=motion, looks=looks)


def _motion_features(known: Calibration, pieces: Pieces, a: Ints, b: Ints) -> Features:
    evidence, dynamics, fps = known.evidence, known.dynamics, known.evidence.fps
    first, last = evidence.frames[pieces.heads], evidence.frames[pieces.tails]
    along = evidence.frames[pieces.rows] / fps, known.shape[pieces.rows], known.noise[pieces.rows]
    tails = beliefs(pieces, *along, dynamics, pieces.start[1:] - 1, 1)
    heads = beliefs(pieces, *along, dynamics, pieces.start[:-1], -1)
    leaving = evidence.margin(evidence.shape[pieces.tails] + LEAVING_SECONDS * tails.velocity)
    entering = evidence.margin(evidence.shape[pieces.heads] - LEAVING_SECONDS * heads.velocity)
    density, strength = pieces.sizes / (last - first + 1), pieces.mean(evidence.strength[pieces.rows])

    tail, head, gap = tails.take(a), heads.take(b), (first[b] - last[a]) / fps
    units = scale_of((tail.value + head.value) / 2) ** 2
    place, pace, spread = disagreement(tail.after(gap, dynamics.turn * units), head, dynamics.noise * units)
    step = (head.value - tail.value) ** 2 / units
    return {
        "gap": np.log(np.maximum(gap, 0) + 0.03),
        "missed": np.log(np.maximum(gap * fps, 1)),
        "overlapping": np.log1p(np.maximum(1 - gap * fps, 0)),
        **_both("boxes", np.log(pieces.sizes[a]), np.log(pieces.sizes[b])),
        **_both("density", density[a], density[b]),
        **_both("strength", strength[a], strength[b]),
        **_both("end_strength", evidence.strength[pieces.tails][a], evidence.strength[pieces.heads][b]),
        **_both("margin", leaving[a], entering[b]),
        **dict(zip(("across", "down", "width", "height"), np.log1p(place).T)),
        "pace": np.log1p(pace[:, 0] + pace[:, 1]),
        "spread": np.log(spread[:, 0] * spread[:, 1] / (units[:, 0] * units[:, 1])) / 2,
        "apart": np.log(0.1 + np.sqrt(step[:, 0] + step[:, 1])),
        "growth": np.log(0.1 + np.sqrt(step[:, 3])),
    }


def _both(name: str, a: Floats, b: Floats) -> Features:
    """Time may as well run backwards, so features do not say which piece is which."""
    return {f"least_{name}": np.minimum(a, b), f"most_{name}": np.maximum(a, b)}


def _look_features(known: Calibration, pieces: Pieces, a: Ints, b: Ints) -> Features | None:
    if known.vectors is None:
        return None
    vectors, evidence = known.vectors, known.evidence
    times, trust = evidence.frames[pieces.rows] / evidence.fps, 0.2 + evidence.strength[pieces.rows]
    owner = np.full(len(vectors), NONE)
    owner[pieces.rows] = pieces.owner
    others = np.array([owner[rows] for rows in known.strangers])
    others = others[:, others.min(axis=0) != NONE]

    def mean_look(end: Ints, seconds: float) -> Vectors:
        weights = trust * np.exp(-np.minimum(np.abs(times - times[end][pieces.owner]) / seconds, 30))
        return unit(weighted_sums(vectors, pieces.rows, pieces.start[:-1], pieces.start[1:], weights))

    features = {}
    for name, seconds in (("ends", 0.7), ("whole", 10.0)):
        tail, head = mean_look(pieces.start[1:] - 1, seconds), mean_look(pieces.start[:-1], seconds)
        unlike = np.append(likeness_of(tail, others[0], head, others[1]), 0.0)
        above = likeness_of(tail, a, head, b) - np.median(unlike)
        features[name], features[f"{name}_rarity"] = (
            above / (1.001 - np.median(unlike)),
            above / (unlike.std() + 1e-3),
        )
    return features


@kernel
def _nearest_heads(
    tails: Floats,
    heads: Floats,
    first: Ints,
    last: Ints,
    sizes: Ints,
    by_first: Ints,
    max_gap: int,
    fps: float,
) -> Ints:
    """For each piece, the few that start soon after its end and nearest to it."""
    nearest, distances = np.full((len(tails), NEAREST), NONE), np.empty(NEAREST)
    overlap = min(max_gap - 1, int(0.5 * fps))
    for a in range(len(tails)):
        place, high = 0, len(by_first)
        while place < high:
            middle = (place + high) // 2
            place, high = (
                (middle + 1, high) if first[by_first[middle]] <= last[a] - overlap else (place, middle)
            )
        scale, found = np.exp(-max(tails[a, 2], tails[a, 3])), 0
        while place < len(by_first) and first[by_first[place]] <= last[a] + max_gap:
            b = by_first[place]
            place += 1
            gap, growth = (first[b] - last[a]) / fps, abs(heads[b, 3] - tails[a, 3])
            apart = scale * np.sqrt((heads[b, 0] - tails[a, 0]) ** 2 + (heads[b, 1] - tails[a, 1]) ** 2)
            in_order = first[b] > first[a] and last[b] > last[a]
            worth_it = gap * fps <= 2 + 0.2 * fps + 12 * (min(sizes[a], sizes[b]) - 1)
            if (
                in_order
                and worth_it
                and apart < 0.7 + 4 * np.sqrt(abs(gap))
                and growth < 0.7 + 0.3 * abs(gap)
            ):
                distance = (apart + growth) / (0.5 + abs(gap)) + 0.3 * abs(gap) + 1 / np.sqrt(sizes[b])
                slot = min(found, NEAREST - 1)
                if found < NEAREST or distance < distances[slot]:
                    while slot > 0 and distances[slot - 1] > distance:
                        distances[slot], nearest[a, slot] = distances[slot - 1], nearest[a, slot - 1]
                        slot -= 1
                    distances[slot], nearest[a, slot] = distance, b
                    found += 1
    return nearest
