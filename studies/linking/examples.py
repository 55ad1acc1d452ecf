"""The decisions that the engine meets in a labelled scene, with the right answers."""

import numpy as np
from numba import njit
from numpy.random import Generator
from scipy.stats import rankdata

from studies.linking.losses import Choices, Placings
from vmtune.arrays import NONE, Flags, Floats, Ints, Vectors
from vmtune.linking.calibration import Calibration
from vmtune.linking.engine import Linker, Policy
from vmtune.linking.frames import Frames
from vmtune.linking.matching import is_lasting_match, matched_labels
from vmtune.linking.network import Networks
from vmtune.linking.state import Table
from vmtune.scene import Labels, Role, Scene

RECALL = 2.0
"""The seconds over which an id comes to belong to the object that it is shown on."""
WARM_SHARE = 0.5
"""Of the passes, which start from a stored calibration as a tuned config does."""
CLEARLY_NOT = -5.5
STEPS, LINKS, SHOWS = 1200, 3000, 2000
"""About how many decisions of each kind one pass over a scene gives."""


class Decisions:
    """One of the engine's tables, frame after frame."""

    def __init__(self) -> None:
        self._rows: list[bytes] = []  # NumPy is slow to join many arrays of records
        self._features: list[Vectors] = []

    def add(self, table: Table, count: int) -> None:
        self._dtype = table.rows.dtype
        self._rows.append(table.rows[:count].tobytes())
        self._features.append(table.matrix[:count].copy())

    def joined(self) -> tuple[np.ndarray, Vectors]:
        return np.frombuffer(b"".join(self._rows), self._dtype), np.concatenate(self._features)

    def start(self) -> Ints:
        return np.cumsum([0, *map(len, self._features)])


def true_objects(scene: Scene) -> Ints:
    found, labels = scene.detections, scene.require_labels()
    label = matched_labels(labels, found.start, found.boxes, 0.35, 0.6 * rankdata(found.scores) / len(found))
    return np.where(label == NONE, NONE, labels.identity[label])


def decisions(
    scene: Scene, networks: Networks, random: Generator
) -> tuple[Choices, Choices, Choices, Placings]:
    """Track the scene with these networks, so that the next ones learn from their mistakes."""
    linker, whole = Linker(networks, scene.fps, Policy()), Frames.of(scene)
    if random.random() < WARM_SHARE:
        linker.link(whole)
        linker = Linker(networks, scene.fps, Policy(), Calibration.of(linker.state.calibration))
    tables = [Decisions() for _ in range(3)]
    serials = np.zeros(len(scene.detections), int)
    for frame in range(scene.length):
        linker.link(whole._replace(start=whole.start[frame : frame + 2]))
        state = linker.state
        for kept, name in zip(tables, ("steps", "links", "shows")):
            kept.add(getattr(state, name), state.clock[0][name])
        seen = state.sightings[: state.clock[0]["sightings"]]
        serials[whole.start[frame] + seen["row"]] = state.tracklets["serial"][seen["tracklet"]]
    steps, links, shows = (kept.joined() for kept in tables)
    own = true_objects(scene)
    followed = _followed(own, serials, max(2, round(0.3 * scene.fps)))
    start = tables[2].start()
    ids = np.zeros(len(own), int)
    seen = shows[0][shows[0]["sighting"] != NONE]
    ids[seen["row"]] = seen["lineage"]
    worth = _worth(links[0], followed, own, ids, scene.detections.frames, 1 / (RECALL * scene.fps))
    return (
        _pair_choices(*steps, followed, own, np.zeros(len(steps[0])), STEPS, random),
        _pair_choices(*links, followed, followed, worth, LINKS, random),
        show_choices(*shows, start, scene.require_labels(), followed, random),
        placings(*shows, start, scene.require_labels(), followed, random),
    )


@njit(cache=True)
def _followed(own: Ints, serials: Ints, patience: int) -> Ints:
    """The object that each box's tracklet was last on, unless that was over `patience` boxes ago."""
    followed, latest, since = own.copy(), np.full(serials.max() + 1, NONE), np.zeros(serials.max() + 1)
    for row, serial in enumerate(serials):
        since[serial] += 1
        if own[row] != NONE:
            latest[serial], since[serial] = own[row], 0
        followed[row] = latest[serial] if since[serial] <= patience else NONE
    return followed


@njit(cache=True)
def _worth(pairs: np.ndarray, followed: Ints, own: Ints, ids: Ints, frames: Ints, fading: float) -> Floats:
    """How much each candidate's id has lately been shown on the later tracklet's object."""
    latest, worth, row = {(0, 0): (0.0, 0)}, np.zeros(len(pairs)), 0
    for index, pair in enumerate(pairs):
        while frames[row] < frames[pair.later_row]:
            if own[row] != NONE and ids[row]:
                shown, updated = latest.get((ids[row], own[row]), (0.0, 0))
                latest[ids[row], own[row]] = 1 + shown * np.exp(fading * (updated - frames[row])), frames[row]
            row += 1
        shown, updated = latest.get((pair.lineage, followed[pair.later_row]), (0.0, 0))
        worth[index] = shown * np.exp(fading * (updated - frames[row]) / 4)
    return worth


