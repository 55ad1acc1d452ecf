"""One frame's matching of labels to tracks, with ties broken as TrackEval breaks them.

The sparse solver decides wherever the best matching is unique. Otherwise SciPy gets the whole matrix
in file order, since its choice among equals depends on the rows and columns that match nothing.
"""

import numpy as np
from numba import objmode

from vmtune.arrays import Flags, Floats, Ints, Record, Records
from vmtune.kernels.assignment import choose_best
from vmtune.kernels.geometry import EPS
from vmtune.kernels.jit import inline, with_python
from vmtune.scene import Role

MATCH = 0.5 - EPS  # least IoU in preprocessing and CLEAR


@inline
def match_frame(overlaps: Record, frame: int, edges: Records, columns: Records) -> None:
    """Choose among edges from track rows to label rows, both counted from the frame's first."""
    if choose_best(edges, columns):
        labels, tracks = overlaps.labels, overlaps.tracks
        label_weights = labels.weight[labels.start[frame] : labels.start[frame + 1]]
        _break_tie(edges, label_weights, tracks.weight[tracks.start[frame] : tracks.start[frame + 1]])


@with_python
def _break_tie(edges: Records, label_weights: Floats, track_weights: Floats) -> None:
    with objmode():
        _solve_whole_matrix(edges, label_weights > 0, track_weights > 0)


@with_python
def break_preprocessing_tie(edges: Records, roles: Ints, tracks: int) -> None:
    with objmode():
        _solve_whole_matrix(edges, roles != Role.REGION, np.ones(tracks, np.bool_))


def _solve_whole_matrix(edges: Records, has_label: Flags, has_track: Flags) -> None:
    from scipy.optimize import linear_sum_assignment

    rows, columns = (np.cumsum(has_label) - 1)[edges["column"]], (np.cumsum(has_track) - 1)[edges["row"]]
    gains = np.zeros((has_label.sum(), has_track.sum()))
    gains[rows, columns] = edges["gain"]
    chosen = np.zeros(gains.shape, bool)
    chosen[linear_sum_assignment(-gains)] = True
    edges["chosen"] = chosen[rows, columns]
