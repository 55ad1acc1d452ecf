"""Camera motion: what the footage shows, if there is any, and then the movement that the boxes still share."""

import numpy as np

from vmtune.arrays import Floats, Ints
from vmtune.quality.reference.evidence import Evidence
from vmtune.quality.reference.pieces import Pieces

SWERVE_SECONDS = 0.25
LEAST_SHARED = 0.15  # of the swerves' variance; people do not swerve together, but a camera swerves them all
OWN_PACE = 3.0  # steps of evidence that an object's own velocity is zero


def common_shift(evidence: Evidence, pieces: Pieces) -> Floats:
    """How far the camera has moved the image by each frame, as a row that adds to a shape."""
    frames = evidence.frames[pieces.rows]
    shape = evidence.shape[pieces.rows] - evidence.camera[frames]
    trust = (0.1 + evidence.strength[pieces.rows]) / np.exp(shape[:, 2] + shape[:, 3])
    before, middle, after = pieces.triples(frames, max(1, round(SWERVE_SECONDS * evidence.fps)))
    steps = np.flatnonzero(pieces.continues & (np.diff(frames, prepend=0) == 1))
    path = evidence.camera.copy()
    for axis, place in enumerate(shape.T[:2]):
        if _shared_part(frames[middle], place[before] - 2 * place[middle] + place[after]) > LEAST_SHARED:
            moved = place[steps] - place[steps - 1]
            path[:, axis] += np.cumsum(
                _camera_steps(frames[steps], pieces.owner[steps], moved, trust[steps], evidence.length)
            )
    return path


def _shared_part(frames: Ints, swerves: Floats) -> float:
    """The correlation between different objects in one frame, with outliers tamed."""
    if not len(frames):
        return 0.0
    tamed = np.tanh(swerves / (3 * np.median(np.abs(swerves)) + 1e-9))
    counts = np.bincount(frames)
    pairs = (counts * (counts - 1)).sum()
    together = (np.bincount(frames, tamed) ** 2).sum() - (tamed**2).sum()
    return together / (pairs + 100) / ((tamed**2).mean() + 1e-9)


def _camera_steps(frame: Ints, piece: Ints, steps: Floats, trust: Floats, length: int) -> Floats:
    """Each step is its piece's steady velocity, plus the camera's step in that frame, plus noise."""
    own, weight, counts = np.zeros(len(steps)), trust, np.bincount(piece)[piece]
    for _ in range(8):
        mass = np.bincount(frame, weight, length)
        seen = np.flatnonzero(mass)
        camera = np.interp(
            np.arange(length), seen, np.bincount(frame, weight * (steps - own))[seen] / mass[seen]
        )
        rest = steps - camera[frame]
        own = np.bincount(piece, rest)[piece] / (counts + OWN_PACE)
        squares = trust * (rest - own) ** 2
        weight = trust / (1 + squares / (8 * np.median(squares) + 1e-12))
    return camera
