"""The decisions that the engine meets in hindsight, with the right answers."""

import numpy as np
from numba import njit
from numpy.random import Generator

from studies.linking.examples import Decisions, placings, sampled_choices, show_choices, true_objects
from studies.linking.losses import Choices, Placings
from vmtune.arrays import NONE, Floats, Ints, Vectors
from vmtune.linking.engine import Linker, Policy
from vmtune.linking.frames import Frames
from vmtune.linking.hindsight.history import History
from vmtune.linking.network import Networks
from vmtune.scene import Scene

DELAYS = (0.15, 0.4, 1.0, 1.0, 2.0, 6.0, 6.0)
JOINS = 4000
RECALL_SECONDS = (2.0, 0.25)
"""An id belongs to the object that it has long been on. A head is judged by its own first boxes."""


def hindsight_decisions(
    scene: Scene, networks: Networks, random: Generator
) -> tuple[Choices, Choices, Placings]:
    delay = max(random.choice(DELAYS), 1.01 / scene.fps)
    linker, whole = Linker(networks, scene.fps, Policy(0, 0, delay=delay)), Frames.of(scene)
    linker.history = History.empty(linker.history.lags, 0, 0, 0, len(whole.boxes))
    joins, draws, shares = Decisions(), Decisions(), []
    own, frames, reach = (
        true_objects(scene),
        scene.detections.frames,
        1 + scene.fps * np.array(RECALL_SECONDS),
    )
    for frame in range(scene.length + linker.delay):
        start = whole.start[np.minimum([frame, frame + 1], scene.length)]
        linker.link(whole._replace(start=start), is_over=frame >= scene.length)
        history, lags = linker.history, linker.history.lags[0]
        joins.add(history.joins, lags["joins"])
        shares.append(_shares(history.joins.rows[: lags["joins"]], history.links, own, frames, reach))
        if frame >= linker.delay:
            draws.add(history.draws, lags["draws"])
    drawn = *draws.joined(), draws.start(), scene.require_labels(), own, random
    return (
        _join_choices(*joins.joined(), np.concatenate(shares), random),
        show_choices(*drawn),
        placings(*drawn),
    )


@njit(cache=True)
def _shares(pairs: np.ndarray, links: np.ndarray, own: Ints, frames: Ints, reach: Floats) -> Floats:
    """For each pair: the earlier side's boxes on the later one's object, their share, and each side's share on none."""
    shares, sides = np.empty((len(pairs), 4)), np.empty((2, own.max() + 2 if len(pairs) else 0))
    for index, pair in enumerate(pairs):
        sides[:] = 0
        for side, end in enumerate((pair.earlier_row, pair.later_row)):
            row = end
            while row != NONE and abs(frames[row] - frames[end]) < 3 * reach[side]:
                sides[side, own[row]] += np.exp(-abs(frames[row] - frames[end]) / reach[side])
                row = links[row].next if side else links[row].previous
        earlier, later = sides[0].sum(), sides[1].sum()
        worth = (sides[0, :-1] * sides[1, :-1]).sum() / later
        shares[index] = worth, worth / earlier, sides[0, -1] / earlier, sides[1, -1] / later
    return shares


def _join_choices(pairs: np.ndarray, features: Vectors, shares: Floats, random: Generator) -> Choices:
    worth, share, earlier_false, later_false = shares.T
    group, is_same = np.unique(pairs["later_row"], return_inverse=True)[1], share > 0.35
    most = np.zeros(len(pairs))
    np.maximum.at(most, group[is_same], worth[is_same])
    most, is_false = most[group], later_false > 0.7
    is_right = np.where(most > 0, is_same & (worth >= 0.9 * most), is_false & (earlier_false > 0.7))
    is_wrong = np.where(most > 0, worth < 0.35 * most, share < 0.2)
    return sampled_choices(pairs, features, is_right, is_wrong, most == 0, ~is_false, JOINS, random)
