"""A measure turns tracks into counts that add over clips, and counts into a score."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan
from typing import Any, ClassVar, NamedTuple

from vmtune.answering.belief import answered_reference
from vmtune.arrays import Flags
from vmtune.metrics import Counts
from vmtune.quality import Estimator, Reference
from vmtune.scene import Scene, Tracks
from vmtune.trackers import Tracker

UNDEFINED = -1e6
"""The score where a figure is undefined, such as the lag of tracks that find nothing."""


class EstimatedLabels(NamedTuple):
    """A clip's offline reference, which every label-free measure and the report share."""

    reference: Reference
    estimator: Estimator | None

    @staticmethod
    def of(scene: Scene, with_hypotheses: bool) -> EstimatedLabels:
        reference = answered_reference(scene)
        estimator = Estimator.of(scene, reference) if with_hypotheses else None
        return EstimatedLabels(reference, estimator)


class ScoredClip(NamedTuple):
    """What a measure is given of a clip. A measure that needs no labels is given none."""

    scene: Scene
    warmup_frames: int
    """These first frames are tracked but not scored. They are cut off already, unless it `sees_warmup`."""
    estimated: EstimatedLabels | None


@dataclass(frozen=True)
class Measure(ABC):
    name: str
    title: str
    family: str
    """Measures of one family share their counts."""
    sign: int = 1
    """It is -1 where less is better, and the score is then the figure negated."""
    is_total: bool = False

    needs_labels: ClassVar[bool] = True
    needs_events: ClassVar[bool] = False
    needs_reference: ClassVar[bool] = False
    needs_hypotheses: ClassVar[bool] = False
    sees_warmup: ClassVar[bool] = False
    needs_every_frame: ClassVar[bool] = False
    """`prepare` then gets the clip with its long empty stretches, which the tracks still lack."""

    @property
    def is_in_points(self) -> bool:
        """Whether it is a percentage that moves about as IDF1 does, as the search and the forecast assume."""
        return False

    def judges(self, tracker: Tracker, parameter: str) -> bool:
        """A parameter is not searched if the measure would not see the harm that it does."""
        return True

    @abstractmethod
    def prepare(self, clip: ScoredClip) -> Any:
        """Do once for a clip all that does not depend on the tracks. The result must be picklable."""

    @abstractmethod
    def count(self, prepared: Any, tracks: Tracks) -> Counts: ...

    def takes_selections(self, prepared: Any) -> bool:
        """Whether `count_selections` can stand for `count`."""
        return False

    def count_selections(self, prepared: Any, tracks: Tracks, kept: Flags) -> Sequence[Counts]:
        """For each row of `kept`, the counts of those rows of the tracks that it flags."""
        raise NotImplementedError

    def score(self, counts: Any) -> float:
        """Score the counts of one clip, or their sum over several. Higher is better."""
        figure = counts.figures()[self.title]
        return UNDEFINED if isnan(figure) else float(self.sign * figure)

    def cautious_gain(self, counts: Any, baseline: Any) -> float:
        """The gain that holds even if an estimate errs."""
        return self.score(counts) - self.score(baseline)

    def gain_range(self, counts: Any, baseline: Any) -> tuple[float, float] | None:
        """Where the true gain probably lies, for a measure that only estimates it."""
        return None

    def figure(self, counts: Counts) -> float | None:
        """The figure as `eval` gives it, or None where it is undefined."""
        score = self.score(counts)
        return None if score == UNDEFINED else self.sign * score

    def score_of(self, figure: float | None) -> float:
        return UNDEFINED if figure is None else self.sign * figure
