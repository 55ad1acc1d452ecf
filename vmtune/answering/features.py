"""What speaks for two tracklets being one object, and the fitted networks that weigh it."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from vmtune.answering.detected import SCENE_TRAITS, Ends
from vmtune.answering.tracklets import Tracklets
from vmtune.arrays import NONE, Floats, Ints, Vectors
from vmtune.linking.network import Network, load_networks


class Judges(NamedTuple):
    """`python -m studies.answers.fit` makes their weights."""

    clear: Network
    """That a box shows its track's object well enough to be asked about."""
    switch: Network
    """That a track changes its object between one tracklet and the next."""
    join: Network
    """That a tracklet goes on in another track."""


@cache
def fitted_judges() -> Judges:
    with (files(__package__) / "weights.npz").open("rb") as file:
        return load_networks(Judges, file)


def rows_of(ends: Ends, rows: Ints) -> Ends:
    return Ends._make(column[rows] for column in ends)


def agreement(ids: Ints, others: Ints) -> Floats:
    """It is 1 where two ids are equal, -1 where they differ, and 0 where one is not known."""
    return np.where(ids == others, 1.0, -1.0) * (ids != NONE) * (others != NONE)


def describe_links(tracklets: Tracklets, earlier: Ints, later: Ints, more: Floats) -> Vectors:
    tail, head = rows_of(tracklets.tails, earlier), rows_of(tracklets.heads, later)
    seconds = (head.frames - tail.frames)[:, None] / tracklets.fps
    size, moved = (
        np.exp((tail.shapes[:, 2:] + head.shapes[:, 2:]) / 2),
        head.shapes[:, :2] - tail.shapes[:, :2],
    )
    carried = seconds / (1 + np.abs(seconds) / 2)  # a velocity holds for a second or two
    offsets = [
        moved,
        moved - carried * tail.velocities,
        moved - carried * head.velocities,
        moved - carried * (tail.velocities + head.velocities) / 2,
        tail.velocities - head.velocities,
    ]
    return np.column_stack(
        [
            np.log(0.03 + seconds.clip(0)),
            (seconds * tracklets.fps).clip(-3, 3),
            *(np.log(0.03 + np.abs(offset) / size) for offset in offsets),
            *(np.log(0.1 + np.hypot(*(end.velocities / size).T)) for end in (tail, head)),
            np.log(0.02 + np.abs(head.shapes - tail.shapes)[:, 2:]),
            np.log(0.02 + np.abs(head.usual_shapes - tail.usual_shapes)[:, 2:]),
            (tail.looks * head.looks).sum(axis=1),
            agreement(tail.pass_ids, head.pass_ids),
            tail.traits,
            head.traits,
            more,
            np.broadcast_to(tracklets.scene_traits, (len(earlier), SCENE_TRAITS)),
        ]
    ).astype(np.float32)


def describe_switches(tracklets: Tracklets) -> Vectors:
    """A row for each tracklet that is not its track's last."""
    rows = np.flatnonzero(~tracklets.is_last)
    doubt, unrest = tracklets.doubt[rows], tracklets.unrest[rows]
    return describe_links(
        tracklets, rows, rows + 1, np.column_stack([np.log(doubt + 1e-3), np.log(unrest + 0.02)])
    )
