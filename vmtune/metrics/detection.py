"""How well each frame's boxes are found, whatever their ids."""

from dataclasses import dataclass, replace

import numpy as np

from vmtune.arrays import Floats, Ints
from vmtune.metrics.boxes import areas, shared_areas
from vmtune.metrics.comparison import Comparison
from vmtune.metrics.counts import Counts, mean, ratio, recall_precision_f


@dataclass(frozen=True)
class DetectionCounts(Counts):
    matched: int = 0
    labels: int = 0
    boxes: int = 0
    shared_area: float = 0.0
    label_area: float = 0.0
    box_area: float = 0.0
    cost: float = 0.0
    frames: int = 0
    labelled_frames: int = 0
    overlap: float = 0.0
    """This and the next two are sums of each frame's mean."""
    split: float = 0.0
    merge: float = 0.0
    covered_frames: int = 0

    @staticmethod
    def of(both: Comparison) -> DetectionCounts:
        matches, pairs, frames = both.matches, both.overlaps.pairs, both.labels.frames
        matched, labels, boxes = len(matches), len(both.label_rows), len(both.track_rows)
        label, track = both.boxes_of(pairs)
        covers = pairs[shared_areas(label, track) > np.minimum(areas(label), areas(track)) / 2]
        covered, boxes_on_label = np.unique(covers["label"], return_counts=True)
        covering, labels_in_box = np.unique(covers["track"], return_counts=True)
        return DetectionCounts(
            matched=matched,
            labels=labels,
            boxes=boxes,
            shared_area=float(shared_areas(*both.boxes_of(matches)).sum()),
            label_area=float(areas(both.labels.boxes[both.label_rows]).sum()),
            box_area=float(areas(both.tracks.boxes[both.track_rows]).sum()),
            cost=both.criteria.miss_cost * (labels - matched) + both.criteria.false_cost * (boxes - matched),
            frames=both.labels.length,
            labelled_frames=len(np.unique(frames[both.label_rows])),
            overlap=_summed_means(frames[matches["label"]], matches["iou"]),
            split=_summed_means(frames[covered], 1 / boxes_on_label),
            merge=_summed_means(both.tracks.frames[covering], 1 / labels_in_box),
            covered_frames=len(np.unique(frames[covered])),
        )

    def with_empty_frames(self, count: int) -> DetectionCounts:
        return replace(self, frames=self.frames + count)

    def figures(self) -> dict[str, float]:
        objects = recall_precision_f(self.matched, self.labels, self.boxes)
        pixels = recall_precision_f(self.shared_area, self.label_area, self.box_area)
        return {
            **dict(zip(("detection_rate", "detection_precision", "detection_f"), objects)),
            **dict(zip(("pixel_rate", "pixel_precision", "pixel_f"), pixels)),
            "miss_rate": 100 * ratio(self.labels - self.matched, self.labels),
            "false_alarm_rate": 100 * ratio(self.boxes - self.matched, self.boxes),
            "false_alarms_per_frame": ratio(self.boxes - self.matched, self.frames),
            "split": 100 * mean(self.split, self.covered_frames),
            "merge": 100 * mean(self.merge, self.covered_frames),
            "N_MODA": 100 * (1 - mean(self.cost, self.labels)),
            "N_MODP": 100 * ratio(self.overlap, self.labelled_frames),
        }


def _summed_means(frames: Ints, values: Floats) -> float:
    return float((values / np.bincount(frames)[frames]).sum())
