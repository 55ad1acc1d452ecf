"""All that can be said of some tracks without labels."""

from dataclasses import dataclass

import numpy as np

from vmtune.metrics.families import FAMILIES, HEADLINES
from vmtune.quality.calibrated import calibrated_sqe
from vmtune.quality.estimate import Estimator
from vmtune.quality.level import Level
from vmtune.quality.limits import Diagnosis, diagnose_tracks
from vmtune.quality.reference import Reference
from vmtune.quality.sqe import SqeCounts, Suspect
from vmtune.scene import Labels, Scene, Tracks

BRIEF_SECONDS = 2.0
"""Where other tracks last, a shorter one is as likely to be clutter, however sure its boxes are."""


@dataclass(frozen=True)
class Assessment:
    estimates: dict[str, float]
    sqe: SqeCounts | None
    """It is None without embeddings."""
    suspects: list[Suspect]
    diagnosis: Diagnosis

    def figures(self) -> dict[str, float]:
        return self.estimates | (self.sqe.figures() if self.sqe else {})


def assess(scene: Scene, reference: Reference, tracks: Tracks) -> Assessment:
    estimator = Estimator.of(scene, reference)
    counts = estimator.several([FAMILIES[key].kind for key in HEADLINES.values()], 0.0, tracks)
    estimates = {f"est-{name}": float(own.each(name.lower()).mean()) for name, own in zip(HEADLINES, counts)}
    estimates["est-IDF1-low"], estimates["est-IDF1-high"] = estimator.level.idf1_range(estimates["est-IDF1"])
    estimates |= {"answers": reference.answered.used} if scene.answers else {}
    diagnosis = diagnose_tracks(scene, _lasting(scene, reference), tracks, estimator.level.unseen)
    if scene.detections.embeddings is None:
        return Assessment(estimates, None, [], diagnosis)
    sqe = calibrated_sqe(scene, reference)
    return Assessment(estimates, sqe.counts(tracks), sqe.suspects(tracks), diagnosis)


def estimated_diagnosis(scene: Scene, reference: Reference, tracks: Tracks) -> Diagnosis:
    return diagnose_tracks(scene, _lasting(scene, reference), tracks, Level.of(scene, reference).unseen)


def _lasting(scene: Scene, reference: Reference) -> Labels:
    offline = reference.tracks
    lengths = np.bincount(offline.identity)[offline.identity]
    is_lasting = lengths >= min(BRIEF_SECONDS * scene.fps, np.quantile(np.append(lengths, 0), 0.75) / 2)
    return Labels.of(offline.where(is_lasting))
