"""A study file, and the runs that it asks for."""

import glob
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from vmtune.configs.names import names_code
from vmtune.documents import read_document
from vmtune.errors import InputError
from vmtune.events.scenes import EventFiles
from vmtune.loading import SceneFiles, find_scenes
from vmtune.records import Record, validated
from vmtune.runs.candidates import TrackerChoice
from vmtune.runs.options import Options
from vmtune.validation.inputs import distinct

_ONE_OR_MORE = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
Names = Annotated[list[str], _ONE_OR_MORE, Field(min_length=1)]
NamesOrDefault = Annotated[list[str | None], _ONE_OR_MORE, Field(min_length=1)]
Numbers = Annotated[list[int], _ONE_OR_MORE, Field(min_length=1)]


@dataclass(frozen=True)
class Cell:
    """One run of a study."""

    name: str
    scenes: list[SceneFiles]
    options: Options


class Design(Record):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    format: Literal[1] = 1
    scenes: Names
    trackers: NamesOrDefault = Field(default=[None])
    objectives: NamesOrDefault = Field(default=[None])
    splits: NamesOrDefault = Field(default=[None])
    samplers: Names = Field(default=["cmaes"])
    trials: Numbers = Field(default=[300])
    seeds: Numbers = Field(default=[0])
    together: bool = False
    """Tune shared settings for all the scenes, in place of a run for each."""
    groups: Annotated[list[str], _ONE_OR_MORE] = Field(default=[])
    constraints: Annotated[list[str], _ONE_OR_MORE] = Field(default=[])
    watch: Annotated[list[str], _ONE_OR_MORE] = Field(default=[])
    events: str | None = None
    true_events: str | None = None
    time_unit: str | None = None
    folds: int | None = None
    baseline: str | None = None
    target: str | None = None
    offline: bool = False
    steps: bool = True
    strict: bool = False
    fix: dict[str, bool | int | float | str | None] = Field(default={})
    ranges: dict[str, tuple[float, float]] = Field(default={})
    truth: bool = False
    """After each run, score its recommendation against the labels."""

    @staticmethod
    def read(path: Path, *, allow_code: bool = False) -> Design:
        """Paths in the file are relative to it. Names are checked now, not hours into the study."""
        design = read_document(Design, path)._anchored(path.absolute().parent)
        try:
            design._check(allow_code)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        return design

    def cells(self, **execution: Any) -> Iterator[Cell]:
        """`execution` has the options that are no part of the design, such as `jobs`."""
        scenes = find_scenes(self.scenes)
        EventFiles.of(self.events, self.true_events, self.time_unit).check_for(len(scenes))
        names = distinct([scene.name for scene in scenes])
        sets = {f"{len(scenes)} scenes": scenes} if self.together else {n: [s] for n, s in zip(names, scenes)}
        for (name, files), options in product(sets.items(), self._options(**execution)):
            yield Cell(name, files, options)

    def _options(self, **execution: Any) -> Iterator[Options]:
        varied = {"tracker": self.trackers, "objectives": self.objectives, "split": self.splits}
        factors: dict[str, Any] = varied | {
            "sampler": self.samplers,
            "trials": self.trials,
            "seed": self.seeds,
        }
        shared = {name: value for name, value in self if name in Options.model_fields and name != "trackers"}
        for levels in product(*factors.values()):
            own = dict(zip(factors, levels))
            folds = None if own["split"] in ("none", "holdout") else self.folds
            yield validated(Options, shared | own | {"folds": folds} | execution)

    def _anchored(self, folder: Path) -> Design:
        def matches(pattern: str) -> list[str]:
            path = Path(pattern).expanduser()
            if (folder / path).exists():
                return [str(folder / path)]
            found = (folder / match for match in sorted(glob.glob(str(path), root_dir=folder)))  # noqa: PTH207
            return [str(match) for match in found if match.is_dir()] or [str(folder / path)]

        return self.model_copy(
            update={
                "scenes": [match for pattern in self.scenes for match in matches(pattern)],
                "trackers": [
                    str(folder / name) if name and ".py:" in name else name for name in self.trackers
                ],
                **{
                    key: str(folder / Path(path).expanduser())
                    for key in ("baseline", "events", "true_events")
                    if (path := getattr(self, key))
                },
            }
        )

    def _check(self, allow_code: bool) -> None:
        if not allow_code and (code := [name for name in self.trackers if name and names_code(name)]):
            raise InputError(f"it names {code[0]}, which is code: if you trust that file, give --allow-code")
        if self.groups and not self.together:
            raise InputError("`groups` needs `together: true`")
        EventFiles.of(self.events, self.true_events, self.time_unit)
        for options in self._options(allow_code=allow_code):
            options.check()
            TrackerChoice.of(options)
