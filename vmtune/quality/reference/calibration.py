"""What the pieces so far teach about the scene. Each stage of linking starts by learning it again."""

from dataclasses import dataclass

import numpy as np

from vmtune.arrays import Floats, Ints, Vectors
from vmtune.quality.reference.camera import common_shift
from vmtune.quality.reference.evidence import Evidence
from vmtune.quality.reference.looks import LEAST_PAIRS, strangers, whitened
from vmtune.quality.reference.motion import BRIEF, Dynamics
from vmtune.quality.reference.pieces import Pieces


@dataclass(frozen=True, eq=False)
class Calibration:
    """Arrays have a row for each row of the evidence."""

    evidence: Evidence
    camera: Floats
    """For each frame."""
    shape: Floats
    """With the camera's motion taken out."""
    noise: Floats
    """A factor on the detector's usual variance."""
    dynamics: Dynamics
    vectors: Vectors | None
    """None too where the scene never shows two objects at once, since nothing then gives them a scale."""
    strangers: tuple[Ints, Ints]

    @staticmethod
    def of(evidence: Evidence, pieces: Pieces) -> "Calibration":
        camera, frames = common_shift(evidence, pieces), evidence.frames[pieces.rows]
        shape = evidence.shape - camera[evidence.frames]
        # Weak boxes are noisier, and errors last for a moment, so a high frame rate adds less than it seems.
        noise = np.sqrt(max(1.0, BRIEF * evidence.fps)) / (0.3 + 0.7 * evidence.strength)
        a, b = strangers(frames)
        vectors = (
            None if evidence.vectors is None or len(a) < LEAST_PAIRS else whitened(evidence.vectors, pieces)
        )
        dynamics = Dynamics.of(pieces, frames, shape[pieces.rows], evidence.fps)
        return Calibration(
            evidence, camera, shape, noise, dynamics, vectors, (pieces.rows[a], pieces.rows[b])
        )
