"""From single boxes to whole tracks."""

from dataclasses import dataclass

import numpy as np

from vmtune.arrays import Flags, Floats
from vmtune.quality.reference.calibration import Calibration
from vmtune.quality.reference.candidates import Candidates
from vmtune.quality.reference.drawing import Drawing, draw
from vmtune.quality.reference.evidence import Evidence
from vmtune.quality.reference.linking import Round, link
from vmtune.quality.reference.looks import changes_of_look
from vmtune.quality.reference.network import Features, Networks, chance
from vmtune.quality.reference.pieces import Pieces
from vmtune.quality.reference.realness import signs_of_life

ADJACENT = (Round(0, 0.9),)
SURE = (Round(0, 0.85), Round(0, 0.75), Round(0.1, 0.8))
NEAR = (Round(0.1, 0.7), Round(0.3, 0.8), Round(0.3, 0.6))
DOUBTFUL = (
    Round(0.1, 0.8),
    Round(0.5, 0.8),
    Round(2, 0.8),
    Round(5, 0.8),
    Round(1, 0.6),
    Round(6, 0.55),
    Round(1, 0.3),
    Round(4, 0.28),
)
LEAST_REAL = 0.2  # a piece under this chance is not linked further, since it would take real ones' places
LOOK_SECONDS = 0.5


@dataclass(frozen=True)
class Judge:
    networks: Networks

    def same(self, pairs: Candidates) -> Floats:
        """The log odds that each pair is one object."""
        by_motion = self.networks.motion(pairs.motion)
        if pairs.looks is None:
            return by_motion
        by_looks = self.networks.looks(pairs.motion | pairs.looks | {"by_motion": by_motion})
        # Labels give a new id to an object that comes back into view, however alike it looks.
        return np.where(pairs.motion["most_margin"] < 0, np.minimum(by_motion, by_looks), by_looks)

    def real(self, drawing: Drawing, signs: Features) -> Floats:
        """The log odds that each drawn box is on a real object."""
        return self.networks.real(signs)


@dataclass(frozen=True, eq=False)
class Groundwork:
    """The pieces on which every reading of the scene agrees."""

    known: Calibration
    likely: Pieces
    unlikely: Pieces

    @staticmethod
    def of(evidence: Evidence, judge: Judge) -> "Groundwork":
        # Linking single boxes takes the most memory. What the end of a stretch cuts, `linked` joins again.
        parts = [
            [pieces.shifted(first) for pieces in _short_pieces(own, judge)]
            for first, own in evidence.stretches()
        ]
        likely, unlikely = (Pieces.concatenate(*kind) for kind in zip(*parts))
        return Groundwork(Calibration.of(evidence, likely), likely, unlikely)

    def linked(self, judge: Judge, cuts: Flags | None = None) -> Pieces:
        """Whole tracks. `cuts` marks links of the likely pieces that are to be decided again."""
        likely = self.likely if cuts is None else self.likely.cut(cuts)
        return Pieces.concatenate(link(self.known, likely, judge.same, DOUBTFUL), self.unlikely)

    def finish(self, judge: Judge) -> tuple[Drawing, Floats]:
        """The likeliest tracks, and the log odds that each box is real."""
        drawing = draw(self.known, self.linked(judge), extend=True)
        return drawing, judge.real(drawing, signs_of_life(self.known.evidence, drawing))


def _short_pieces(evidence: Evidence, judge: Judge) -> tuple[Pieces, Pieces]:
    """Those that are likely to be real, and those that are not."""
    pieces = Pieces.singles(len(evidence.frames))
    for rounds in (ADJACENT, SURE, NEAR):
        known = Calibration.of(evidence, pieces)
        pieces = link(known, pieces, judge.same, rounds)
    if known.vectors is not None:
        span = max(4, round(LOOK_SECONDS * evidence.fps))
        pieces = pieces.cut(changes_of_look(known.vectors, pieces, evidence.frames[pieces.rows], span))
    drawing = draw(known, pieces, extend=False)
    real = chance(judge.real(drawing, signs_of_life(evidence, drawing)))
    keep = pieces.mean(real[drawing.detected]) >= LEAST_REAL
    keep[np.argmax(pieces.sizes)] = True
    return pieces.only(keep), pieces.only(~keep & (pieces.sizes > 2))
