"""IDF1, MOTA and HOTA against the offline reference, for a scene that has no labels."""

from vmtune.arrays import Flags, Floats
from vmtune.metrics.families import FAMILIES, HEADLINES
from vmtune.objectives.measure import Measure, ScoredClip
from vmtune.quality import Estimates, Estimator
from vmtune.quality.estimate import cautious_gain, true_gain_range
from vmtune.scene import Tracks

PREFIX = "est-"


class EstimatedMeasure(Measure):
    needs_labels = False
    needs_reference = needs_hypotheses = True
    is_in_points = True

    def prepare(self, clip: ScoredClip) -> Estimator | None:
        return clip.estimated and clip.estimated.estimator

    def count(self, prepared: Estimator, tracks: Tracks) -> Estimates:
        family = FAMILIES[self.family.removeprefix(PREFIX)]
        return prepared.counts(family.kind, family.least_iou, tracks)

    def takes_selections(self, prepared: Estimator) -> bool:
        return self.family == PREFIX + "identity" and not prepared.boxes.excuses_tracks

    def count_selections(self, prepared: Estimator, tracks: Tracks, kept: Flags) -> list[Estimates]:
        return prepared.count_selections(tracks, kept)

    def score(self, counts: Estimates) -> float:
        return float(self._each(counts).mean())

    def cautious_gain(self, counts: Estimates, baseline: Estimates) -> float:
        return cautious_gain(self._each(counts) - self._each(baseline), boxes_only=counts.boxes_only)

    def gain_range(self, counts: Estimates, baseline: Estimates) -> tuple[float, float]:
        return true_gain_range(self._each(counts) - self._each(baseline))

    def _each(self, counts: Estimates) -> Floats:
        return counts.each(self.name.removeprefix(PREFIX))


MEASURES = [
    EstimatedMeasure(PREFIX + title.lower(), PREFIX + title, PREFIX + family)
    for title, family in HEADLINES.items()
]
