"""Whether boxes that only number their classes use the numbers of a file that names them."""

import numpy as np

from vmtune.formats.classes import NO_CLASS
from vmtune.formats.rows import Rows
from vmtune.scene.overlap import MOST_BOXES, ious, thinned


def shares_numbers(rows: Rows, truth: Rows, name: str) -> bool | None:
    """Tell whether `rows` number the named class as `truth` does, or return None if no box lies on another.

    A number is confirmed if most of its boxes lie on boxes of that number. Two numberings may share one
    number by chance, so then most boxes on the named class must have a confirmed number.
    """
    if rows.classes is None or truth.classes is None:
        return None
    is_classed, is_object = rows.classes != NO_CLASS, ~np.isin(truth.classes, truth.scheme.regions)
    frames, pairs = (
        np.intersect1d(rows.frames[is_classed], truth.frames[is_object]),
        [np.empty((0, 2), np.int64)],
    )
    for frame in thinned(frames, 50):
        own = np.flatnonzero(is_classed & (rows.frames == frame))[:MOST_BOXES]
        true = np.flatnonzero(is_object & (truth.frames == frame))
        overlap = ious(rows.boxes[own], truth.boxes[true])
        both = np.column_stack([rows.classes[own], truth.classes[true[overlap.argmax(axis=1)]]])
        pairs.append(both[overlap.max(axis=1) >= 0.5])
    given, right = np.vstack(pairs).T
    if not len(given):
        return None
    agrees, is_named = given == right, np.isin(right, truth.scheme.chosen(name))
    for number, excused in truth.scheme.distractors.items():
        agrees |= (given == number) & np.isin(right, excused)
    confirmed = [number for number in np.unique(given) if agrees[given == number].mean() > 0.5]
    deciding = is_named if is_named.any() else slice(None)
    return len(confirmed) > 1 or bool((agrees | np.isin(given, confirmed))[deciding].mean() > 0.5)
