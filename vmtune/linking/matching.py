"""Which label each box is on, for learning from labels."""

import numpy as np

from vmtune.arrays import NONE, Flags, Floats, Ints
from vmtune.kernels.jit import kernel
from vmtune.kernels.neighbours import Contacts
from vmtune.scene import Labels, Role


@kernel
def _greedily(boxes: Ints, labels: Ints, box_count: int, label_count: int) -> Ints:
    label_of, is_taken = np.full(box_count, NONE), np.zeros(label_count, np.bool_)
    for box, label in zip(boxes, labels):
        if label_of[box] == NONE and not is_taken[label]:
            label_of[box], is_taken[label] = label, True
    return label_of


def matched_labels(
    labels: Labels, start: Ints, boxes: Floats, least_iou: float, priority: Floats, only: Ints | None = None
) -> Ints:
    """The label row of each box. `only` names the one object that a box may match, or is NONE for any."""
    pairs = Contacts.between(start, np.ascontiguousarray(boxes), labels.start, labels.boxes)
    allowed = (pairs.iou >= least_iou) & np.isin(labels.roles[pairs.b], (Role.SCORED, Role.DISTRACTOR))
    if only is not None:
        allowed &= (only[pairs.a] == NONE) | (only[pairs.a] == labels.identity[pairs.b])
    order = np.flatnonzero(allowed)[np.argsort(-(pairs.iou + priority[pairs.a])[allowed])]
    return _greedily(pairs.a[order], pairs.b[order], len(boxes), len(labels))


def is_lasting_match(labels: Labels, label: Ints, ids: Ints) -> Flags:
    """A box under an id that hardly lasts is of no use, though it is on an object."""
    objects = np.append(labels.identity, len(labels.ids))[label]
    pair, together = np.unique(
        ids * (len(labels.ids) + 1) + objects, return_inverse=True, return_counts=True
    )[1:]
    return (label != NONE) & (together[pair] >= 0.1 * np.minimum(np.bincount(objects)[objects], 100))
