"""From linked detections to a box in every frame: smoothed, filled across gaps, and carried past the ends."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vmtune.arrays import Flags, Floats, Ints, blocks
from vmtune.quality.reference.calibration import Calibration
from vmtune.quality.reference.evidence import boxes_of
from vmtune.quality.reference.motion import beliefs, blended, scale_of
from vmtune.quality.reference.pieces import Pieces
from vmtune.scene import Tracks

LONGEST_EXTENSION = 1.0  # seconds
TYPICAL_ERROR = 0.15  # of a box's size
SMOOTH = 6.0  # on the noise: both directions count each detection, and labels are smoother than detectors


@dataclass(frozen=True, eq=False)
class Drawing:
    """One row for each box, track by track."""

    pieces: Pieces
    length: int
    frames: Ints
    piece: Ints
    shape: Floats
    detected: Flags
    before: Ints
    """The entry of `pieces.rows` at or before the box; past an end, that end."""
    after: Ints
    error: Floats
    """For each entry of `pieces.rows`, how far its detection is from the smoothed box, in box sizes."""

    @cached_property
    def tracks(self) -> Tracks:
        """`source` is each box's row here."""
        return Tracks.from_rows(
            self.frames,
            self.length,
            boxes=boxes_of(self.shape).round(2),
            identity=self.piece,
            ids=np.arange(len(self.pieces)) + 1,
            source=np.arange(len(self.frames)),
        )


def draw(known: Calibration, pieces: Pieces, *, extend: bool) -> Drawing:
    evidence, entries = known.evidence, np.arange(len(pieces.rows))
    seen, raw, fps = evidence.frames[pieces.rows], known.shape[pieces.rows], evidence.fps
    turn = known.dynamics.turn * scale_of(raw) ** 2

    def shapes_at(frames: Ints, before: Ints, after: Ints, noise: Floats) -> Floats:
        past, future = (
            beliefs(pieces, seen / fps, raw, noise, known.dynamics, entries, way) for way in (1, -1)
        )
        shape = np.empty((len(frames), 4))
        for rows in blocks(len(frames)):
            a, b, now = before[rows], after[rows], frames[rows]
            ahead = past.take(a).after((now - seen[a]) / fps, turn[a])
            back = future.take(b).after((now - seen[b]) / fps, turn[b])
            early, late = (now < seen[a])[:, None], (now > seen[b])[:, None]
            shape[rows] = np.select([early, late], [back.value, ahead.value], blended(ahead, back))
        return shape

    noise = SMOOTH * known.noise[pieces.rows]
    offset = (raw - shapes_at(seen, entries, entries, noise)) / scale_of(raw)
    error = np.sqrt(np.einsum("ij,ij->i", offset, offset))
    noise *= 1 + (error / TYPICAL_ERROR) ** 2  # boxes of half-hidden objects stray

    first_seen, last_seen = seen[pieces.start[:-1]], seen[pieces.start[1:] - 1]
    extension = np.minimum(pieces.sizes // 2, round(LONGEST_EXTENSION * fps) * extend)
    first = np.maximum(first_seen - extension, 0)
    counts = np.minimum(last_seen + extension + 1, evidence.length) - first
    piece = np.repeat(np.arange(len(pieces)), counts)
    frames = np.arange(len(piece)) - (np.cumsum(counts) - counts - first)[piece]
    inside = frames.clip(first_seen[piece], last_seen[piece])
    before = (
        np.searchsorted(pieces.owner * evidence.length + seen, piece * evidence.length + inside, "right") - 1
    )
    after = before + (seen[before] < inside)
    shape = shapes_at(frames, before, after, noise) + known.camera[frames]
    return Drawing(
        pieces, evidence.length, frames, piece, shape, frames == seen[before], before, after, error
    )
