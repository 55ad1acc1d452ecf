"""Signs that a drawn box is on a real object."""

import numpy as np

from vmtune.arrays import Floats
from vmtune.kernels.neighbours import Contacts
from vmtune.quality.reference.drawing import Drawing
from vmtune.quality.reference.evidence import Evidence
from vmtune.quality.reference.network import Features
from vmtune.scene import Tracks

SCORE_BANDS = 20


def signs_of_life(evidence: Evidence, drawing: Drawing) -> Features:
    """For each row of the drawing."""
    pieces, piece, before, after = drawing.pieces, drawing.piece, drawing.before, drawing.after
    seen, fps = evidence.frames[pieces.rows], evidence.fps
    strength, rank, shape = (
        column[pieces.rows] for column in (evidence.strength, evidence.rank, evidence.shape)
    )
    first, last = evidence.frames[pieces.heads], evidence.frames[pieces.tails]
    density, mean_strength = pieces.sizes / (last - first + 1), pieces.mean(strength)
    # Long, unbroken tracks are mostly real, and so show what real boxes are like in this scene.
    lasting = (np.minimum(pieces.sizes / (2 * fps), 1) * density**2)[pieces.owner]
    band = (rank * SCORE_BANDS).astype(int)
    persistence = (np.bincount(band, lasting) / np.maximum(np.bincount(band), 1))[band]
    persistence /= persistence.max() + 1e-9
    sure = lasting * (0.05 + strength**2)

    each = np.column_stack([strength, rank, persistence, drawing.error])
    local = pieces.nearby_mean(each, round(0.5 * fps) + 1)
    local, overall = (local[before] + local[after]) / 2, pieces.mean(each)[piece]
    detected = drawing.detected
    beyond = np.maximum(np.maximum(first[piece] - drawing.frames, drawing.frames - last[piece]), 0)
    unseen = np.minimum(np.abs(drawing.frames - seen[before]), np.abs(seen[after] - drawing.frames))
    spread = np.sqrt(
        np.maximum(pieces.mean(shape[:, :2] ** 2) - pieces.mean(shape[:, :2]) ** 2, 0).sum(axis=1)
    )
    standing = (mean_strength**2 * np.sqrt(pieces.sizes))[piece] / (1 + 3 * unseen / fps)
    size_error, ratio_error = _oddness(shape, sure, drawing.shape)
    names = ("strength", "rank", "persistence", "error")
    return {
        **{f"local_{name}": column for name, column in zip(names, local.T)},
        **{f"track_{name}": column for name, column in zip(names, overall.T)},
        "peak_strength": np.maximum.reduceat(strength, pieces.start[:-1])[piece],
        "own_strength": strength[before] * detected,
        "seconds": np.log(pieces.sizes / fps + 0.1)[piece],
        "density": density[piece],
        "movement": np.log(0.05 + spread / np.exp(pieces.mean(shape[:, 3])))[piece],
        "detected": detected,
        "unseen": np.log1p(10 * unseen / fps),
        "gap": np.log1p(10 * (seen[after] - seen[before]) / fps),
        "beyond": np.log1p(10 * beyond / fps),
        "from_end": np.log1p(
            10
            * np.minimum(drawing.frames - first[piece], last[piece] - drawing.frames).clip(0, 2 * fps)
            / fps
        ),
        "doubt": pieces.doubt[after] * (after > before),
        "margin": evidence.margin(drawing.shape),
        **dict(zip(("overlap", "inside", "around"), _crowding(drawing.tracks, standing))),
        "size_error": size_error,
        "ratio_error": ratio_error,
    }


def _oddness(shape: Floats, weight: Floats, drawn: Floats) -> tuple[Floats, Floats]:
    """How far boxes are from the height that the ground gives their feet, and from the usual aspect ratio."""

    def ground(of: Floats) -> Floats:
        return np.column_stack([np.ones(len(of)), of[:, 0], of[:, 1] + np.exp(of[:, 3]) / 2]) / np.exp(
            of[:, 3:]
        )

    terms, trust = ground(shape), weight
    for _ in range(3):
        plane = np.linalg.lstsq(terms * np.sqrt(trust)[:, None], np.sqrt(trust))[0]
        trust = weight / (1 + ((terms @ plane - 1) / 0.15) ** 2)
    scatter = np.average(np.abs(terms @ plane - 1), weights=trust) + 0.05
    ratio = np.average(shape[:, 2] - shape[:, 3], weights=weight)
    return np.arcsinh((ground(drawn) @ plane - 1) / scatter), drawn[:, 2] - drawn[:, 3] - ratio


def _crowding(tracks: Tracks, standing: Floats) -> Floats:
    """Each box's greatest IoU with one of higher standing, its greatest share inside one, and one's inside it."""
    a, b, *shares = Contacts.between(tracks.start, tracks.boxes, tracks.start, tracks.boxes)
    drawn, most = np.asarray(tracks.source), np.zeros((3, len(tracks)))
    a, b = drawn[a], drawn[b]
    for greatest, share in zip(most, shares):
        np.maximum.at(greatest, a, share * (standing[b] > standing[a]))
    return most
