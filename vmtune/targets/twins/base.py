"""What the twins have in common, and the check that another release of a library still behaves as its twin."""

from dataclasses import replace
from functools import cache
from typing import Annotated

import numpy as np
from pydantic import Field

from vmtune.errors import doubt, notice
from vmtune.simulation.square import simulate
from vmtune.targets.agreement import agreement_of
from vmtune.targets.libraries.base import LibraryConfig
from vmtune.targets.tracker import TargetTracker
from vmtune.trackers.core import byte
from vmtune.trackers.core.engine import CompiledEngine, Engine
from vmtune.trackers.core.state import ClipArrays, Memory
from vmtune.trackers.core.tracker import TrackerFailure
from vmtune.trackers.ranges import Count, Lifetime

Buffer = Annotated[Count, Field(ge=0), Lifetime(0.1, 8)]
Threshold = Annotated[float, Field(ge=-1e30, le=1e30)]
# A gate that lets boxes match without touching is not reproduced.
MinIou = Annotated[float, Field(gt=0, le=1)]
MaxDistance = Annotated[float, Field(ge=0, lt=1)]


class Twin(TargetTracker):
    kernel = byte.run_byte

    @property
    def runs_in_library(self) -> bool:
        version = self.library.installed_version()
        return version not in (None, self.library.version) and _differs(type(self), version)

    def engine_with(self, replaced: LibraryConfig) -> Engine:
        if self.runs_in_library:
            return super().engine_with(replaced)
        return (self.changed(**replaced) if replaced else self).compiled_engine()

    def compiled_engine(self) -> Engine:
        return CompiledEngine(
            type(self).kernel, self.kernel_values(), self.kernel_memory, self.filtered_clip, self.compensates
        )

    @property
    def kernel_memory(self) -> Memory:
        return with_reid(byte.MEMORY, self.uses_reid)

    def filtered_clip(self, clip: ClipArrays) -> ClipArrays:
        """Detectors hand the libraries single-precision scores, which decides those equal to a threshold."""
        return clip._replace(
            scores=clip.scores.astype(np.float32).astype(np.float64), classes=clip.classes[:0]
        )


@cache
def _differs(kind: type[Twin], version: str) -> bool:
    """Replay a clip with weak boxes, long gaps and a camera that shakes, with compensation as it is by default."""
    twin, scene = kind(), simulate(seconds=15, people=12)
    shaking = np.random.default_rng(0).normal(0, [0.001, 0.001, 1], (scene.length, 2, 3))
    scene = replace(scene, camera_motion=np.eye(2, 3) + shaking)
    release = (
        f"{twin.target} {version} is installed, and vmtune's {twin.name} reproduces {twin.library.version}"
    )
    try:
        theirs = TargetTracker.engine_with(twin, {}).track(scene)
    except TrackerFailure as failure:
        doubt(f"{release}; they cannot be compared, since {failure}")
        return False
    if differs := agreement_of(twin.compiled_engine().track(scene), theirs).first_difference is not None:
        notice(f"{release}; their tracks differ, so the library itself is run, which is slower")
    return differs


def with_reid(memory: Memory, is_on: bool) -> Memory:
    return memory._replace(embeddings=is_on, averages=is_on)


def in_single_precision(clip: ClipArrays) -> ClipArrays:
    """Round the corners as the libraries on torch do. That decides between two boxes of one size inside a track."""
    boxes = clip.boxes.copy()
    sides = boxes.view(np.complex128)  # (left, top) and (width, height) as one number each, which is faster
    sides[:, 1] += sides[:, 0]
    boxes[:] = boxes.astype(np.float32)
    sides[:, 1] -= sides[:, 0]
    return clip._replace(boxes=boxes)


def single(threshold: float) -> float:
    """The bound for `score >= threshold`, compared in single precision."""
    return float(np.float32(threshold))


def above(threshold: float) -> float:
    """The bound for `score > threshold`, compared in single precision."""
    return float(np.nextafter(single(threshold), np.inf))
