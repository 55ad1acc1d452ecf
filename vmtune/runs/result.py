"""What a run found: the content of `result.json`."""

from typing import Any

from pydantic import Field

from vmtune.configs.files import Config
from vmtune.objectives.goal import Trial
from vmtune.quality.limits import Limit
from vmtune.records import Record
from vmtune.runs.layout import FORMAT
from vmtune.runs.options import Options
from vmtune.runs.provenance import Provenance
from vmtune.validation.cross_validation import FoldResult, Ranked
from vmtune.validation.drift import Drift
from vmtune.validation.fleet import Camera
from vmtune.validation.forecast import Forecast
from vmtune.validation.gain import Gain
from vmtune.validation.inputs import Input
from vmtune.validation.verdict import Verdict


class Compared(Record):
    """One measure under both settings, as `eval` gives it. None is undefined."""

    baseline: float | None
    tuned: float | None


class Result(Record):
    """Higher scores are better. Where less of a figure is better, its score is that figure times `sign`."""

    format: int = FORMAT
    verdict: Verdict
    reason: str
    objective: str
    """Where there are two objectives, this is the first."""
    sign: int = 1
    estimated: bool
    """No labels were read, so every score and gain is an estimate."""
    split: str
    forecast: Forecast | None = None
    """What `tuned` is expected to gain on new footage."""
    held_out: Gain | None
    best: Config
    """The recommended settings, which after `keep` are the baseline."""
    baseline: Trial
    tuned: Trial
    """The pick of the search on everything. It and `baseline` are scored on everything."""
    gain_range: tuple[float, float] | None
    """Where the true gain of `tuned` on that footage probably lies, for a measure that only estimates it."""
    figures: dict[str, Compared] = Field(default_factory=dict)
    """Each objective, constrained measure and watched one, where there are several. A split holds them out."""
    front: list[Trial] = Field(default_factory=list)
    """With two objectives, this is the Pareto front on everything. Its first point is in `front/1.yaml`."""
    ranges: dict[str, list[Any]] = Field(default_factory=dict, repr=False)
    """For each searched parameter of `tuned`, its choices, or values at even steps through its range."""
    log_scale: list[str] = Field(default_factory=list, repr=False)
    """The parameters that were searched on a log scale."""
    ranking: list[Ranked]
    cameras: list[Camera] = Field(default_factory=list)
    """The worst camera comes first."""
    limits: dict[str, list[Limit]] = Field(default_factory=dict)
    """For each scene, what would help most beyond the recommended settings."""
    answers: int = 0
    """How many of a person's answers bound the references."""
    switch_gain: float | None = None
    """For a library's tracker, what `adaptive` is expected to gain over `best`."""
    caveats: list[str] = Field(default_factory=list)
    """The settings that could not take effect on these scenes."""
    broken: dict[str, str] = Field(default_factory=dict)
    """The scenes that were left out, with the reasons."""
    drift: list[Drift] = Field(default_factory=list)
    videos: list[list[str]]
    folds: list[FoldResult]
    inputs: list[Input]
    settings: Options
    provenance: Provenance
    trials: list[Trial] = Field(repr=False)
    """The trials of the search on everything, each with the score that the search maximises."""

    @property
    def scenes(self) -> list[str]:
        return [scene.name for scene in self.inputs]

    @property
    def keeps_baseline(self) -> bool:
        return self.best == self.baseline.tracker

    def worst_first(self) -> list[Input]:
        places = {camera.name: place for place, camera in enumerate(self.cameras)}
        return sorted(self.inputs, key=lambda scene: places.get(scene.name, 0))

    @property
    def changes(self) -> dict[str, tuple[Any, Any]]:
        """Each parameter that tuning changed, before and after. Another tracker has none from before."""
        baseline, tuned = self.baseline.tracker, self.tuned.tracker
        before = baseline.model_dump() if baseline.name == tuned.name else {}
        after = tuned.model_dump().items()
        return {name: (before.get(name), value) for name, value in after if value != before.get(name)}
