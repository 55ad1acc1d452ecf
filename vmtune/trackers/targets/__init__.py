"""Other libraries' trackers: their behaviour on vmtune's kernels, under their own parameter names."""

from vmtune.errors import unknown
from vmtune.trackers.targets import boxmot, deep_sort_realtime, roboflow, ultralytics
from vmtune.trackers.targets.base import TargetTracker

TARGETS: dict[str, dict[str, type[TargetTracker]]] = {
    library.TARGET: {tracker.name: tracker for tracker in library.TRACKERS}
    for library in (roboflow, ultralytics, boxmot, deep_sort_realtime)
}
"""Each library's trackers, its default first."""


def trackers_of(target: str) -> dict[str, type[TargetTracker]]:
    if target not in TARGETS:
        raise unknown("target", target, TARGETS)
    return TARGETS[target]
