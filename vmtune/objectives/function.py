"""A user's function of the scene and the tracks, as a measure."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from math import isfinite, nan
from typing import Any

from vmtune.arrays import Ints
from vmtune.errors import InputError
from vmtune.metrics import Counts
from vmtune.objectives.measure import Measure, ScoredClip
from vmtune.scene import Scene, Tracks
from vmtune.scene.gaps import kept_frames, with_gaps_restored

ObjectiveFunction = Callable[[Scene, Tracks], float]
SUFFIX = "()"
"""It ends a function's name in a result, so that no built-in measure is taken for it."""


@dataclass(frozen=True)
class FunctionCounts(Counts):
    """Clips combine as their mean, since nothing is known of how the value was made."""

    total: float
    clips: int


@dataclass(frozen=True)
class FunctionMeasure(Measure):
    function: Any = None
    """A stored result has only the name."""

    needs_every_frame = True

    @staticmethod
    def named(name: str, function: ObjectiveFunction | None = None) -> FunctionMeasure:
        return FunctionMeasure(name, name, name, function=function)

    def prepare(self, clip: ScoredClip) -> tuple[Scene, Ints]:
        return clip.scene, kept_frames(clip.scene)

    def count(self, prepared: tuple[Scene, Ints], tracks: Tracks) -> FunctionCounts:
        scene, kept = prepared
        value = self.function(scene, with_gaps_restored(tracks, kept, scene.length))
        try:
            return FunctionCounts(float(value) if isfinite(value) else nan, 1)
        except TypeError:
            raise InputError(
                f"the objective {self.name} must return one number, not {type(value).__name__}"
            ) from None

    def score(self, counts: Any) -> float:
        return self.score_of(counts.total / counts.clips if isfinite(counts.total) else None)

    def source_code(self) -> str:
        with suppress(OSError, TypeError):
            return inspect.getsource(self.function)
        return ""
