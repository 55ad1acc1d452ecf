"""What a tuning found: the content of `result.json`."""

import json
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import Field

from vmtune.errors import InputError
from vmtune.tuning.drift import Drift
from vmtune.tuning.inputs import Input
from vmtune.tuning.search import Config, Trial
from vmtune.tuning.settings import Provenance, Record, Settings
from vmtune.tuning.verdict import Gain, Verdict

FORMAT = 1
RESULT = "result.json"
Stored = TypeVar("Stored", bound=Record)


class Span(Record):
    """Frames count from 1, as in files, and `last` is included."""

    scene: str
    first: int
    last: int


class FoldResult(Record):
    train: list[Span]
    test: list[Span]
    picked: Trial
    """With its score on the training part."""
    held_out: Gain


class Ranked(Record):
    """One candidate tracker. The scores are held out, unless the run has no split."""

    tracker: str
    default: float
    tuned: float
    config: Config
    """Tuned on everything."""


class Camera(Record):
    name: str
    objective: str
    use: Literal["baseline", "shared", "own"]
    score: float
    """With the settings to use."""
    shared: Gain
    held_out: bool
    """Whether the shared settings behind that figure were tuned without this footage."""
    own: Gain | None = None
    own_verdict: Verdict | None = None
    folder: str | None = None
    """Inside the run's folder."""


class Compared(Record):
    """One measure under both settings, as `eval` gives it. None is undefined."""

    baseline: float | None
    tuned: float | None


class Tuning(Record):
    """Higher scores are better. Where less of a figure is better, its score is that figure times `sign`."""

    format: int = FORMAT
    verdict: Verdict
    reason: str
    objective: str
    """Of two, the first."""
    sign: int = 1
    estimated: bool
    """No labels were read, so every score and gain is an estimate."""
    split: str
    held_out: Gain | None
    best: Config
    """The recommended settings: on `keep`, the baseline."""
    baseline: Trial
    tuned: Trial
    """The best of the search on everything. This and `baseline` are scored on everything."""
    gain_range: tuple[float, float] | None
    """Where the true gain of `tuned` on that footage probably lies, for a measure that only estimates it."""
    figures: dict[str, Compared] = Field(default_factory=dict)
    """Each objective, constrained measure and watched one, where there are several. Held out, given a split."""
    front: list[Trial] = Field(default_factory=list)
    """With two objectives, the Pareto front on everything. The first of it is in `front/1.yaml`."""
    ranges: dict[str, list[Any]] = Field(default_factory=dict, repr=False)
    """For each searched parameter of `tuned`, its options, or values at even steps through its range."""
    ranking: list[Ranked]
    cameras: list[Camera] = Field(default_factory=list)
    """Worst first."""
    broken: dict[str, str] = Field(default_factory=dict)
    """Scenes that were left out, with the reasons."""
    drift: list[Drift] = Field(default_factory=list)
    videos: list[list[str]]
    folds: list[FoldResult]
    inputs: list[Input]
    settings: Settings
    provenance: Provenance
    trials: list[Trial] = Field(repr=False)
    """Of the search on everything, each with the figure that the search maximises."""

    @staticmethod
    def read(run: str | Path) -> "Tuning":
        """The result in a run's folder."""
        if not Path(run, RESULT).is_file():
            raise InputError(f"{run} holds no finished run")
        return read_record(Tuning, Path(run, RESULT))

    @property
    def scenes(self) -> list[str]:
        return [scene.name for scene in self.inputs]

    def worst_first(self) -> list[Input]:
        places = {camera.name: place for place, camera in enumerate(self.cameras)}
        return sorted(self.inputs, key=lambda scene: places.get(scene.name, 0))

    def _repr_html_(self) -> str:
        from vmtune.report.pages import run_table

        return run_table(self)

    @property
    def changes(self) -> dict[str, tuple[Any, Any]]:
        """Each parameter that tuning changed, before and after. Another tracker has none from before."""
        baseline, tuned = self.baseline.tracker, self.tuned.tracker
        before = baseline.model_dump() if baseline.name == tuned.name else {}
        after = tuned.model_dump().items()
        return {name: (before.get(name), value) for name, value in after if value != before.get(name)}


def read_record(kind: type[Stored], path: Path) -> Stored:
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise InputError(f"format {content['format']} is newer than this vmtune reads: upgrade it")
        return kind.model_validate(content)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, KeyError, TypeError) as error:
        detail = " ".join(line.strip() for line in str(error).splitlines()[:3])
        raise InputError(f"{path} is damaged, or not vmtune's: {detail}") from None
