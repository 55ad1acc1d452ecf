"""Weighted lines through a track's boxes, on three scales of time."""

import numpy as np

from vmtune.arrays import NONE, Four, Record, Vectors
from vmtune.kernels.jit import inline, inner
from vmtune.linking.features import SCALES
from vmtune.linking.hindsight.history import History, box_of, link_of, previous_of

SHORT, MIDDLE, LONG = range(SCALES)
EARLIER, LATER = range(2)
LOOK_SECONDS = (0.3, 3.0)
"""How far the two mean embeddings reach."""


@inline
def _step(history: History, row: int, side: int) -> int:
    return link_of(history, row).next if side == LATER else previous_of(history, row)


@inner
def gather(history: History, side: int, row: int, origin: int) -> None:
    """Sum the boxes from `row` on, which may be NONE, into that side's run. Time counts from the frame `origin`."""
    run = history.runs[side]
    run.row, run.far, run.origin, run.slid = row, row, origin, 0
    run.boxes = run.frames = run.strength = run.realness = run.overlap = 0.0
    run.near = run.near_strength = run.near_realness = run.near_overlap = 0.0
    for scale in range(SCALES):
        run.weight[scale] = run.time[scale] = run.time_squared[scale] = 0.0
        for axis in range(4):
            run.total[scale, axis] = run.moment[scale, axis] = 0.0
    extend(history, side, row)


@inline
def frames_apart(history: History, row: int, other: int) -> int:
    return abs(box_of(history, row).frame - box_of(history, other).frame)


@inner
def extend(history: History, side: int, row: int) -> None:
    """Add the boxes from `row` on, as far as a run reaches."""
    run = history.runs[side]
    while row != NONE and frames_apart(history, row, run.row) < len(history.fading):
        count_in(history, run, row, 1.0)
        run.far, run.frames = row, frames_apart(history, row, run.row)
        row = _step(history, row, side)


@inline
def count_in(history: History, run: Record, row: int, sign: float) -> None:
    """Add a box to the sums, or take it out."""
    box, apart = box_of(history, row), frames_apart(history, row, run.row)
    time, near = box.frame - run.origin, sign * history.fading[apart, MIDDLE]
    for scale in range(SCALES):
        weight = sign * history.fading[apart, scale] * box.trust * (box.trust if scale == LONG else 1.0)
        run.weight[scale] += weight
        run.time[scale] += weight * time
        run.time_squared[scale] += weight * time * time
        for axis in range(4):
            run.total[scale, axis] += weight * box.shape[axis]
            run.moment[scale, axis] += weight * time * box.shape[axis]
    run.boxes += sign
    run.strength += sign * box.strength
    run.realness += sign * box.realness
    run.overlap += sign * box.overlap
    run.near += near
    run.near_strength += near * box.strength
    run.near_realness += near * box.realness
    run.near_overlap += near * box.overlap


@inner
def fit_lines(history: History, side: int, with_other: bool) -> None:
    """Least squares, with the slopes of short runs held towards 0."""
    run, other, share = history.runs[side], history.runs[1 - side], 1.0 * with_other
    caution = (0.04 * history.lags[0].fps) ** 2 / (run.boxes + share * other.boxes)
    for scale in range(SCALES):
        each = 1 / (run.weight[scale] + share * other.weight[scale])
        middle = (run.time[scale] + share * other.time[scale]) * each
        spread = (run.time_squared[scale] + share * other.time_squared[scale]) * each - middle**2
        for axis in range(4):
            mean = (run.total[scale, axis] + share * other.total[scale, axis]) * each
            moment = (run.moment[scale, axis] + share * other.moment[scale, axis]) * each
            rate = (moment - middle * mean) / (spread + 0.02 + caution * (1 if axis < 2 else 6))
            run.value[scale, axis], run.rate[scale, axis] = mean - middle * rate, rate


@inner
def fit_side(history: History, side: int, row: int) -> None:
    gather(history, side, row, box_of(history, row).frame)
    fit_lines(history, side, False)


@inline
def line_at(run: Record, scale: int, frames: float) -> Four:
    """The size stays as it is."""
    value, rate = run.value[scale], run.rate[scale]
    return value[0] + frames * rate[0], value[1] + frames * rate[1], value[2], value[3]


@inner
def gather_looks(history: History, side: int, row: int) -> None:
    """Far boxes are sampled ever more thinly, since neighbours look alike."""
    run, looks, fps = history.runs[side], history.run_looks[side], history.lags[0].fps
    first, due, weight, run.look_weight = box_of(history, row).frame, 0.0, 0.0, 0.0
    while looks.shape[1] and row != NONE and abs(box_of(history, row).frame - first) <= 5 * fps + 3:
        box = box_of(history, row)
        apart = abs(box.frame - first)
        if box.look_weight > 0:
            weight += box.look_weight
            if apart >= due or _step(history, row, side) == NONE:
                near = weight * np.exp(-apart / (LOOK_SECONDS[0] * fps + 1))
                far = weight * np.exp(-apart / (LOOK_SECONDS[1] * fps))
                _add_look(
                    looks, history.looks[row & (len(history.looks) - 1)], near, far, run.look_weight > 0
                )
                run.look_weight += far
                due, weight = 1.15 * apart + 0.05 * fps, 0.0
        row = _step(history, row, side)


@inner
def _add_look(sums: Vectors, look: Vectors, near: float, far: float, is_begun: bool) -> None:
    kept = np.float32(is_begun)
    for i in range(len(look)):
        sums[0, i] = kept * sums[0, i] + np.float32(near) * look[i]
        sums[1, i] = kept * sums[1, i] + np.float32(far) * look[i]
