"""What `adaptive` would gain in the place of a library's tracker."""

from dataclasses import replace

from vmtune.scene import Scene, Tracks
from vmtune.targets.surroundings import inside
from vmtune.targets.tracker import TargetTracker
from vmtune.trackers import Adaptive
from vmtune.validation.cross_validation import CrossValidation
from vmtune.validation.verdict import Recommendation


class _ClippedAdaptive(Adaptive):
    """As it runs inside a loop that clips boxes to the image."""

    def track(self, scene: Scene) -> Tracks:
        return inside(
            super().track(replace(scene, detections=inside(scene.detections, scene.size))), scene.size
        )


def switch_gain(validation: CrossValidation, recommendation: Recommendation) -> float | None:
    """`adaptive` is not tuned, so all the footage is new to it. The library's tracker gets its expected gain."""
    if not isinstance(baseline := validation.baseline, TargetTracker):
        return None
    adaptive = _ClippedAdaptive() if baseline.library.clips_boxes else Adaptive()
    tuning = validation.forecast or validation.held_out or validation.on_tuned_frames
    expected = 0.0 if recommendation.tracker == baseline else tuning.gain
    return validation.gain([(validation.everything, adaptive)]).gain - expected
