"""What a tuning found."""

from dataclasses import dataclass
from typing import Any

from vmtune.trackers import Tracker
from vmtune.trackers.config import to_config
from vmtune.tuning.search import Trial

FORMAT = 1


@dataclass(frozen=True)
class Tuning:
    scenes: list[str]
    objective: str
    baseline: Trial
    tuned: Trial
    trials: list[Trial]
    verdict: str = "unvalidated"

    @property
    def best(self) -> Tracker:
        """The recommended settings."""
        return self.tuned.tracker

    @property
    def changes(self) -> dict[str, tuple[Any, Any]]:
        """Each parameter that tuning changed, before and after."""
        before, after = self.baseline.tracker.model_dump(), self.tuned.tracker.model_dump()
        return {name: (before[name], value) for name, value in after.items() if value != before[name]}

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "verdict": self.verdict,
            "scenes": self.scenes,
            "objective": self.objective,
            "trials": len(self.trials),
            "baseline": {"score": self.baseline.score, "config": to_config(self.baseline.tracker)},
            "tuned": {"score": self.tuned.score, "config": to_config(self.tuned.tracker)},
        }
