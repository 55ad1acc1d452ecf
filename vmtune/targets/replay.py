"""Running a scene through the library itself, and comparing its rows with vmtune's."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vmtune.arrays import as_floats
from vmtune.errors import InputError
from vmtune.scene import Scene, Tracks, number_ids
from vmtune.scene.stepping import restored, stepped
from vmtune.targets import LIBRARIES
from vmtune.targets.base import TargetTracker

SAME_BOX = 0.05  # pixels; the libraries round to single precision


@dataclass(frozen=True)
class Agreement:
    identical: int
    rows: int
    """In each frame, those of whichever side has more."""
    first_difference: int | None
    """The frame, counted from 1."""

    @property
    def share(self) -> float:
        return self.identical / self.rows if self.rows else 1.0


def library_tracks(tracker: TargetTracker, config: Path, scene: Scene) -> Tracks:
    """What the installed library makes of the scene with this config file."""
    if (seen := stepped(scene)) is not scene:
        return restored(library_tracks(tracker, config, seen), scene)
    found, switched_off = scene.detections, {name: tracker.unmodelled[name][0] for name in tracker.left_out()}
    corners = np.hstack([found.boxes[:, :2], found.boxes[:, :2] + found.boxes[:, 2:]])
    embeddings = (
        scene.appearance.vectors if tracker.needs_embeddings else np.empty((len(found), 0), np.float32)
    )
    try:
        update = LIBRARIES[tracker.target].start(tracker.name, config, switched_off)
        rows = map(found.rows_of, range(scene.length))
        shown = [update(corners[row], found.scores[row], as_floats(embeddings[row])) for row in rows]
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise InputError(f"{tracker.target} could not replay {config} on {scene.name}: {cause}") from error
    boxes = np.concatenate([np.reshape(boxes, (-1, 4)) for _, boxes in shown], dtype=np.float64)
    boxes[:, 2:] -= boxes[:, :2]
    return Tracks.from_rows(
        np.repeat(np.arange(scene.length), [len(ids) for ids, _ in shown]),
        scene.length,
        boxes=boxes,
        **number_ids(np.concatenate([np.asarray(ids, np.int64) for ids, _ in shown])),
    )


def agreement_of(ours: Tracks, theirs: Tracks) -> Agreement:
    """Two rows are identical if they have one box, and their ids were paired when either first appeared."""
    from scipy.optimize import linear_sum_assignment

    to_theirs, to_ours = np.full(len(ours.ids), -1), np.full(len(theirs.ids), -1)
    identical = np.zeros(ours.length, np.int64)
    for frame in range(ours.length):
        a, b = ours.rows_of(frame), theirs.rows_of(frame)
        own, other = ours.identity[a], theirs.identity[b]
        apart = np.abs(ours.boxes[a, None] - theirs.boxes[b]).max(axis=2)
        paired, new = to_theirs[own, None] == other, (to_theirs[own, None] < 0) & (to_ours[other] < 0)
        same = (apart <= SAME_BOX) & (paired | new)
        rows, columns = linear_sum_assignment(same, maximize=True)
        own, other = own[rows[same[rows, columns]]], other[columns[same[rows, columns]]]
        to_theirs[own], to_ours[other], identical[frame] = other, own, len(own)
    most = np.maximum(np.diff(ours.start), np.diff(theirs.start))
    differing = np.flatnonzero(identical < most)
    return Agreement(int(identical.sum()), int(most.sum()), int(differing[0]) + 1 if len(differing) else None)