def _pair_choices(
    pairs: np.ndarray,
    features: Vectors,
    before: Ints,
    after: Ints,
    worth: Floats,
    count: int,
    random: Generator,
) -> Choices:
    earlier, later = before[pairs["earlier_row"]], after[pairs["later_row"]]
    group = np.unique(pairs["later_row"], return_inverse=True)[1]
    is_same, longest = (earlier == later) & (later != NONE), np.full(group.max(initial=0) + 1, NONE)
    most = np.zeros(len(longest))
    np.maximum.at(most, group, worth)
    is_home = (worth == most[group]) & (worth > 2)
    standing = pairs["standing"].astype(int) + 10**6 * is_home * (1 + is_same)
    is_same |= is_home
    np.maximum.at(longest, group[is_same], standing[is_same])
    # An object belongs to its longest track. The earlier parts of that track are neither right nor wrong.
    is_right = np.where(longest[group] == NONE, earlier == NONE, is_same & (standing == longest[group]))
    is_wrong = ~is_same | (standing < 0.3 * longest[group])
    verdicts = is_right, is_wrong, longest[group] == NONE, later != NONE
    return sampled_choices(pairs, features, *verdicts, count, random)


def sampled_choices(
    pairs: np.ndarray,
    features: Vectors,
    is_right: Flags,
    is_wrong: Flags,
    is_new: Flags,
    is_real: Flags,
    count: int,
    random: Generator,
) -> Choices:
    """`is_new` and `is_real` are said of each pair's later side. Those neither right nor wrong are left out."""
    group = np.unique(pairs["later_row"], return_inverse=True)[1]
    is_clear = (pairs["odds"] < CLEARLY_NOT) & (
        random.random(len(pairs)) < 0.9
    )  # most rows, and they teach little
    is_clear[np.unique(group, return_index=True)[1]] = False
    rows = np.flatnonzero(is_right | (is_wrong & ~is_clear))
    rows = rows[np.argsort(group[rows], kind="stable")]
    first, group = np.unique(group[rows], return_index=True, return_inverse=True)[1:]
    is_right, odds = is_right[rows], np.exp(pairs["odds"][rows].clip(-30, 30))
    sizes = np.bincount(group)
    none_is_right = is_new[rows[first]]
    chance = (np.bincount(group, odds * is_right) + none_is_right) / (np.bincount(group, odds) + 1)
    interest = (0.1 + np.sqrt(np.abs(1 - chance))) * np.where(is_real[rows[first]], 1, 0.3)
    return Choices(features[rows], is_right, sizes, none_is_right, chance).sampled(interest, count, random)


def show_choices(
    shown: np.ndarray, features: Vectors, start: Ints, labels: Labels, followed: Ints, random: Generator
) -> Choices:
    boxes, is_seen = (
        np.hstack([shown["box"][:, :2], shown["box"][:, 2:] - shown["box"][:, :2]]),
        shown["sighting"] != NONE,
    )
    only = np.where(is_seen, NONE, _own_objects(shown, followed))
    label = matched_labels(labels, start, boxes, 0.5, is_seen + 0.2 * np.log(shown["standing"]), only)
    rows = (label == NONE) | (labels.roles[label] == Role.SCORED)
    is_right = is_lasting_match(labels, label, shown["lineage"])[rows]
    chance = 1 / (1 + np.exp(-shown["odds"][rows].clip(-30, 30)))
    choices = Choices(features[rows], is_right, np.ones(rows.sum(), int), ~is_right, chance)
    return choices.sampled(0.15 + np.sqrt(np.abs(is_right - chance)), SHOWS, random)


def placings(
    shown: np.ndarray, features: Vectors, start: Ints, labels: Labels, followed: Ints, random: Generator
) -> Placings:
    sizes = np.exp(shown["shape"][:, 2:])
    boxes = np.hstack([shown["shape"][:, :2] - sizes / 2, sizes])
    label = matched_labels(
        labels, start, boxes, 0.2, shown["sighting"] != NONE, _own_objects(shown, followed)
    )
    rows = random.permutation(np.flatnonzero((label != NONE) & (shown["odds"] > -1.5)))[:SHOWS]
    true = labels.boxes[label[rows]]
    scale = np.hstack([sizes[rows], np.ones((len(rows), 2))])
    targets = (np.hstack([true[:, :2] + true[:, 2:] / 2, np.log(true[:, 2:])]) - shown["shape"][rows]) / scale
    return Placings(features[rows], shown["choices"][rows] / scale[:, None], targets)


def _own_objects(shown: np.ndarray, followed: Ints) -> Ints:
    """The object that each track is on. One that is on none gets a number that no object has."""
    return np.where(followed[shown["row"]] == NONE, NONE - 1, followed[shown["row"]])
