"""A study file, and the runs that it asks for."""

import glob
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import BeforeValidator, ConfigDict, Field, ValidationError

from vmtune.errors import InputError, unknown
from vmtune.formats import SceneFiles, find_scenes
from vmtune.trackers.config import candidate_trackers
from vmtune.tuning.inputs import distinct
from vmtune.tuning.measures import find_measure
from vmtune.tuning.samplers import DEFAULT_SAMPLER
from vmtune.tuning.search import check_search
from vmtune.tuning.settings import Record
from vmtune.tuning.splits import check_split

_ONE_OR_MORE = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
Names = Annotated[list[str], _ONE_OR_MORE, Field(min_length=1)]
NamesOrDefault = Annotated[list[str | None], _ONE_OR_MORE, Field(min_length=1)]
Numbers = Annotated[list[int], _ONE_OR_MORE, Field(min_length=1)]


@dataclass(frozen=True)
class Cell:
    """One run."""

    name: str
    scenes: list[SceneFiles]
    tracker: str | None
    objective: str | None
    split: str | None
    sampler: str
    trials: int
    seed: int


class Design(Record):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    format: Literal[1] = 1
    scenes: Names
    trackers: NamesOrDefault = Field(default=[None])
    objectives: NamesOrDefault = Field(default=[None])
    splits: NamesOrDefault = Field(default=[None])
    samplers: Names = Field(default=[DEFAULT_SAMPLER])
    trials: Numbers = Field(default=[300])
    seeds: Numbers = Field(default=[0])
    together: bool = False
    """Tune shared settings for all the scenes, in place of a run for each."""
    groups: Annotated[list[str], _ONE_OR_MORE] = Field(default=[])
    folds: int | None = None
    baseline: str | None = None
    target: str | None = None
    offline: bool = False
    truth: bool = False
    """After each run, score its recommendation against the labels."""

    @staticmethod
    def read(path: Path) -> "Design":
        """Paths in the file are relative to it. Names are checked now, not hours into the study."""
        try:
            content = yaml.safe_load(path.read_bytes())
            if not isinstance(content, dict):
                raise InputError("a study maps keys, such as `scenes`, to values")
            for key in content.keys() - Design.model_fields:
                raise unknown("key", key, Design.model_fields)
            design = Design.model_validate(content)._anchored(path.absolute().parent)
            design._check()
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"{path}: {fault['loc'][0]}: {fault['msg'].lower()}") from None
        except (yaml.YAMLError, InputError) as error:
            raise InputError(f"{path}: {' '.join(str(error).split())}") from None
        return design

    def cells(self) -> Iterator[Cell]:
        scenes = find_scenes(self.scenes)
        names = distinct([scene.name for scene in scenes])
        sets = {f"{len(scenes)} scenes": scenes} if self.together else {n: [s] for n, s in zip(names, scenes)}
        choices = (self.trackers, self.objectives, self.splits, self.samplers, self.trials, self.seeds)
        for (name, files), *rest in product(sets.items(), *choices):
            yield Cell(name, files, *rest)  # type: ignore[arg-type]

    def folds_of(self, split: str | None) -> int | None:
        return None if split in ("none", "holdout") else self.folds

    def _anchored(self, folder: Path) -> "Design":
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
                "baseline": self.baseline and str(folder / Path(self.baseline).expanduser()),
            }
        )

    def _check(self) -> None:
        for tracker in self.trackers:
            candidate_trackers(
                tracker, self.baseline, has_embeddings=True, target=self.target, offline=self.offline
            )
        for objective in filter(None, self.objectives):
            find_measure(objective)
        for split in self.splits:
            check_split(split, self.folds_of(split))
        for search in product(self.samplers, self.trials, self.seeds):
            check_search(*search)
        if self.groups and not self.together:
            raise InputError("`groups` needs `together: true`")
