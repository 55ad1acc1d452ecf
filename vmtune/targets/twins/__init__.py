"""Libraries' trackers on vmtune's kernels. They give the library's rows, and need no library."""

from vmtune.targets.tracker import TargetTracker
from vmtune.targets.twins import boxmot, deep_sort_realtime, roboflow, ultralytics

TWINS = (*roboflow.TWINS, *ultralytics.TWINS, *boxmot.TWINS, *deep_sort_realtime.TWINS)
"""A library's first is its default."""


def twins_of(target: str) -> dict[str, type[TargetTracker]]:
    return {twin.name: twin for twin in TWINS if twin.target == target}
