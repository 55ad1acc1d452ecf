"""What an evaluation found."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from math import isinf, isnan
from typing import TYPE_CHECKING, Any

from vmtune.events.scores import EventCounts, RankingCounts
from vmtune.metrics import Counts
from vmtune.metrics.curves import Curve
from vmtune.metrics.single import SingleCounts

if TYPE_CHECKING:
    from vmtune.quality import Suspect
    from vmtune.quality.limits import Limit


@dataclass(frozen=True)
class Speed(Counts):
    frames: int
    seconds: float

    def figures(self) -> dict[str, float]:
        return {"frames_per_second": self.frames / self.seconds}


@dataclass(frozen=True)
class Evaluation:
    """What `diagnose` and `evaluate_events` return.

    Example:
        >>> vmtune.diagnose("SCENE", "tracks.txt").figures()["IDF1"]
    """

    counts: dict[str, Counts] = field(default_factory=dict)
    """The counts of each family of measures."""
    estimates: dict[str, float] = field(default_factory=dict)
    """These stand in for the counts where there are no labels."""
    suspects: list[Suspect] = field(default_factory=list)
    limits: list[Limit] = field(default_factory=list)
    """The causes of the errors, with the one whose remedy would help most first."""

    @staticmethod
    def combined(parts: Sequence[Evaluation]) -> Evaluation:
        """Each family's counts are added over the parts that have it. Estimates do not add."""
        counts: dict[str, Counts] = {}
        for family, own in (entry for part in parts for entry in part.counts.items()):
            counts[family] = counts[family] + own if family in counts else own
        return Evaluation(counts)

    def figures(self) -> dict[str, float]:
        """Return the figures by name, such as `IDF1`. Shares are in percent, and NaN is undefined."""
        return {
            name: value for own in self.counts.values() for name, value in own.figures().items()
        } | self.estimates

    def curves(self) -> dict[str, Curve]:
        """Return `precision` and `success` with labels, and `PR` and `ROC` with true events."""
        plotted = (own for own in self.counts.values() if isinstance(own, SingleCounts | RankingCounts))
        return {name: curve for own in plotted for name, curve in own.curves().items()}

    @property
    def events(self) -> EventCounts | None:
        return next((own for own in self.counts.values() if isinstance(own, EventCounts)), None)

    def as_json(self) -> dict[str, Any]:
        content: dict[str, Any] = {
            name: None if isnan(value) else value for name, value in self.figures().items()
        }
        if self.estimates:
            content |= {"estimated": True, "suspects": [*map(asdict, self.suspects)]}
        if self.limits:
            content["limits"] = [limit.model_dump() | {"remedy": limit.remedy} for limit in self.limits]
        if self.events and self.events.tallied:
            keys = ("start", "end", "type", "true", "reported")
            content["event_intervals"] = [
                dict(zip(keys, row)) | ({"end": None} if isinf(row.stop) else {})
                for row in self.events.intervals
            ]
        elif self.events:
            content["event_confusion"] = dict(zip(("types", "true_by_reported"), self.events.matrix()))
        if curves := self.curves():
            content["curves"] = {name: asdict(curve) for name, curve in curves.items()}
        return content
