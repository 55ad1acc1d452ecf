"""SQE as a measure, with fixed constants or with those that the scene gives."""

from vmtune.objectives.measure import Measure, ScoredClip
from vmtune.quality import Sqe, SqeCounts, calibrated_sqe
from vmtune.scene import Tracks
from vmtune.trackers import Tracker
from vmtune.trackers.ranges import WAITS, Distances, Scores


class FixedSqe(Measure):
    needs_labels = False

    def judges(self, tracker: Tracker, parameter: str) -> bool:
        """The paper sets only the thresholds for Re-ID and for merging."""
        return isinstance(tracker.marks().get(parameter), Distances)

    def prepare(self, clip: ScoredClip) -> Sqe:
        return Sqe.fixed(clip.scene)

    def count(self, prepared: Sqe, tracks: Tracks) -> SqeCounts:
        return prepared.counts(tracks)


class CalibratedSqe(FixedSqe):
    needs_reference = True
    is_in_points = True

    def judges(self, tracker: Tracker, parameter: str) -> bool:
        """Its tests see wrong and missed links, but not which boxes should be shown."""
        shows = parameter in (*tracker.step_names(), *WAITS) or isinstance(
            tracker.marks().get(parameter), Scores
        )
        return super().judges(tracker, parameter) or not shows

    def prepare(self, clip: ScoredClip) -> Sqe:
        return calibrated_sqe(clip.scene, clip.estimated and clip.estimated.reference)


MEASURES = [CalibratedSqe("sqe", "SQE", "sqe"), FixedSqe("sqe-fixed", "SQE", "sqe-fixed")]
