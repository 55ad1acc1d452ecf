"""Small sets of boxes, written out."""

import numpy as np

from vmtune.scene import Tracks, number_ids


def tracks_of(length, rows):
    """Each row is a frame from 0, an id and a left edge, and perhaps a top, a width and a height."""
    table = np.array([(*row, *(0, 10, 10)[len(row) - 3 :]) for row in rows], float).reshape(-1, 6)
    frames, ids = table[:, :2].T.astype(np.int64)
    return Tracks.from_rows(frames, length, boxes=table[:, 2:], **number_ids(ids))


def standing(identity, left, frames):
    return [(frame, identity, left) for frame in frames]
