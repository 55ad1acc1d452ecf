"""All that can be said of some tracks without labels."""

from dataclasses import dataclass

from vmtune.metrics import ClearCounts, HotaCounts, IdentityCounts
from vmtune.quality.calibrated import calibrated_sqe
from vmtune.quality.estimate import Estimator
from vmtune.quality.reference.readings import Reference
from vmtune.quality.sqe import SqeCounts, Suspect
from vmtune.scene import Scene, Tracks

KINDS = {"hota": HotaCounts, "mota": ClearCounts, "idf1": IdentityCounts}


@dataclass(frozen=True)
class Assessment:
    estimates: dict[str, float]
    sqe: SqeCounts | None
    """None without embeddings."""
    suspects: list[Suspect]

    def figures(self) -> dict[str, float]:
        return self.estimates | (self.sqe.figures() if self.sqe else {})


def assess(scene: Scene, tracks: Tracks) -> Assessment:
    reference = Reference.of(scene)
    counts = Estimator.of(reference).several([*KINDS.values()], 0.0, tracks)
    estimates = {f"est-{name.upper()}": float(own.each(name).mean()) for name, own in zip(KINDS, counts)}
    if scene.detections.embeddings is None:
        return Assessment(estimates, None, [])
    sqe = calibrated_sqe(scene, reference)
    return Assessment(estimates, sqe.counts(tracks), sqe.suspects(tracks))
