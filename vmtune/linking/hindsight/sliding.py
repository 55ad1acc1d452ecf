"""A track's runs, carried from one drawn frame to the next.

In a crowd, seconds of boxes do not fit the processor's cache, and a walk along each track would cost the most.
"""

from vmtune.arrays import NONE, Record
from vmtune.kernels.jit import inline, inner
from vmtune.linking.features import SCALES
from vmtune.linking.hindsight.history import History, box_of, link_of, previous_of
from vmtune.linking.hindsight.runs import EARLIER, LATER, MIDDLE, count_in, extend, frames_apart, gather

SLIDE_SECONDS = 1.0
"""Sliding towards its far end magnifies a run's rounding, so the later side starts afresh this often."""


@inner
def slide(history: History, side: int, row: int, origin: int) -> None:
    """What `gather` gives, from the track's last run, so that only the boxes that leave and enter are visited."""
    lags, run = history.lags[0], history.runs[side]
    if row == NONE or not _recall(history, side, row):
        gather(history, side, row, origin)
    else:
        if run.row != row:
            _step_on(history, side, row)
        _move_origin(run, origin)
        if side == LATER:
            extend(history, side, link_of(history, run.far).next)
        run.frames = frames_apart(history, run.far, row)
    if (
        row != NONE and lags.now - box_of(history, max(row, run.far)).frame > lags.online
    ):  # its links are final
        history.last_runs[box_of(history, row).slot, side] = run


@inline
def _recall(history: History, side: int, row: int) -> bool:
    """Take up the run that began at this row or the one before, if there is one that can slide here."""
    for known in (row, previous_of(history, row)):
        last = history.last_runs[box_of(history, known).slot, side]
        if known != NONE and last.boxes and last.row == known:
            apart = frames_apart(history, known, row)
            is_worn = side == LATER and (
                last.slid + apart > SLIDE_SECONDS * history.lags[0].fps or last.far < row
            )
            if apart < len(history.fading) and not is_worn:
                history.runs[side] = last
                return True
    return False


@inline
def _step_on(history: History, side: int, row: int) -> None:
    run, apart = history.runs[side], frames_apart(history, history.runs[side].row, row)
    if side == LATER:
        count_in(history, run, run.row, -1.0)
    while side == EARLIER and frames_apart(history, run.far, row) >= len(history.fading):
        count_in(history, run, run.far, -1.0)
        run.far = link_of(history, run.far).next
    run.row, run.slid = row, run.slid + apart
    for scale in range(SCALES):
        fading = history.fading[apart, scale]
        _reweigh(run, scale, 1 / fading if side == LATER else fading)
    if side == EARLIER:
        count_in(history, run, row, 1.0)


@inline
def _reweigh(run: Record, scale: int, factor: float) -> None:
    run.weight[scale] *= factor
    run.time[scale] *= factor
    run.time_squared[scale] *= factor
    for axis in range(4):
        run.total[scale, axis] *= factor
        run.moment[scale, axis] *= factor
    if scale == MIDDLE:
        run.near *= factor
        run.near_strength *= factor
        run.near_realness *= factor
        run.near_overlap *= factor


@inline
def _move_origin(run: Record, origin: int) -> None:
    shift, run.origin = run.origin - origin, origin
    for scale in range(SCALES):
        run.time_squared[scale] += shift * (2 * run.time[scale] + shift * run.weight[scale])
        run.time[scale] += shift * run.weight[scale]
        for axis in range(4):
            run.moment[scale, axis] += shift * run.total[scale, axis]
