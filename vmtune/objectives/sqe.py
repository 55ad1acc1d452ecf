"""SQE as a measure, with fixed constants or with those that the scene gives."""

from vmtune.objectives.measure import Measure, ScoredClip
from vmtune.quality import Sqe, SqeCounts, calibrated_sqe
from vmtune.scene import Tracks
from vmtune.trackers.steps.bridging import BRIDGING


class FixedSqe(Measure):
    needs_labels = False
    blind_to = BRIDGING  # SQE rewards few and long tracks, and so every link that bridging makes

    def prepare(self, clip: ScoredClip) -> Sqe:
        return Sqe.fixed(clip.scene)

    def count(self, prepared: Sqe, tracks: Tracks) -> SqeCounts:
        return prepared.counts(tracks)


class CalibratedSqe(FixedSqe):
    needs_reference = True

    def prepare(self, clip: ScoredClip) -> Sqe:
        return calibrated_sqe(clip.scene, clip.estimated and clip.estimated.reference)


MEASURES = [CalibratedSqe("sqe", "SQE", "sqe"), FixedSqe("sqe-fixed", "SQE", "sqe-fixed")]
