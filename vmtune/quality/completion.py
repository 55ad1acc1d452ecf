"""Labels for every frame of a scene that is partly labelled: the offline reference, corrected by the true ones."""

import numpy as np

from vmtune.arrays import NONE, Flags, Floats, Ints
from vmtune.linking.matching import matched_labels
from vmtune.quality.reference import Reference
from vmtune.scene import Labels, Role, Scene, number_ids

TRUSTED_SECONDS = 2.0
"""What the labels say of a track's box fades over this time, towards what the reference says."""


def completed_labels(scene: Scene, reference: Reference) -> Labels:
    """Each box of the reference takes the verdict and the id of its track's nearest box in a labelled frame."""
    true, guessed = scene.require_labels(), reference.likeliest
    assert true.labelled is not None
    is_judged, frames = true.labelled[guessed.frames], guessed.frames
    judge, apart = _nearest_judged(guessed, is_judged)
    label = np.append(matched_labels(true, guessed.start, guessed.boxes, 0.5, 0.3 * guessed.weights), NONE)[
        judge
    ]
    trust = np.exp(-apart / (TRUSTED_SECONDS * scene.fps))
    weights = guessed.weights + trust * ((label != NONE) - guessed.weights)
    own = len(true.ids) + guessed.identity
    identity = np.append(true.identity, NONE)[label]
    # Two tracks may claim one object in a frame. The one that was confirmed more recently keeps it.
    order = np.lexsort((apart, identity, frames))
    identity[order[1:][(np.diff(identity[order]) == 0) & (np.diff(frames[order]) == 0)]] = NONE
    rest = ~is_judged
    return Labels.from_rows(
        np.append(true.frames, frames[rest]),
        scene.length,
        boxes=np.vstack([true.boxes, guessed.boxes[rest]]),
        roles=np.append(true.roles, np.append(true.roles, np.int8(Role.SCORED))[label[rest]]),
        weights=np.append(true.weights, weights[rest]),
        min_height=true.min_height,
        **number_ids(np.append(true.identity, np.where(identity == NONE, own, identity)[rest])),
    )


def _nearest_judged(boxes: Labels, is_judged: Flags) -> tuple[Ints, Floats]:
    """For each row, the nearest of its track that is judged, or NONE, and how many frames away that is."""
    order = np.argsort(boxes.identity, kind="stable")
    judged = np.flatnonzero(is_judged[order])
    nearest, apart = np.full(len(boxes), NONE), np.full(len(boxes), np.inf)
    for side in (-1, 0) if len(judged) else ():
        other = order[
            judged[(np.searchsorted(judged, np.arange(len(order))) + side).clip(0, len(judged) - 1)]
        ]
        frames = np.abs(boxes.frames[other] - boxes.frames[order])
        is_nearer = (boxes.identity[other] == boxes.identity[order]) & (frames < apart[order])
        nearest[order[is_nearer]], apart[order[is_nearer]] = other[is_nearer], frames[is_nearer]
    return nearest, apart
